# SPDX-License-Identifier: LGPL-2.1-or-later
foreach name : ['textfiles', 'sizes']
  test(name, executable(name, name + '.c',
      dependencies: [support, matrix_dep]),
    suite: ['host', name in quick['host'] ? 'quick' : []],
    env: test_env,
    depends: plugin,
    timeout: 300)
endforeach

test('numpyfiles', test_python,
  args: run_unittest + files('test_numpy.py'),
  suite: ['host', 'numpyfiles' in quick['host'] ? 'quick' : []],
  env: test_env + {'PYTHONPATH': meson.current_source_dir() / '../pipelines'},
  depends: plugin,
  timeout: 300)
