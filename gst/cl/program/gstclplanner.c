/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclplanner.h"

/* While one group waits at a barrier, another must be there to run. */
#define RESIDENT_GROUPS 2
/* A variant's tile size is at most so many times the preferred one. */
#define MAX_GROWTH 4
/* Neither a variant nor preferred-tile lowers it beyond this, as a work-item's
 * block may be so wide. */
#define MIN_VARIED_SIZE 16
/* No variant has fewer registers, unless the device has. */
#define MIN_REGISTERS 32

typedef struct
{
  const GstCLLimits *limits;
  const GstCLTiling *tiling;
  const GstCLTileConstraints *request;
  guint group_limit;
  GArray *plans;
} Planner;

const gchar *
gst_cl_limited_by_name (GstCLLimitedBy limited_by)
{
  static const gchar *const names[] = {
    [GST_CL_LIMITED_BY_PREFERENCE] = "preference",
    [GST_CL_LIMITED_BY_SHAPE] = "shape",
    [GST_CL_LIMITED_BY_LOCAL_MEMORY] = "local-memory",
    [GST_CL_LIMITED_BY_WORK_GROUP_SIZE] = "work-group-size",
    [GST_CL_LIMITED_BY_REGISTERS] = "registers",
    [GST_CL_LIMITED_BY_REQUEST] = "request",
    [GST_CL_LIMITED_BY_MEASUREMENT] = "measurement",
  };

  return names[limited_by];
}

void
gst_cl_plan_explain (GstCLPlan *plan, GstCLLimitedBy limited_by,
    const gchar *format, ...)
{
  va_list arguments;

  plan->limited_by = limited_by;
  va_start (arguments, format);
  g_vsnprintf (plan->reason, sizeof plan->reason, format, arguments);
  va_end (arguments);
}

gboolean
gst_cl_variant_is_in_range (const GstCLVariant *variant)
{
  return variant->tile_size >= -12 && variant->tile_size <= 12 &&
      variant->group_size >= -8 && variant->group_size <= 0 &&
      variant->registers >= -3 && variant->registers <= 3 &&
      variant->alternative >= 0;
}

static GstCLTileCandidate
first_candidate (const Planner *planner, guint size, gboolean forced)
{
  const guint smallest = planner->tiling->smallest_local_size;
  const guint group =
      gst_cl_variant_scale (MIN (planner->group_limit, GST_CL_MAX_GROUP_SIZE),
          planner->request->variant.group_size);

  return (GstCLTileCandidate){
    .limits = planner->limits,
    .size = size,
    .forced = forced,
    .use_local = smallest != 0 && size >= smallest,
    .max_group_size = 1U << (g_bit_storage (group) - 1),
  };
}

static GstCLPlan
describe (const Planner *planner, const GstCLTileCandidate *candidate)
{
  GstCLPlan plan = {
    .tile_width = candidate->size,
    .tile_height = candidate->size,
    .item_width = 1,
    .item_height = 1,
    .group_size = 1,
    .group_size_limit = planner->group_limit,
  };

  planner->tiling->fill_plan (planner->tiling->shape, candidate, &plan);
  return plan;
}

/* If @plan exceeds a limit, explains that in @why, calling the plan @name. */
static gboolean
fits (const Planner *planner, const GstCLPlan *plan, const gchar *name,
    GstCLPlan *why)
{
  const GstCLLimits *limits = planner->limits;

  if (plan->local_memory > limits->local_memory) {
    gst_cl_plan_explain (why, GST_CL_LIMITED_BY_LOCAL_MEMORY,
        "%s needs %" G_GUINT64_FORMAT " bytes of local memory, but \"%s\" has "
        "%" G_GUINT64_FORMAT ".",
        name, plan->local_memory, limits->name, limits->local_memory);
  } else if (plan->group_size > planner->group_limit) {
    gst_cl_plan_explain (why, GST_CL_LIMITED_BY_WORK_GROUP_SIZE,
        "%s needs a work-group size of %u, but \"%s\" allows %u.", name,
        plan->group_size, limits->name, planner->group_limit);
  } else if (plan->spill_memory > limits->max_alloc) {
    gst_cl_plan_explain (why, GST_CL_LIMITED_BY_LOCAL_MEMORY,
        "%s needs %" G_GUINT64_FORMAT
        " bytes of global memory in place of local memory, but "
        "the largest allocation on \"%s\" is %" G_GUINT64_FORMAT ".",
        name, plan->spill_memory, limits->name, limits->max_alloc);
  } else {
    return TRUE;
  }
  return FALSE;
}

