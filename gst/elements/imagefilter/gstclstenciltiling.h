/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Describes a stencil's possible tiles to the planner. Makes no OpenCL calls. A
 * tiling points to its shape, which must outlive it. */
#pragma once

#include "gst/cl/memory/gstcllayout.h"
#include "gst/cl/program/gstclplanner.h"

/* The algorithms. Each has a file in kernels/. */
typedef enum
{
  GST_CL_STENCIL_SEPARABLE,
  GST_CL_STENCIL_CHUNKS,
  GST_CL_STENCIL_RUNNING_SUMS,
  GST_CL_STENCIL_MOMENTS,
  GST_CL_STENCIL_WINDOW,
  GST_CL_STENCIL_COLUMNS,
  GST_CL_STENCIL_BIT_PLANES,
  GST_CL_STENCIL_SLIDING,
  GST_CL_STENCIL_BLOCKS,
  GST_CL_STENCIL_COPY,
  GST_CL_STENCIL_COPY_ALPHA,
  GST_CL_STENCIL_BLEND,
  GST_CL_STENCIL_MIX,
  GST_CL_STENCIL_TO_IMAGE,
  /* The only one that some devices cannot run. */
  GST_CL_STENCIL_TENSOR_CORES,
} GstCLStencilKind;

/* Tile heights are in rows, and tile widths in quads of four samples. */
typedef struct
{
  GstCLStencilKind kind;
  /* The samples in a row, and the number of rows. */
  guint width;
  guint height;
  /* Samples in a pixel, and bytes and bits in a sample. */
  guint channels;
  guint sample_size;
  guint bits;
  /* The window: its horizontal radius in samples, and its size in pixels. */
  guint reach;
  guint columns;
  guint rows;
  /* The moments of a chunk. */
  guint nodes;
  /* The window's size is compiled in. Otherwise it is a kernel argument, and
   * should change the tile as rarely as possible. */
  gboolean fixed;
  gboolean is_separable;
  /* Values are integers rather than floats. */
  gboolean ranks;
  /* The window is only some of its taps. */
  gboolean is_shaped;
  /* The filter compares each tap with the window's centre. */
  gboolean compares;
  /* Each pixel that is loaded is multiplied by its alpha. */
  gboolean premultiplies;
  gboolean from_image;
  gboolean has_regions;
  /* Samples are stored one by one. */
  gboolean scatters;
  /* A separable filter also sums the shares of a matte. */
  gboolean has_matte;
} GstCLStencilShape;

GstCLTiling gst_cl_stencil_tiling (const GstCLStencilShape *shape,
    const GstCLLimits *limits);
