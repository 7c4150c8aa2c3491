element_sources += files(
  'gstcltransfer.c')
