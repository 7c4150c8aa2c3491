# SPDX-License-Identifier: LGPL-2.1-or-later
element_sources += files(
  'gstmatrixenc.c',
  'gstmatrixparse.c',
  'gstmatrixpull.c')
