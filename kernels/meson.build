kernel_sources = files(
  'common.cl',
  'filter-convolve.cl',
  'filter-gaussian.cl',
  'filter-sharpen.cl',
  'filter-sobel.cl',
  'matmul-direct.cl',
  'matmul-panels.cl',
  'matmul-tiled.cl',
  'plane-copy.cl',
  'plane-to-image.cl',
  'sampling.cl',
  'separable-lines.cl',
  'separable-tiled.cl',
  'transpose-blocks.cl',
  'transpose-direct.cl',
  'transpose-rows.cl',
  'transpose-tiled.cl',
  'window-tiled.cl')

embedded_kernels = custom_target('embedded kernels',
  input: kernel_sources,
  output: ['gstclsources.c', 'gstclsources.h'],
  command: [python, files('embed.py'), '@OUTPUT0@', '@OUTPUT1@', '@INPUT@'])
