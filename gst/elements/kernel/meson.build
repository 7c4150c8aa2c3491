element_sources += files(
  'gstclimagepair.c',
  'gstclkernel.c',
  'gstcluserkernel.c',
  'gstcluserop.c',
  'gstclusersource.c',
  'gstclusertiling.c')

kernel_names += [
  'kernel/plane-texels.cl']
