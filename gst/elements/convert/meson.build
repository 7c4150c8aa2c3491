# SPDX-License-Identifier: LGPL-2.1-or-later
element_sources += files(
  'gstclcolorchoice.c',
  'gstclcolorimetry.c',
  'gstclconvertcaps.c',
  'gstclconvertscale.c',
  'gstclscaling.c',
  'op/gstclcolor.c',
  'op/gstclconversion.c',
  'op/gstclconvertformat.c',
  'op/gstclconvertop.c',
  'op/gstclconverttiling.c',
  'op/gstcllight.c',
  'op/gstclweights.c')

kernel_names += [
  'convert/convert-blocks.cl',
  'convert/convert-color.cl',
  'convert/convert-direct.cl',
  'convert/convert-frames.cl',
  'convert/convert-light.cl',
  'convert/convert-loads.cl',
  'convert/convert-pairs.cl',
  'convert/convert-pixels.cl',
  'convert/convert-spans.cl',
  'convert/convert-strips.cl',
  'convert/convert-taps.cl',
  'convert/convert-tiled-rows.cl',
  'convert/convert-tiled.cl']
