/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* How long a plan of matmul_tiled takes. Pure. */
#pragma once

#include "gstclmatmultiling.h"

/* In multiply-adds at the peak rate of one compute unit. */
gdouble gst_cl_tiled_plan_estimate_time (const GstCLMatmulShape *shape,
    const GstCLLimits *limits, const GstCLPlan *plan);
