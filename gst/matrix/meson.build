# SPDX-License-Identifier: LGPL-2.1-or-later
matrix_lib = static_library('gstmatrix',
  'files/gstmatrixindex.c',
  'files/gstmatrixnpy.c',
  'files/gstmatrixreader.c',
  'gstmatrix.c',
  'gstmatrixcaps.c',
  'gstmatrixinfo.c',
  'gstmatrixstore.c',
  'gstmatrixvideo.c',
  'text/gstmatrixcells.c',
  'text/gstmatrixcsv.c',
  'text/gstmatrixforeign.c',
  'text/gstmatrixheading.c',
  'text/gstmatrixinline.c',
  'text/gstmatrixnumber.c',
  'text/gstmatrixtable.c',
  'text/gstmatrixtext.c',
  include_directories: root_include,
  dependencies: [gst_dep, gst_video_dep, m_dep])

matrix_dep = declare_dependency(link_with: matrix_lib,
  include_directories: root_include,
  dependencies: [gst_dep, gst_video_dep, m_dep])
