plugin = shared_library('gstopencl',
  'gstclallocation.c',
  'gstclautoturn.c',
  'gstclchoice.c',
  'gstclfilterproperties.c',
  'gstclimagefilter.c',
  'gstclmatmul.c',
  'gstclmatrixproperty.c',
  'gstclmessages.c',
  'gstclrunner.c',
  'gstclsharing.c',
  'gstcltransform.c',
  'gstcltranspose.c',
  'gstclturncaps.c',
  'gstclturnmeta.c',
  'gstmatrixenc.c',
  'gstmatrixparse.c',
  'plugin.c',
  c_args: [
    '-DPACKAGE="@0@"'.format(meson.project_name()),
    '-DVERSION="@0@"'.format(meson.project_version()),
  ],
  dependencies: [ops_dep, matrix_dep, gst_base_dep],
  install: true,
  install_dir: get_option('libdir') / 'gstreamer-1.0')

plugin_dir = meson.current_build_dir()
meson.add_devenv({'GST_PLUGIN_PATH': plugin_dir}, method: 'prepend')
