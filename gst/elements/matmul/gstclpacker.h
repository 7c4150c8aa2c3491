/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Copies matrices into a buffer of its own, in the order that a product kernel
 * reads them. For one thread and one queue. */
#pragma once

#include "gst/cl/jobs/gstcltiledkernel.h"
#include "gstclmatmultiling.h"

/* A buffer that only grows. */
typedef struct
{
  cl_mem buffer;
  guint64 size;
} GstCLScratchBuffer;

gboolean gst_cl_scratch_reserve (GstCLScratchBuffer *scratch,
    GstCLContext *context, guint64 size, GError **error);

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

typedef struct
{
  GstCLContext *context;
  /* Its rows and batch may change between runs. */
  GstCLPackShape shape;
  GstCLTiledKernel *kernel;
  GstCLScratchBuffer packed;
} GstCLPacker;

/* Compiles, and allocates nothing yet. */
gboolean gst_cl_packer_init (GstCLPacker *packer,
    const GstCLPlanParams *plan_params, const GstCLPackShape *shape,
    GError **error);
void gst_cl_packer_clear (GstCLPacker *packer);

gboolean gst_cl_packer_enqueue (GstCLPacker *packer, GstCLCommands *commands,
    const GstCLPlane *source, GError **error);
