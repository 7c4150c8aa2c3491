# SPDX-License-Identifier: LGPL-2.1-or-later
element_sources += files(
  'gstclimagepair.c',
  'gstclkernel.c',
  'gstcluserkernel.c',
  'gstcluserop.c',
  'gstclusersource.c',
  'gstclusertiling.c')

kernel_names += [
  'kernel/plane-texels.cl']
