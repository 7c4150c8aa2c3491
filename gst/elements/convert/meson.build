# SPDX-License-Identifier: LGPL-2.1-or-later
element_sources += files(
  'gstclcolorchoice.c',
  'gstclcolorimetry.c',
  'gstclconvertcaps.c',
  'gstclconvertscale.c',
  'gstclfit.c',
  'gstclplacement.c',
  'gstclpreprocess.c',
  'gstclpreprocesssettings.c',
  'gstclscaling.c',
  'gstcltensorcaps.c',
  'op/gstclbatchtables.c',
  'op/gstclcolor.c',
  'op/gstclconversion.c',
  'op/gstclconvertbands.c',
  'op/gstclconvertformat.c',
  'op/gstclconvertop.c',
  'op/gstclconverttiling.c',
  'op/gstcllight.c',
  'op/gstclweights.c')

kernel_sources += files('op/gstclscalefilter.h', 'op/gstclscalemethod.h')

kernel_names += [
  'convert/convert-batch-tables.cl',
  'convert/convert-blocks.cl',
  'convert/convert-color.cl',
  'convert/convert-direct.cl',
  'convert/convert-frames.cl',
  'convert/convert-light.cl',
  'convert/convert-loads.cl',
  'convert/convert-pairs.cl',
  'convert/convert-pixels.cl',
  'convert/convert-regions.cl',
  'convert/convert-spans.cl',
  'convert/convert-strips.cl',
  'convert/convert-tables.cl',
  'convert/convert-taps.cl',
  'convert/convert-tensor.cl',
  'convert/convert-tiled-rows.cl',
  'convert/convert-tiled.cl']
