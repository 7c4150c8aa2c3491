# SPDX-License-Identifier: LGPL-2.1-or-later
element_sources += files(
  'gstclallocation.c',
  'gstclallocationmeta.c',
  'gstclbaseop.c',
  'gstclbasequeries.c',
  'gstclbasetransform.c',
  'gstclbasetuning.c',
  'gstclbuffercopy.c',
  'gstclcontextsharing.c',
  'gstclinputqueue.c',
  'gstclmatrixproperty.c',
  'gstclmessages.c',
  'gstclnegotiation.c',
  'gstclplanreport.c',
  'gstclsidepads.c',
  'gstclsideseek.c',
  'gstclsidewait.c',
  'links/gstcllatelinks.c',
  'links/gstclpadlinks.c',
  'links/gstclsourceseek.c',
  'meta/gstclanalytics.c',
  'meta/gstcldetections.c',
  'meta/gstclgeometry.c',
  'meta/gstclmovemeta.c',
  'meta/gstclpermutation.c',
  'meta/gstclregionspec.c',
  'meta/gstclroi.c',
  'meta/gstclsegmentation.c',
  'side/gstclsidequeue.c',
  'side/gstcltimeline.c')

kernel_names += [
  'common/common.cl']
