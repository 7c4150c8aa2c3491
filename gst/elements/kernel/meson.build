# SPDX-License-Identifier: LGPL-2.1-or-later
element_sources += files(
  'gstclkernel.c',
  'gstclkernelformats.c',
  'gstclkernelpictures.c',
  'gstclkernelprogram.c',
  'gstclkernelproperties.c',
  'gstclkernelsize.c',
  'gstclpicture.c',
  'gstclpictureop.c',
  'gstclplaneimage.c',
  'gstcluserkernel.c',
  'gstcluserop.c',
  'gstclusersource.c',
  'gstclusertiling.c')

kernel_names += [
  'kernel/plane-texels.cl']
