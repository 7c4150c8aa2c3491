# SPDX-License-Identifier: LGPL-2.1-or-later
# Each folder adds its C files, the names of its files in kernels/, and any
# headers that kernels use too.
element_sources = []
kernel_names = []
kernel_sources = []
subdir('base')
subdir('convert')
subdir('imagefilter')
subdir('kernel')
subdir('matmul')
subdir('matrix')
subdir('transfer')
subdir('transpose')

kernel_dir = meson.project_source_root() / 'kernels'
foreach name : kernel_names
  kernel_sources += kernel_dir / name
endforeach
embedded_kernels = custom_target('embedded kernels',
  input: kernel_sources,
  output: ['gstclsources.c', 'gstclsources.h'],
  command: [python, kernel_dir / 'embed.py', '@OUTPUT@', '@INPUT@'])

# An archive, so that the planner's tests and the benchmarks can link operations
# without the elements around them.
element_deps = [cl_dep, matrix_dep, gst_base_dep, gst_audio_dep, analytics_dep]
elements_lib = static_library('gstclelements', element_sources, embedded_kernels,
  dependencies: element_deps)
ops_dep = declare_dependency(link_with: elements_lib, dependencies: element_deps)

plugin = shared_library('gstopencl', 'gstcldeviceprovider.c', 'plugin.c',
  dependencies: ops_dep,
  install: true,
  install_rpath: '$ORIGIN/..',
  install_dir: get_option('libdir') / 'gstreamer-1.0')

plugin_dir = meson.current_build_dir()
meson.add_devenv({'GST_PLUGIN_PATH': plugin_dir}, method: 'prepend')