static gboolean
is_worth_running (const Planner *planner, const GstCLPlan *plan, GstCLPlan *why)
{
  const GstCLLimits *limits = planner->limits;
  gchar name[64];

  g_snprintf (name, sizeof name, "A tile of %ux%u", plan->tile_width,
      plan->tile_height);
  if (!fits (planner, plan, name, why))
    return FALSE;

  if (limits->family == GST_CL_FAMILY_GPU && limits->local_memory_dedicated &&
      !planner->tiling->may_fill_local_memory &&
      plan->local_memory * RESIDENT_GROUPS > limits->local_memory) {
    gst_cl_plan_explain (why, GST_CL_LIMITED_BY_LOCAL_MEMORY,
        "%s takes %" G_GUINT64_FORMAT " of %" G_GUINT64_FORMAT " bytes of "
        "local memory, which leaves no room for a second work-group.",
        name, plan->local_memory, limits->local_memory);
    return FALSE;
  }
  return TRUE;
}

static void
add_plan (Planner *planner, GstCLPlan plan, const GstCLPlan *why)
{
  gst_cl_plan_explain (&plan, why->limited_by, "%s", why->reason);
  g_array_append_val (planner->plans, plan);
}

/* Adds the tile of @candidate with ever fewer work-items. */
static void
add_shrinking_groups (Planner *planner, GstCLTileCandidate candidate,
    const GstCLPlan *why)
{
  while (candidate.max_group_size > 0) {
    const GstCLPlan plan = describe (planner, &candidate);

    if (plan.group_size > candidate.max_group_size)
      break;
    add_plan (planner, plan, why);
    candidate.max_group_size = plan.group_size / 2;
  }
}

/* Explains it in @why if @candidate would get another plan with more registers.
 */
static void
check_registers (const Planner *planner, GstCLTileCandidate candidate,
    GstCLPlan *why)
{
  const GstCLPlan plan = describe (planner, &candidate);
  GstCLLimits roomy = *planner->limits;

  roomy.item_registers = GST_CL_MAX_REGISTERS;
  candidate.limits = &roomy;

  const GstCLPlan wanted = describe (planner, &candidate);
  if (!g_str_equal (wanted.kernel, plan.kernel) ||
      wanted.item_width != plan.item_width ||
      wanted.item_height != plan.item_height)
    gst_cl_plan_explain (why, GST_CL_LIMITED_BY_REGISTERS,
        "With %ux%u results for each work-item, %s needs more than the "
        "%" G_GUINT64_FORMAT " registers that \"%s\" has for each work-item.",
        wanted.item_width, wanted.item_height, wanted.kernel,
        planner->limits->item_registers, planner->limits->name);
}

static guint
first_size (const Planner *planner, GstCLPlan *why)
{
  const GstCLTiling *tiling = planner->tiling;
  const guint64 cap =
      planner->request->is_auxiliary ? 0 : planner->limits->preferred_tile;
  guint size = tiling->preferred_size;

  gst_cl_plan_explain (why, GST_CL_LIMITED_BY_PREFERENCE, "%s",
      tiling->preference);
  while (size / 2 >=
      MAX (tiling->useful_size, MAX (tiling->smallest_local_size, 1))) {
    size /= 2;
    gst_cl_plan_explain (why, GST_CL_LIMITED_BY_SHAPE,
        "The data is too small to keep the device busy with larger tiles.");
  }
  while (cap != 0 && size > MAX (cap, MIN_VARIED_SIZE)) {
    size /= 2;
    gst_cl_plan_explain (why, GST_CL_LIMITED_BY_PREFERENCE,
        "GST_CL_LIMITS has preferred-tile=%" G_GUINT64_FORMAT ".", cap);
  }

  /* A kernel that needs a fallback is written for a few tiles only, and one
   * that prefers a size of 1 has its own tile. */
  const guint largest =
      tiling->has_fallback_kernel || tiling->preferred_size == 1
      ? tiling->preferred_size
      : CLAMP (GST_CL_MAX_TILE_SIZE, tiling->preferred_size,
            MAX_GROWTH * tiling->preferred_size);
  const guint64 varied =
      gst_cl_variant_scale (size, planner->request->variant.tile_size);
  return CLAMP (varied, MIN (size, MIN_VARIED_SIZE), largest);
}

