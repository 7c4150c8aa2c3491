element_sources += files(
  'gstmatrixenc.c',
  'gstmatrixparse.c')
