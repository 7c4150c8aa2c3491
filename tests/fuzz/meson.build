# SPDX-License-Identifier: LGPL-2.1-or-later
# ./run builds the fuzzers themselves, with clang. This keeps their sources under
# the project's warnings and known to clang-tidy.
static_library('fuzztargets',
  'dimensions.c',
  'fuzz.c',
  'inline.c',
  'limits.c',
  'npy.c',
  'reading.c',
  'regions.c',
  'text.c',
  dependencies: [matrix_dep, opencl_dep])