static gboolean
negotiate (Planner *planner, GError **error)
{
  const GstCLTiling *tiling = planner->tiling;
  const guint smallest = tiling->smallest_local_size;
  GstCLPlan why;
  const guint size = first_size (planner, &why);

  GstCLTileCandidate candidate = first_candidate (planner, size, FALSE);
  if (size == tiling->preferred_size)
    check_registers (planner, candidate, &why);
  for (; candidate.use_local && candidate.size >= smallest;
       candidate.size /= 2) {
    const GstCLPlan plan = describe (planner, &candidate);

    if (is_worth_running (planner, &plan, &why) &&
        plan.group_size <= candidate.max_group_size) {
      add_plan (planner, plan, &why);
      candidate.max_group_size = MAX (plan.group_size / 2, 1);
    }
  }

  candidate.use_local = FALSE;
  for (candidate.size = tiling->has_fallback_kernel ? 0 : size;
       candidate.size > 0; candidate.size /= 2) {
    const GstCLPlan plan = describe (planner, &candidate);

    if (is_worth_running (planner, &plan, &why)) {
      add_shrinking_groups (planner, candidate, &why);
      break;
    }
  }

  if (planner->plans->len == 0)
    g_set_error (error, GST_CL_ERROR, GST_CL_ERROR_LIMIT,
        "%s Use a smaller window or another device.", why.reason);
  return planner->plans->len > 0;
}

static gboolean
force_candidate (const Planner *planner, guint size,
    GstCLTileCandidate *candidate, GstCLPlan *why)
{
  const guint64 local_memory = planner->limits->local_memory;
  gchar name[64];

  g_snprintf (name, sizeof name, "tile-size=%u", size);
  if (size > GST_CL_MAX_TILE_SIZE) {
    gst_cl_plan_explain (why, GST_CL_LIMITED_BY_REQUEST,
        "%s is past the limit of %d, beyond which no tile fits any local "
        "memory or cache.",
        name, GST_CL_MAX_TILE_SIZE);
    return FALSE;
  }

  *candidate = first_candidate (planner, size, TRUE);
  GstCLPlan plan = describe (planner, candidate);

  /* If only the halo exceeds local memory, the forced tile uses global memory.
   */
  if (plan.local_memory > local_memory &&
      plan.local_memory - plan.halo_memory <= local_memory) {
    candidate->use_local = FALSE;
    plan = describe (planner, candidate);
  }
  candidate->max_group_size = MAX (candidate->max_group_size, plan.group_size);
  return fits (planner, &plan, name, why);
}

static gboolean
force (Planner *planner, guint size, GError **error)
{
  GstCLTileCandidate candidate;
  GstCLPlan why;
  GstCLPlan ignored;

  if ((size & (size - 1)) != 0) {
    g_set_error (error, GST_CL_ERROR, GST_CL_ERROR_SETTINGS,
        "tile-size=%u is not a power of two. Use one, such as %u, or 0 to "
        "negotiate it.",
        size, MIN (1U << (g_bit_storage (size) - 1), 32));
    return FALSE;
  }

  if (force_candidate (planner, size, &candidate, &why)) {
    gst_cl_plan_explain (&why, GST_CL_LIMITED_BY_REQUEST,
        "tile-size=%u asks for this tile.", size);
    add_shrinking_groups (planner, candidate, &why);
    return TRUE;
  }

  do
    size /= 2;
  while (size > 1 && !force_candidate (planner, size, &candidate, &ignored));
  g_set_error (error, GST_CL_ERROR, GST_CL_ERROR_LIMIT,
      "%s Use %u or less, or 0 to negotiate it.", why.reason, MAX (size, 1));
  return FALSE;
}

GArray *
gst_cl_plan_tiles (const GstCLLimits *limits, const GstCLTiling *tiling,
    const GstCLTileConstraints *request, GError **error)
{
  guint64 group_limit = MIN (limits->work_group_size, limits->max_work_items_x);

  if (request->max_group_size != 0)
    group_limit = MIN (group_limit, request->max_group_size);

  GstCLLimits varied = *limits;
  if (request->variant.registers != 0)
    varied.item_registers = CLAMP (gst_cl_variant_scale (limits->item_registers,
                                       request->variant.registers),
        MIN (limits->item_registers, MIN_REGISTERS), GST_CL_MAX_REGISTERS);

  g_autoptr (GArray) plans = g_array_new (FALSE, FALSE, sizeof (GstCLPlan));
  Planner planner = {
    .limits = &varied,
    .tiling = tiling,
    .request = request,
    .group_limit = CLAMP (group_limit, 1, G_MAXUINT),
    .plans = plans,
  };
  const gboolean planned = request->tile_size != 0
      ? force (&planner, request->tile_size, error)
      : negotiate (&planner, error);

  return planned ? g_steal_pointer (&plans) : NULL;
}
