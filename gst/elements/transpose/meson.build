# SPDX-License-Identifier: LGPL-2.1-or-later
element_sources += files(
  'gstclmultiview.c',
  'gstclorientationtags.c',
  'gstclplanetranspose.c',
  'gstclrotation.c',
  'gstcltranspose.c',
  'gstcltransposecaps.c',
  'gstcltransposeop.c',
  'gstcltransposesettings.c',
  'gstcltransposetiling.c')

kernel_names += [
  'transpose/transpose-blocks.cl',
  'transpose/transpose-channels.cl',
  'transpose/transpose-direct.cl',
  'transpose/transpose-flipped.cl',
  'transpose/transpose-pairs.cl',
  'transpose/transpose-planes.cl',
  'transpose/transpose-rows.cl',
  'transpose/transpose-tiled.cl',
  'transpose/transpose-words.cl']
