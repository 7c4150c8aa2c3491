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
  /* For tensor cores: each float is split into a high and a low tf32. */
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

/* Each has a file in kernels/matmul/. */
typedef enum
{
  GST_CL_MATMUL_DIRECT,
  GST_CL_MATMUL_THIN,
  GST_CL_MATMUL_DOTS,
  GST_CL_MATMUL_VECTOR,
  GST_CL_MATMUL_TILED,
  GST_CL_MATMUL_PANELS,
  GST_CL_MATMUL_TENSOR,
  GST_CL_MATMUL_WARPGROUPS,
} GstCLMatmulAlgorithm;

/* The op_params of a product's plan. */
typedef struct
{
  GstCLMatmulAlgorithm algorithm;
  /* A work-group advances along k in steps of this many numbers. */
  guint k_step;
  /* Split-K: k is divided among this many work-groups, whose partial sums a
   * second kernel adds. With stream-K, it is the shares that one tile is as
   * long as. */
  guint splits;
  /* Stream-K, which matmul_tiled has in place of split-K: the tiles from
   * @whole_tiles on are shared, and each work-group takes @share_steps steps of
   * them. 0 steps if no tile is shared. */
  guint whole_tiles;
  guint share_steps;
  /* matmul_tiled: the sets of work-items that divide each step among them, and
   * whether A is read number by number. */
  guint k_slices;
  guint gathers_a;
  /* matmul_dots: the work-items that share one row of A. */
  guint row_lanes;
  /* matmul_vector: the loads that a work-item has in flight. */
  guint loads_ahead;
  /* Tensor cores: the pipeline stages in local memory, and the block of the
   * product that one warp computes. */
  guint stages;
  guint warp_width;
  guint warp_height;
} GstCLMatmulPlan;

#define GST_CL_MATMUL_PLAN(plan) GST_CL_PLAN_PARAMS (GstCLMatmulPlan, plan)

/* For tilings: gives @plan its kernel, and returns its op_params. */
GstCLMatmulPlan *gst_cl_matmul_plan_init (GstCLPlan *plan,
    GstCLMatmulAlgorithm algorithm);
gchar *gst_cl_matmul_plan_get_options (const GstCLPlan *plan);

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

/* NVIDIA's compiler cannot be asked for the target sm_90a, and refuses its
 * instructions, so that kernel has them in PTX comments. This GstCLPatchFunc
 * uncomments them in the binary, which is PTX text, and changes its target. */
GBytes *gst_cl_matmul_patch_for_sm_90a (GBytes *binary, GError **error);

/* How B is packed for a @plan of any of these tilings. */
GstCLPanelLayout gst_cl_matmul_panels (const GstCLMatmulShape *shape,
    const GstCLPlan *plan);

/* A colour matrix, in pixels. */
GstCLTiling gst_cl_matmul_color_tiling (const GstCLLayout *layout);

/* Audio whose weights change with each frame. */
GstCLTiling gst_cl_matmul_fade_tiling (const GstCLMatmulShape *shape);

/* For the kernel that adds the parts of the tiles that @shared_plan shares. Its
 * tile is a run of quads. */
typedef struct
{
  const GstCLMatmulShape *shape;
  const GstCLPlan *shared_plan;
} GstCLJoinShape;

GstCLTiling gst_cl_matmul_join_tiling (const GstCLJoinShape *shape);

/* For the kernels around a product, whose tile is a run of TILE_WIDTH steps. */
extern const GstCLTiling gst_cl_matmul_pack_tiling;
extern const GstCLTiling gst_cl_matmul_reduce_tiling;
