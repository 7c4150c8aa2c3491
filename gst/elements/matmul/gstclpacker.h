/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Copies matrices into the order that a product kernel reads them in. For one
 * thread and one queue. */
#pragma once

#include "gst/cl/jobs/gstcltiledkernel.h"
#include "gst/cl/memory/gstclscratch.h"
#include "tiling/gstclmatmultiling.h"

typedef struct
{
  guint64 rows;
  guint columns;
  guint64 batch;
  /* It is stored column by column. */
  gboolean transposed;
  guint number_size;
  /* Halves become floats. */
  gboolean widen;
  GstCLPanelLayout packing;
} GstCLPackShape;

/* The numbers in one packed matrix, and the bytes of the whole batch. */
guint64 gst_cl_pack_shape_get_count (const GstCLPackShape *shape);
guint64 gst_cl_pack_shape_get_size (const GstCLPackShape *shape);

/* Whether both are made from matrices of one size and type. */
gboolean gst_cl_pack_shape_has_same_input (const GstCLPackShape *a,
    const GstCLPackShape *b);

typedef struct
{
  GstCLContext *context;
  /* Its rows and batch may change between runs. */
  GstCLPackShape shape;
  GstCLTiledKernel *kernel;
} GstCLPacker;

gboolean gst_cl_packer_init (GstCLPacker *packer,
    const GstCLPlanParams *plan_params, const GstCLPackShape *shape,
    GError **error);
void gst_cl_packer_clear (GstCLPacker *packer);

/* @target grows as needed. */
gboolean gst_cl_packer_enqueue (GstCLPacker *packer, GstCLCommands *commands,
    const GstCLPlane *source, GstCLScratch *target, GError **error);
