/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstcltiledkernel.h"

#include "gst/cl/memory/gstcllayout.h"

#define GST_CAT_DEFAULT gst_cl_job_debug

/* About half a second on a slow integrated GPU, or on eight compute units of a
 * discrete one. */
#define LAUNCH_COST (G_GUINT64_CONSTANT (1) << 36)

/* So that it can be given up, a launch of more than the first share of that is
 * cut into parts of the second. A shorter one is not, as PoCL would compile
 * another version of the kernel for the parts. */
#define LONG_LAUNCH_SHARE 16
#define PART_SHARE 64

/* PoCL compiles one version of a kernel for grids with fewer work-items than
 * this along every axis, and another for the rest. */
#define LARGE_GRID 65535

/* Hardware grids end at 65535 groups in all but the first dimension, and
 * 32-bit devices at 2^32 items. */
static const gsize max_groups_along[3] = { 1 << 22, 65535, 65535 };

void
gst_cl_tiled_kernel_free (GstCLTiledKernel *kernel)
{
  g_clear_pointer (&kernel->handle, clReleaseKernel);
  g_free (kernel);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstCLTiledKernel, gst_cl_tiled_kernel_free)

void
gst_cl_plan_params_add_kernel (const GstCLPlanParams *params, guint64 digest,
    const GstCLPlan *plan)
{
  const guint64 numbers[] = { digest, plan->tile_width, plan->tile_height,
    plan->group_size, plan->local_memory, plan->spill_memory };

  if (params->fingerprint == NULL || params->constraints.is_auxiliary)
    return;
  gst_cl_fingerprint_add_text (params->fingerprint, plan->kernel);
  gst_cl_fingerprint_add_numbers (params->fingerprint, numbers,
      G_N_ELEMENTS (numbers));
  for (guint i = 0; i < G_N_ELEMENTS (plan->op_params); i++)
    gst_cl_fingerprint_add_numbers (params->fingerprint,
        &(guint64){ plan->op_params[i] }, 1);
}

static void
append_texts (GString *text, const gchar *const *texts, guint count)
{
  for (guint i = 0; i < count; i++) {
    if (texts[i] != NULL)
      g_string_append (text, texts[i]);
  }
}

static gboolean
compile (GstCLTiledKernel *kernel, const GstCLPlanParams *params,
    const GstCLTiling *tiling, const GstCLProgramSources *sources,
    GError **error)
{
  const GstCLPlan *plan = &kernel->plan;
  g_autoptr (GString) text = g_string_new (NULL);
  g_autofree gchar *op_options =
      tiling->get_options != NULL ? tiling->get_options (plan) : NULL;
  /* Some drivers print warnings on the application's stderr, hence -w. */
  g_autofree gchar *options = g_strdup_printf (
      "-w -DTILE_WIDTH=%u -DTILE_HEIGHT=%u -DITEM_WIDTH=%u -DITEM_HEIGHT=%u "
      "-DGROUP_SIZE=%u -DSPILL=%d -DCPU_FAMILY=%d %s %s",
      plan->tile_width, plan->tile_height, plan->item_width, plan->item_height,
      plan->group_size, plan->spill_memory != 0,
      params->context->device.limits.family == GST_CL_FAMILY_CPU,
      op_options != NULL ? op_options : "",
      sources->options != NULL ? sources->options : "");
  gboolean built;
  cl_int status;

  append_texts (text, sources->before, G_N_ELEMENTS (sources->before));
  append_texts (text, &plan->prelude, 1);
  append_texts (text, &plan->source, 1);
  append_texts (text, sources->after, G_N_ELEMENTS (sources->after));

  cl_program program =
      (params->is_trial ? gst_cl_program_cache_get_unsaved
                        : gst_cl_program_cache_get) (params->context->programs,
          (const gchar *[]){ text->str, NULL }, options, sources->patch_binary,
          &built, error);
  if (program == NULL)
    return FALSE;
  params->stats->programs_built += built;
  kernel->digest =
      gst_cl_program_cache_get_digest (params->context->programs, program);

  kernel->handle = clCreateKernel (program, plan->kernel, &status);
  return gst_cl_check (status, "create a kernel", error);
}

/* Register use, and the local memory that the compiler adds, are known only
 * after the build. If they rule the plan out, @why gets the reason. */
