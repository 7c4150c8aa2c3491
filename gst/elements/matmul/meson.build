# SPDX-License-Identifier: LGPL-2.1-or-later
element_sources += files(
  'gstclgemm.c',
  'gstclloadbalance.c',
  'gstclmatmul.c',
  'gstclmatmulcaps.c',
  'gstclmatmulop.c',
  'gstclmatmulproperties.c',
  'gstclmatmulstate.c',
  'gstclmatmultiling.c',
  'gstclmatrixb.c',
  'gstclpacker.c',
  'gstcltensorcoretiling.c')

kernel_names += [
  'matmul/matmul-color.cl',
  'matmul/matmul-direct.cl',
  'matmul/matmul-dots.cl',
  'matmul/matmul-mma.cl',
  'matmul/matmul-numbers.cl',
  'matmul/matmul-pack.cl',
  'matmul/matmul-panels.cl',
  'matmul/matmul-product.cl',
  'matmul/matmul-reduce.cl',
  'matmul/matmul-tensor.cl',
  'matmul/matmul-thin.cl',
  'matmul/matmul-tiled.cl',
  'matmul/matmul-vector.cl',
  'matmul/matmul-warpgroups.cl']
