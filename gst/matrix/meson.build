matrix_lib = static_library('gstmatrix',
  'gstmatrix.c',
  'gstmatrixcaps.c',
  'gstmatrixinfo.c',
  'gstmatrixnpy.c',
  'gstmatrixreader.c',
  'gstmatrixtext.c',
  'gstmatrixvideo.c',
  include_directories: root_include,
  dependencies: [gst_dep, gst_video_dep, m_dep])

matrix_dep = declare_dependency(link_with: matrix_lib,
  include_directories: root_include,
  dependencies: [gst_dep, gst_video_dep, m_dep])