static gboolean
check_compiled (GstCLTiledKernel *kernel, const GstCLDevice *device,
    GstCLPlan *why, GError **error)
{
  GstCLPlan *plan = &kernel->plan;
  size_t group_limit = 0;
  cl_ulong local_memory = 0;
  cl_int status = clGetKernelWorkGroupInfo (kernel->handle, device->id,
      CL_KERNEL_WORK_GROUP_SIZE, sizeof group_limit, &group_limit, NULL);

  if (status == CL_SUCCESS)
    status = clGetKernelWorkGroupInfo (kernel->handle, device->id,
        CL_KERNEL_LOCAL_MEM_SIZE, sizeof local_memory, &local_memory, NULL);
  if (!gst_cl_check (status, "describe a kernel", error))
    return FALSE;
  if (plan->local_is_argument)
    local_memory += plan->local_memory;

  if (plan->group_size > group_limit) {
    gst_cl_plan_explain (why, GST_CL_LIMITED_BY_WORK_GROUP_SIZE,
        "A tile of %ux%u needs a work-group size of %u, but its compiled "
        "kernel allows %" G_GSIZE_FORMAT ".",
        plan->tile_width, plan->tile_height, plan->group_size, group_limit);
  } else if (plan->local_memory > 0 &&
      local_memory > device->limits.local_memory) {
    gst_cl_plan_explain (why, GST_CL_LIMITED_BY_LOCAL_MEMORY,
        "Compiled, a tile of %ux%u needs %" G_GUINT64_FORMAT " bytes of local "
        "memory, but \"%s\" has %" G_GUINT64_FORMAT ".",
        plan->tile_width, plan->tile_height, (guint64) local_memory,
        device->limits.name, device->limits.local_memory);
  } else {
    plan->group_size_limit = MIN (plan->group_size_limit, group_limit);
    return TRUE;
  }

  g_set_error (error, GST_CL_ERROR, GST_CL_ERROR_LIMIT,
      "%s Use a smaller tile-size, or 0 to negotiate it.", why->reason);
  return FALSE;
}

/* Each launch ends with idle compute units, which on a large GPU would show. */
static guint64
max_launch_cost (const GstCLLimits *limits)
{
  return LAUNCH_COST *
      (limits->unified_memory ? 1 : CLAMP (limits->compute_units / 8, 1, 16));
}

GstCLTiledKernel *
gst_cl_tiled_kernel_new (const GstCLPlanParams *params,
    const GstCLTiling *tiling, const GstCLProgramSources *sources,
    GError **error)
{
  const GstCLDevice *device = &params->context->device;
  g_autoptr (GArray) plans =
      gst_cl_plan_tiles (&device->limits, tiling, &params->constraints, error);
  g_autoptr (GError) failure = NULL;
  GstCLPlan why;

  if (plans == NULL)
    return NULL;

  for (guint i = 0; i < plans->len; i++) {
    g_autoptr (GstCLTiledKernel) kernel = g_new0 (GstCLTiledKernel, 1);
    GstCLPlan *plan = &kernel->plan;

    *plan = g_array_index (plans, GstCLPlan, i);
    kernel->max_launch_cost = max_launch_cost (&device->limits);
    kernel->failures_persist = device->limits.compute_capability != 0;
    if (i > 0 && plan->limited_by != GST_CL_LIMITED_BY_REQUEST)
      gst_cl_plan_explain (plan, why.limited_by, "%s", why.reason);

    /* A compiler that refuses one tile and takes a smaller one has run out of
     * local memory or of registers. */
    gst_cl_plan_explain (&why,
        plan->local_memory > 0 ? GST_CL_LIMITED_BY_LOCAL_MEMORY
                               : GST_CL_LIMITED_BY_WORK_GROUP_SIZE,
        "The driver did not build the kernel for a tile of %ux%u.",
        plan->tile_width, plan->tile_height);

    g_clear_error (&failure);
    const gboolean has_built =
        compile (kernel, params, tiling, sources, &failure);
    if (has_built && check_compiled (kernel, device, &why, &failure)) {
      gst_cl_plan_params_add_kernel (params, kernel->digest, plan);
      return g_steal_pointer (&kernel);
    }
    /* Tuning has other candidates, and no time for this one's fallbacks. */
    if (!has_built && !gst_cl_variant_is_default (&params->constraints.variant))
      break;
    GST_INFO ("trying a smaller plan than this one of %s: %s", plan->kernel,
        failure->message);
  }

  g_propagate_error (error, g_steal_pointer (&failure));
  return NULL;
}

gboolean
gst_cl_set_arguments (cl_kernel handle, const GstCLKernelArg *arguments,
    guint n_arguments, GError **error)
{
  for (guint i = 0; i < n_arguments; i++) {
    if (!gst_cl_check (clSetKernelArg (handle, i, arguments[i].size,
                           arguments[i].value),
            "set a kernel argument", error))
      return FALSE;
  }
  return TRUE;
}

