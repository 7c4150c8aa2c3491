/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Balances the tiles of a product over a device's compute units. Pure. */
#pragma once

#include "gstclmatmultiling.h"

#define GST_CL_BEST_GPU_TILE 128

/* The costs of one kind of arithmetic, as measured on an H100. */
typedef struct
{
  /* A shorter span of k would spend more on its sums than it gains. */
  guint shortest_span;
  /* What a compute unit loses to waiting, in the time of one group. */
  gdouble waits;
} GstCLCostModel;

extern const GstCLCostModel gst_cl_float_cost_model;

/* The least power of two from @least to @most that covers @length. */
guint gst_cl_covering_power_of_two (guint64 length, guint least, guint most);

guint64 gst_cl_count_tiles (const GstCLMatmulShape *shape, guint width,
    guint height);

/* Of a @plan with stream-K: its shared tiles, and the work-groups that share
 * them. */
guint64 gst_cl_count_shared_tiles (const GstCLMatmulShape *shape,
    const GstCLPlan *plan);
guint64 gst_cl_count_shares (const GstCLMatmulShape *shape,
    const GstCLPlan *plan);

/* The bytes of their partial sums. */
guint64 gst_cl_size_of_parts (const GstCLMatmulShape *shape,
    const GstCLPlan *plan);

/* The work-groups of such tiles that a compute unit runs at a time. */
guint gst_cl_count_resident (guint width, guint height);

/* Whether that many groups give nearly every compute unit work. */
gboolean gst_cl_fills_device (guint64 groups, const GstCLLimits *limits);

guint gst_cl_max_splits (const GstCLMatmulShape *shape,
    const GstCLLimits *limits, guint shortest_span);

/* Splits k until each compute unit has @resident groups. */
void gst_cl_split_k (const GstCLMatmulShape *shape, const GstCLLimits *limits,
    guint resident, guint shortest_span, GstCLPlan *plan);

/* A thin product gets a thin tile. */
void gst_cl_fit_tile (const GstCLMatmulShape *shape,
    const GstCLTileCandidate *candidate, guint least, GstCLPlan *plan);

/* Few tiles leave compute units idle, in the only round or in the last. Half
 * the height or a split of k may balance the load better. */
void gst_cl_balance_load (const GstCLMatmulShape *shape,
    const GstCLTileCandidate *candidate, const GstCLCostModel *costs,
    GstCLPlan *plan);

/* The largest tile that can still fill the device. */
guint gst_cl_useful_size (const GstCLMatmulShape *shape,
    const GstCLLimits *limits, guint best, guint least, guint shortest_span);
