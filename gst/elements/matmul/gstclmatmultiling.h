/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The tiles that a matrix product can run with, for the planner. Pure. A tiling
 * points to its shape, which must outlive it. */
#pragma once

#include "gst/cl/memory/gstcllayout.h"
#include "gst/cl/program/gstclplanner.h"

/* @batch products of an @m by @k matrix and a @k by @n one. Tiles are in
 * elements of the product. */
typedef struct
{
  guint64 m;
  guint n;
  guint k;
  guint64 batch;
  /* In bytes: a number of A, and the type that is summed in. */
  guint data_size;
  guint sum_size;
  gboolean transpose_a;
  /* @m is only a guess, and must not affect how a row is summed. */
  gboolean any_rows;
  /* There is no room to pad B. */
  gboolean unpadded;
  /* For tensor cores: each float is two. */
  gboolean split_floats;
} GstCLMatmulShape;

/* Within a panel: row by row, or as a kernel for tensor cores wants it. The
 * numbers are also in matmul-pack.cl. */
typedef enum
{
  GST_CL_PANEL_ORDER_ROWS,
  GST_CL_PANEL_ORDER_TENSOR,
  GST_CL_PANEL_ORDER_WARPGROUPS,
} GstCLPanelOrder;

/* The order that a kernel reads B in: panels of @width columns, each of @depth
 * rows. Both may reach past B, where it is zero. */
typedef struct
{
  guint width;
  guint64 depth;
  GstCLPanelOrder order;
  /* If not 0, each float is this many numbers of tf32, counted in @depth. */
  guint tf32_parts;
} GstCLPanelLayout;

GstCLTiling gst_cl_matmul_tiling (const GstCLMatmulShape *shape,
    const GstCLLimits *limits);

/* Whether it is none of the thin shapes that have kernels of their own. */
gboolean gst_cl_matmul_is_general (const GstCLMatmulShape *shape,
    const GstCLLimits *limits);

/* Whether the device has tensor cores for the type, and the shape has work for
 * them. Their tiling has no plan without local memory, and so may fail. */
gboolean gst_cl_matmul_suits_tensor_cores (const GstCLMatmulShape *shape,
    const GstCLLimits *limits);
GstCLTiling gst_cl_matmul_tensor_tiling (const GstCLMatmulShape *shape,
    const GstCLLimits *limits);

/* The same for the faster instructions of Hopper, which need large tiles. */
gboolean gst_cl_matmul_suits_warpgroups (const GstCLMatmulShape *shape,
    const GstCLLimits *limits);
GstCLTiling gst_cl_matmul_warpgroup_tiling (const GstCLMatmulShape *shape);

/* For a @plan of any of these. */
GstCLPanelLayout gst_cl_matmul_panels (const GstCLMatmulShape *shape,
    const GstCLPlan *plan);

/* A colour matrix, in pixels. */
GstCLTiling gst_cl_matmul_color_tiling (const GstCLLayout *layout);

/* For the kernels around a product, whose tile is a run of TILE_WIDTH steps. */
GstCLTiling gst_cl_matmul_pack_tiling (void);
GstCLTiling gst_cl_matmul_reduce_tiling (void);
