# SPDX-License-Identifier: LGPL-2.1-or-later
everykernel = executable('everykernel', 'everykernel.c',
  include_directories: root_include,
  dependencies: [support, matted, mixed, preprocessed, opencl_dep, gmodule_dep],
  export_dynamic: true)

test('everykernel', everykernel,
  suite: 'driver',
  env: test_env,
  depends: plugin,
  timeout: 3600)

test('oclgrind', test_python,
  args: run_unittest + files('test_oclgrind.py'),
  suite: 'simulated',
  env: test_env + {'EVERY_KERNEL': everykernel.full_path()},
  depends: [plugin, everykernel],
  timeout: 3600)

executable('flaws', 'flaws.c', glib_sync,
  include_directories: root_include,
  dependencies: support,
  export_dynamic: true)
