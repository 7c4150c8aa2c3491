/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclusertiling.h"

#define PREFERRED_GROUP 256
/* Work-items run in warps, and a partial warp takes as long as a full one. */
#define WARP 32

static gboolean
is_allowed (const GstCLUserLimits *limits, guint64 width, guint64 height)
{
  return width <= limits->sides[0] && height <= limits->sides[1] &&
      width * height <= limits->group_size;
}

static gboolean
divides (const GstCLPlaneLayout *plane, gsize width, gsize height)
{
  return plane->width % width == 0 && plane->height % height == 0;
}

/* Prefers full warps, then more of them, and then rows of the length @row. */
static gdouble
merit (guint width, guint height, guint row)
{
  const guint size = width * height;

  return (gdouble) size / gst_cl_round_up (size, WARP) * MIN (size, 128) +
      size / 64.0 + (gdouble) MIN (width, row) / MAX (width, row) * 8;
}

/* A variant's tile size doubles the area, and not both sides. */
static guint
most_items (const GstCLUserLimits *limits)
{
  const guint64 side = MIN (limits->preferred_tile, PREFERRED_GROUP);
  const guint64 items =
      side != 0 ? MIN (side * side, PREFERRED_GROUP) : PREFERRED_GROUP;

  return MIN (gst_cl_variant_scale (items, limits->variant.tile_size),
      PREFERRED_GROUP);
}

static void
negotiate (GstCLPlan *plan, const GstCLPlaneLayout *plane,
    const GstCLUserLimits *limits)
{
  static const guint rows[1 + GST_CL_USER_N_ALTERNATIVES] = { WARP,
    PREFERRED_GROUP, WARP / 4 };
  const guint row =
      rows[MIN (limits->variant.alternative, GST_CL_USER_N_ALTERNATIVES)];
  const guint most = most_items (limits);

  plan->tile_width = plan->tile_height = 1;
  for (guint width = 1; width <= most; width++) {
    for (guint height = 1; width * height <= most; height++) {
      if (divides (plane, width, height) &&
          is_allowed (limits, width, height) &&
          merit (width, height, row) >
              merit (plan->tile_width, plan->tile_height, row)) {
        plan->tile_width = width;
        plan->tile_height = height;
      }
    }
  }

  const guint doubled = 2 * plan->tile_width * plan->tile_height;
  if (doubled > PREFERRED_GROUP)
    gst_cl_plan_explain (plan, GST_CL_LIMITED_BY_PREFERENCE,
        "Work-groups of more than %d work-items gain nothing.",
        PREFERRED_GROUP);
  else if (doubled > most)
    gst_cl_plan_explain (plan, GST_CL_LIMITED_BY_PREFERENCE,
        "GST_CL_LIMITS has preferred-tile=%" G_GUINT64_FORMAT ".",
        limits->preferred_tile);
  else if (doubled > limits->group_size)
    gst_cl_plan_explain (plan, GST_CL_LIMITED_BY_WORK_GROUP_SIZE,
        "The kernel's work-groups can have %" G_GSIZE_FORMAT " work-items.",
        limits->group_size);
  else
    gst_cl_plan_explain (plan, GST_CL_LIMITED_BY_SHAPE,
        "A work-group's sides must divide those of the plane, %ux%u.",
        plane->width, plane->height);
}

static gboolean
suits_all_planes (const GstCLLayout *layout, const GstCLUserLimits *limits,
    guint size)
{
  for (guint i = 0; i < layout->n_planes; i++) {
    if (!divides (&layout->planes[i], size, size))
      return FALSE;
  }
  return is_allowed (limits, size, size);
}

static gboolean
force (GstCLPlan *plan, const GstCLLayout *layout,
    const GstCLUserLimits *limits, guint size, GError **error)
{
  guint largest = 1;

  while (suits_all_planes (layout, limits, 2 * largest))
    largest *= 2;
  if (size > largest || (size & (size - 1)) != 0) {
    g_set_error (error, GST_CL_ERROR, GST_CL_ERROR_LIMIT,
        "tile-size=%u must be a power of two that divides the sides of every "
        "plane of a %ux%u frame, and its square within a work-group size of "
        "%" G_GSIZE_FORMAT ". Use %u or less, or 0 to negotiate it.",
        size, layout->width, layout->height, limits->group_size, largest);
    return FALSE;
  }

  plan->tile_width = plan->tile_height = size;
  gst_cl_plan_explain (plan, GST_CL_LIMITED_BY_REQUEST,
      "tile-size=%u was asked for.", size);
  return TRUE;
}

static gboolean
obey (GstCLPlan *plan, const GstCLPlaneLayout *plane,
    const GstCLUserLimits *limits, guint tile_size, GError **error)
{
  const gsize *sides = limits->required;

  if (sides[2] != 1 || !divides (plane, sides[0], sides[1]) ||
      !is_allowed (limits, sides[0], sides[1]) ||
      (tile_size != 0 && (sides[0] != tile_size || sides[1] != tile_size))) {
    g_set_error (error, GST_CL_ERROR, GST_CL_ERROR_LIMIT,
        "The kernel requires work-groups of %" G_GSIZE_FORMAT
        "x%" G_GSIZE_FORMAT "x%" G_GSIZE_FORMAT
        ". They must divide a plane of %ux%ux1, be within a "
        "work-group size of %" G_GSIZE_FORMAT " and agree with any tile-size. "
        "Change its reqd_work_group_size.",
        sides[0], sides[1], sides[2], plane->width, plane->height,
        limits->group_size);
    return FALSE;
  }

  plan->tile_width = sides[0];
  plan->tile_height = sides[1];
  gst_cl_plan_explain (plan, GST_CL_LIMITED_BY_REQUEST,
      "The kernel has this as its reqd_work_group_size.");
  return TRUE;
}

gboolean
gst_cl_plan_user_groups (GstCLPlan *plan, const GstCLLayout *layout,
    guint plane, const GstCLUserLimits *limits, guint tile_size, GError **error)
{
  gboolean planned = TRUE;

  if (limits->required[0] != 0)
    planned = obey (plan, &layout->planes[plane], limits, tile_size, error);
  else if (tile_size != 0)
    planned = force (plan, layout, limits, tile_size, error);
  else
    negotiate (plan, &layout->planes[plane], limits);

  plan->group_size = plan->tile_width * plan->tile_height;
  plan->group_size_limit = MIN (limits->group_size, G_MAXUINT);
  return planned;
}
