executable('plans', 'plans.c',
  include_directories: root_include,
  dependencies: [gst_dep, opencl_dep, gmodule_dep],
  export_dynamic: true)
