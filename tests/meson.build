# SPDX-License-Identifier: LGPL-2.1-or-later
test_python = find_program('./python')
run_unittest = files('run_unittest.py')

subdir('check')
subdir('trust')
subdir('vendors')
subdir('files')
subdir('fuzz')
subdir('pipelines')
subdir('benchmarks')

test('tools', test_python,
  args: run_unittest + files('test_tools.py'),
  suite: 'host')