gboolean
gst_cl_record_launch (GstCLCommands *commands, const GstCLPlan *plan,
    cl_int status, cl_event event, GError **error)
{
  GST_LOG ("job %p: launching %s, tiles of %ux%u, %u work-items each: %s",
      (gpointer) commands->fence, plan->kernel, plan->tile_width,
      plan->tile_height, plan->group_size,
      status == CL_SUCCESS ? "ok" : gst_cl_status_name (status));
  if (status == CL_OUT_OF_RESOURCES || status == CL_INVALID_WORK_GROUP_SIZE ||
      status == CL_INVALID_WORK_ITEM_SIZE) {
    g_set_error (error, GST_CL_ERROR, GST_CL_ERROR_LAUNCH,
        "OpenCL could not launch %s with a work-group size of %u: %s. Update "
        "the driver, or choose another device.",
        plan->kernel, plan->group_size, gst_cl_status_name (status));
    return FALSE;
  }
  return gst_cl_commands_record (commands, status, event, "launch a kernel",
      error);
}

/* An event keeps an NVIDIA GPU idle for 2 µs, so a launch has none if the next
 * one's will report its failure. */
static gboolean
launch_part (GstCLTiledKernel *kernel, GstCLCommands *commands,
    gboolean is_followed, const gsize first[3], const gsize count[3],
    GError **error)
{
  const GstCLPlan *plan = &kernel->plan;
  const size_t group[3] = { plan->group_size, 1, 1 };
  const size_t offset[3] = { first[0] * group[0], first[1], first[2] };
  const size_t items[3] = { count[0] * group[0], count[1], count[2] };
  cl_event event = NULL;
  const cl_int status = clEnqueueNDRangeKernel (commands->queue, kernel->handle,
      3, offset, items, group, GST_CL_WAIT_LIST (commands),
      is_followed && kernel->failures_persist ? NULL : &event);

  return gst_cl_record_launch (commands, plan, status, event, error);
}

/* Launches the fewest groups that need the same version of the kernel as this
 * part does, unless @versions, a set of bits, has that one already. The version
 * also depends on whether the grid has an offset. */
static gboolean
warm_up_part (GstCLTiledKernel *kernel, GstCLCommands *commands,
    const gsize first[3], const gsize count[3], guint *versions, GError **error)
{
  const gboolean has_offset = (first[0] | first[1] | first[2]) != 0;
  gboolean is_large = FALSE;
  gsize fewest[3] = { 1, 1, 1 };

  for (guint axis = 0; axis < 3 && !is_large; axis++) {
    const gsize groups =
        gst_cl_div_up (LARGE_GRID, axis == 0 ? kernel->plan.group_size : 1);

    is_large = count[axis] >= groups;
    if (is_large)
      fewest[axis] = groups;
  }

  const guint version = 1U << (2 * has_offset + is_large);
  if ((*versions & version) != 0)
    return TRUE;
  *versions |= version;
  return launch_part (kernel, commands, FALSE, first, fewest, error);
}

static gboolean
wait_or_give_up (GstCLCommands *commands, GError **error)
{
  cl_int status = clFinish (commands->queue);

  if (status == CL_SUCCESS && !commands->may_go_on (commands->may_go_on_data))
    status = CL_INVALID_OPERATION;
  return gst_cl_check (status, "finish a kernel in time", error);
}

gboolean
gst_cl_tiled_kernel_launch (GstCLTiledKernel *kernel, GstCLCommands *commands,
    const GstCLKernelArg *arguments, guint n_arguments, const GstCLGrid *grid,
    GError **error)
{
  const gboolean is_interruptible = commands->may_go_on != NULL &&
      (guint64) grid->groups[0] * grid->groups[1] * grid->groups[2] >
          kernel->max_launch_cost / LONG_LAUNCH_SHARE /
              MAX (grid->group_cost, 1);
  const guint64 max_cost =
      kernel->max_launch_cost / (is_interruptible ? PART_SHARE : 1);
  guint64 budget = MAX (max_cost / MAX (grid->group_cost, 1), 1);
  gsize step[3];
  gsize first[3] = { 0 };
  guint versions = 0;

  if (!gst_cl_set_arguments (kernel->handle, arguments, n_arguments, error))
    return FALSE;

  if (grid->max_groups != 0)
    budget = MIN (budget, grid->max_groups);
  for (guint axis = 0; axis < 3; axis++) {
    step[axis] = MIN (grid->groups[axis], MIN (budget, max_groups_along[axis]));
    budget /= step[axis];
  }

  while (first[2] < grid->groups[2]) {
    gsize count[3];

    if (is_interruptible && !wait_or_give_up (commands, error))
      return FALSE;
    for (guint axis = 0; axis < 3; axis++)
      count[axis] = MIN (step[axis], grid->groups[axis] - first[axis]);
    if (!(commands->is_warm_up ? warm_up_part (kernel, commands, first, count,
                                     &versions, error)
                               : launch_part (kernel, commands,
                                     grid->is_followed, first, count, error)))
      return FALSE;

    for (guint axis = 0; axis < 3; axis++) {
      first[axis] += step[axis];
      if (axis == 2 || first[axis] < grid->groups[axis])
        break;
      first[axis] = 0;
    }
  }
  return TRUE;
}
