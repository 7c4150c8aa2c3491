ops_lib = static_library('gstclops',
  'gstclfilters.c',
  'gstclimages.c',
  'gstclmatmulop.c',
  'gstclmatmultiling.c',
  'gstclmove.c',
  'gstclpermutation.c',
  'gstclpicture.c',
  'gstclrecipe.c',
  'gstclregions.c',
  'gstclstencilop.c',
  'gstclstencilpass.c',
  'gstclstenciltiling.c',
  'gstcltransposeop.c',
  'gstcltransposetiling.c',
  embedded_kernels,
  dependencies: [cl_dep, m_dep])

ops_dep = declare_dependency(link_with: ops_lib, dependencies: [cl_dep, m_dep])
