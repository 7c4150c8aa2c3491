/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Plans matmul_tiled: its tile, the block of each work-item, and how the tiles
 * are spread over the compute units. Pure. */
#pragma once

#include "gstclmatmultiling.h"

#define GST_CL_SMALLEST_GPU_TILE 16

/* These GPUs report what one work-group may use, and have over twice that. */
static inline gboolean
gst_cl_has_spare_local_memory (const GstCLLimits *limits)
{
  return limits->compute_capability >= 80;
}

/* Of the plans that @candidate allows, takes the one that should end first. */
void gst_cl_tiled_plan_describe (const GstCLMatmulShape *shape,
    const GstCLTileCandidate *candidate, GstCLPlan *plan);
