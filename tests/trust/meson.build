everykernel = executable('everykernel', 'everykernel.c',
  include_directories: root_include,
  dependencies: [support, opencl_dep, gmodule_dep],
  export_dynamic: true)

test('oclgrind', find_program('../python'),
  args: files('test_oclgrind.py'),
  suite: 'simulated',
  env: test_env + {'EVERY_KERNEL': everykernel.full_path()},
  depends: [plugin, everykernel],
  timeout: 3600)
