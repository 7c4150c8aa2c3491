/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The tile planner: from a device's limits and an operation's tiling to a list
 * of plans, best first. It calls no OpenCL.
 *
 * An operation describes one candidate tile for each power of two, with the
 * resources that it needs. The planner starts at the operation's preferred size
 * and halves it until the device can hold the tile. Each further plan needs
 * less than the one before, and the last needs one work-item and no local
 * memory, so gst_cl_tiled_kernel_new() always has a plan to fall back on.
 */
#pragma once

#include "gst/cl/device/gstclstatus.h"
#include "gst/cl/device/gstcllimits.h"

#define GST_CL_MAX_TILE_SIZE 4096

/* Larger groups gain nothing on any device, and many kernels cannot have them
 * whatever the device reports. */
#define GST_CL_MAX_GROUP_SIZE 256

typedef enum
{
  GST_CL_LIMITED_BY_PREFERENCE,
  GST_CL_LIMITED_BY_SHAPE,
  GST_CL_LIMITED_BY_LOCAL_MEMORY,
  GST_CL_LIMITED_BY_WORK_GROUP_SIZE,
  GST_CL_LIMITED_BY_REGISTERS,
  GST_CL_LIMITED_BY_REQUEST,
  GST_CL_LIMITED_BY_MEASUREMENT,
} GstCLLimitedBy;

typedef struct
{
  /* The kernel function, and the source that defines it. */
  const gchar *kernel;
  const gchar *source;
  /* NULL, or a source that goes right before that one. */
  const gchar *prelude;

  /* The block of the output that one work-group computes, and the block that
   * one work-item computes at a time. The kernel is built with these five as
   * macros in upper case. */
  guint tile_width;
  guint tile_height;
  guint item_width;
  guint item_height;
  guint group_size;
  /* Room for a struct of the operation's own parameters, zeroed at first. */
  guint op_params[12];
  guint64 local_memory;
  /* The part of @local_memory that holds the tile's halo. */
  guint64 halo_memory;
  /* Local memory is an argument of the kernel, not declared inside it. */
  gboolean local_is_argument;
  /* Global memory that each group uses in place of local memory. */
  guint64 spill_memory;

  guint group_size_limit;
  GstCLLimitedBy limited_by;
  /* Why not the next larger tile. */
  gchar reason[384];
} GstCLPlan;

/* The op_params of @plan as a pointer to @type, a struct of guints or enums. */
#define GST_CL_PLAN_PARAMS(type, plan) \
  (G_STATIC_ASSERT_EXPR (sizeof (type) <= sizeof (plan)->op_params), \
      (type *) (plan)->op_params)

/* How a plan that tuning tries differs from the default plan, which is all
 * zeros. Each of the first three is a number of doublings, or of halvings if it
 * is negative. */
typedef struct
{
  /* Of the tile size that the planner starts at. */
  gint tile_size;
  /* Of the largest work-group. Never positive. */
  gint group_size;
  /* Of the registers that a work-item may use. */
  gint registers;
  /* From 1 to the operation's n_alternatives, one of its own ways to run. */
  gint alternative;
} GstCLVariant;

static inline gboolean
gst_cl_variant_is_default (const GstCLVariant *variant)
{
  return variant->tile_size == 0 && variant->group_size == 0 &&
      variant->registers == 0 && variant->alternative == 0;
}

gboolean gst_cl_variant_is_in_range (const GstCLVariant *variant);

/* Returns @value after so many @doublings, but at least 1. */
static inline guint64
gst_cl_variant_scale (guint64 value, gint doublings)
{
  return MAX (doublings >= 0 ? value << doublings : value >> -doublings, 1);
}

/* What the element requires of a plan. */
typedef struct
{
  /* The tile-size property. */
  guint tile_size;
  /* Set after the driver has refused a launch. 0 is no limit. */
  guint max_group_size;
  /* Set for input that would have to be copied whole unless run in bands. */
  gboolean in_bands;
  GstCLVariant variant;
  /* See gst_cl_constraints_make_auxiliary(). */
  gboolean is_auxiliary;
} GstCLTileConstraints;

/* For a kernel that only prepares or finishes an operation's work. Neither
 * tile-size nor tuning applies to it. */
static inline void
gst_cl_constraints_make_auxiliary (GstCLTileConstraints *constraints)
{
  constraints->tile_size = 0;
  constraints->variant = (GstCLVariant){ 0 };
  constraints->is_auxiliary = TRUE;
}

/* A tile size that the planner asks an operation to describe. */
typedef struct
{
  const GstCLLimits *limits;
  /* A power of two. */
  guint size;
  /* The tile must be @size by @size, however slow that is. */
  gboolean forced;
  gboolean use_local;
  /* A power of two. A tile that cannot do with this few items reports the
   * fewest it can do with; without local memory, it must do with one. */
  guint max_group_size;
} GstCLTileCandidate;

/* The tiles that an operation can run with. */
typedef struct
{
  /* Fills in @plan, which starts as a square tile with one work-item. */
  void (*fill_plan) (gconstpointer shape, const GstCLTileCandidate *candidate,
      GstCLPlan *plan);
  /* Optional: returns the compiler options for the op_params of @plan. */
  gchar *(*get_options) (const GstCLPlan *plan);
  gconstpointer shape;
  guint preferred_size;
  /* Why a tile larger than the preferred one is slower. */
  const gchar *preference;
  /* The data has no use for a tile larger than the one that covers this. */
  guint64 useful_size;
  /* The smallest tile worth local memory; 0 if the kernel never uses any. */
  guint smallest_local_size;
  /* The operation uses another kernel if this one fails, so the tiling needs
   * no plan without local memory. */
  gboolean has_fallback_kernel;
  /* A compute unit has several times the local memory that one group may take,
   * so a group may take all of that. */
  gboolean may_fill_local_memory;
} GstCLTiling;

/* Returns at least one GstCLPlan, or NULL if the request cannot be met. */
GArray *gst_cl_plan_tiles (const GstCLLimits *limits, const GstCLTiling *tiling,
    const GstCLTileConstraints *request, GError **error);

void gst_cl_plan_explain (GstCLPlan *plan, GstCLLimitedBy limited_by,
    const gchar *format, ...) G_GNUC_PRINTF (3, 4);

const gchar *gst_cl_limited_by_name (GstCLLimitedBy limited_by);
