/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Work-groups for a kernel that is launched with exactly one item a pixel, so
 * that a group's sides must divide the plane's. Pure. */
#pragma once

#include "gst/cl/memory/gstcllayout.h"
#include "gst/cl/program/gstclplanner.h"

/* What the compiled kernel and its device allow. */
typedef struct
{
  gsize group_size;
  gsize sides[2];
  /* Its reqd_work_group_size, or zeros. */
  gsize required[3];
  /* The device's preferred_tile, and the variant that tuning tries. */
  guint64 preferred_tile;
  GstCLVariant variant;
} GstCLUserLimits;

/* A variant's alternatives are work-groups with longer and with shorter rows.
 */
#define GST_CL_USER_N_ALTERNATIVES 2

/* Fills in the tile and the group of @plan, for one @plane of @layout. */
gboolean gst_cl_plan_user_groups (GstCLPlan *plan, const GstCLLayout *layout,
    guint plane, const GstCLUserLimits *limits, guint tile_size,
    GError **error);
