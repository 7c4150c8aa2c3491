cl_deps = [gst_dep, gst_video_dep, opencl_dep]

cl_lib = static_library('gstcl-1.0',
  'gstclbands.c',
  'gstclbinding.c',
  'gstclbufferpool.c',
  'gstclcommands.c',
  'gstclcontext.c',
  'gstclcut.c',
  'gstcldevice.c',
  'gstclerror.c',
  'gstclexecutor.c',
  'gstclkernel.c',
  'gstcllayout.c',
  'gstcllimits.c',
  'gstclmapping.c',
  'gstclmemory.c',
  'gstclplanner.c',
  'gstclprogramcache.c',
  include_directories: root_include,
  dependencies: cl_deps)

cl_dep = declare_dependency(link_with: cl_lib,
  include_directories: root_include,
  dependencies: cl_deps)
