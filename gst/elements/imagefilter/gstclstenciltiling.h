/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The tiles that a stencil can run with, for the planner. Pure. A tiling
 * points to its shape, which must outlive it. */
#pragma once

#include "gst/cl/memory/gstcllayout.h"
#include "gst/cl/program/gstclplanner.h"

/* The algorithms. Each has a file in kernels/. */
typedef enum
{
  GST_CL_STENCIL_SEPARABLE,
  GST_CL_STENCIL_CHUNKS,
  GST_CL_STENCIL_WINDOW,
  GST_CL_STENCIL_SLIDING,
  GST_CL_STENCIL_BLOCKS,
  GST_CL_STENCIL_COPY,
  GST_CL_STENCIL_COPY_ALPHA,
  GST_CL_STENCIL_BLEND,
  GST_CL_STENCIL_TO_IMAGE,
} GstCLStencilKind;

/* Tiles are in rows, and in quads of four samples. */
typedef struct
{
  GstCLStencilKind kind;
  /* Samples in a row, and rows. */
  guint width;
  guint height;
  /* Samples in a pixel, and bytes in a sample. */
  guint channels;
  guint sample_size;
  /* The window: samples to each side, columns and rows. */
  guint reach;
  guint columns;
  guint rows;
  /* If not, the window is an argument, and its size is to change the tile as
   * seldom as can be. */
  gboolean fixed;
  gboolean is_separable;
  /* Values are integers, and not floats. */
  gboolean ranks;
  /* Each pixel that is loaded is multiplied by its alpha. */
  gboolean premultiplies;
  gboolean from_image;
  gboolean has_regions;
  /* Samples are stored one by one. */
  gboolean scatters;
} GstCLStencilShape;

GstCLTiling gst_cl_stencil_tiling (const GstCLStencilShape *shape,
    const GstCLLimits *limits);
