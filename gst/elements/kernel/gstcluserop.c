/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstcluserop.h"

#include "gstclpictureop.h"
#include "gstclplaneimage.h"
#include "gstclusertiling.h"

typedef struct
{
  GstCLOp op;
  GstCLUserKernel kernel;
  cl_uint index;
  const GstCLOp **pictures;

  GstCLPlan plans[GST_VIDEO_MAX_PLANES];
  GstCLPlaneImage sources[GST_VIDEO_MAX_PLANES];
  GstCLPlaneImage targets[GST_VIDEO_MAX_PLANES];
} UserOp;

void
gst_cl_user_program_clear (GstCLUserProgram *program)
{
  g_clear_pointer (&program->source, gst_cl_user_source_unref);
  g_clear_pointer (&program->kernel, g_free);
  gst_clear_structure (&program->arguments);
}

GstCLUserProgram
gst_cl_user_program_copy (const GstCLUserProgram *program)
{
  return (GstCLUserProgram){
    program->source != NULL ? gst_cl_user_source_ref (program->source) : NULL,
    g_strdup (program->kernel),
    program->arguments != NULL ? gst_structure_copy (program->arguments) : NULL,
  };
}

static gboolean
set_pictures (UserOp *self, guint plane, GError **error)
{
  const guint component =
      gst_cl_plane_component (gst_video_format_get_info (
                                  self->op.input.layout.format),
          plane);

  for (guint i = 0; i < self->kernel.n_pictures; i++) {
    cl_mem image = gst_cl_picture_op_get_image (self->pictures[i], component);

    if (!gst_cl_check (clSetKernelArg (self->kernel.handle,
                           GST_CL_USER_N_FIXED + i, sizeof (cl_mem), &image),
            "set a kernel argument", error))
      return FALSE;
  }
  return TRUE;
}

/* In one launch however long it takes: the kernel may ask for the global size.
 */
static gboolean
launch (UserOp *self, guint plane, GstCLCommands *commands, GError **error)
{
  const GstCLPlaneImage *target = &self->targets[plane];
  const GstCLPlan *plan = &self->plans[plane];
  const size_t group[2] = { plan->tile_width, plan->tile_height };
  const GstCLKernelArg arguments[GST_CL_USER_N_FIXED] = {
    [GST_CL_USER_TARGET] = GST_CL_KERNEL_ARG (cl_mem, target->image),
    [GST_CL_USER_INDEX] = GST_CL_KERNEL_ARG (cl_uint, self->index),
    [GST_CL_USER_SOURCE] =
        GST_CL_KERNEL_ARG (cl_mem, self->sources[plane].image),
  };
  cl_event event = NULL;

  if (!gst_cl_set_arguments (self->kernel.handle, arguments,
          G_N_ELEMENTS (arguments), error) ||
      !set_pictures (self, plane, error))
    return FALSE;

  const cl_int status =
      clEnqueueNDRangeKernel (commands->queue, self->kernel.handle, 2, NULL,
          target->size, group, GST_CL_WAIT_LIST (commands), &event);
  return gst_cl_record_launch (commands, plan, status, event, error);
}

/* The target is cleared, since what a kernel leaves unwritten must not show an
 * earlier frame. */
static gboolean
enqueue (GstCLOp *op, GstCLCommands *commands, const GstCLPlane *input,
    const GstCLPlane *output, GError **error)
{
  UserOp *self = (UserOp *) op;

  for (guint i = 0; i < op->input.layout.n_planes; i++) {
    if (!gst_cl_plane_image_blacken (&self->targets[i], commands, error) ||
        !gst_cl_plane_image_unpack (&self->sources[i], commands, &input[i],
            error) ||
        !launch (self, i, commands, error) ||
        !gst_cl_plane_image_pack (&self->targets[i], commands, &output[i],
            error))
      return FALSE;
  }
  return TRUE;
}

static void
describe (const GstCLOp *op, GstStructure *plan)
{
  gst_structure_set (plan, "sampling", G_TYPE_STRING, "image", NULL);
}

static void
user_op_free (GstCLOp *op)
{
  UserOp *self = (UserOp *) op;

  g_clear_pointer (&op->loader, gst_cl_op_free);
  gst_cl_plane_images_clear (self->sources);
  gst_cl_plane_images_clear (self->targets);
  gst_cl_user_kernel_clear (&self->kernel);
  g_free (self->pictures);
  g_free (self);
}

static gboolean
read_limits (const UserOp *self, const GstCLPlanParams *plan_params,
    GstCLUserLimits *limits, cl_ulong *local_memory, GError **error)
{
  const GstCLDevice *device = &plan_params->context->device;
  size_t sides[16] = { 1, 1 };
  cl_int status = clGetKernelWorkGroupInfo (self->kernel.handle, device->id,
      CL_KERNEL_WORK_GROUP_SIZE, sizeof limits->group_size, &limits->group_size,
      NULL);

  if (status == CL_SUCCESS)
    status = clGetKernelWorkGroupInfo (self->kernel.handle, device->id,
        CL_KERNEL_COMPILE_WORK_GROUP_SIZE, sizeof limits->required,
        limits->required, NULL);
  if (status == CL_SUCCESS)
    status = clGetKernelWorkGroupInfo (self->kernel.handle, device->id,
        CL_KERNEL_LOCAL_MEM_SIZE, sizeof *local_memory, local_memory, NULL);
  if (!gst_cl_check (status, "describe a kernel", error))
    return FALSE;

  clGetDeviceInfo (device->id, CL_DEVICE_MAX_WORK_ITEM_SIZES, sizeof sides,
      sides, NULL);
  limits->sides[0] = sides[0];
  limits->sides[1] = sides[1];
  limits->group_size = MIN (limits->group_size, device->limits.work_group_size);
  if (plan_params->constraints.max_group_size != 0)
    limits->group_size =
        MIN (limits->group_size, plan_params->constraints.max_group_size);
  return TRUE;
}

static gboolean
plan_groups (UserOp *self, const GstCLPlanParams *plan_params, GError **error)
{
  const GstCLLimits *device = &plan_params->context->device.limits;
  GstCLOp *op = &self->op;
  GstCLUserLimits limits = { .preferred_tile = device->preferred_tile,
    .variant = plan_params->constraints.variant };
  cl_ulong local_memory = 0;

  if (!read_limits (self, plan_params, &limits, &local_memory, error))
    return FALSE;
  if (local_memory > device->local_memory) {
    g_set_error (error, GST_CL_ERROR, GST_CL_ERROR_LIMIT,
        "The kernel \"%s\" needs %" G_GUINT64_FORMAT " bytes of local memory, "
        "but \"%s\" has %" G_GUINT64_FORMAT ". Declare smaller local arrays.",
        self->kernel.name, (guint64) local_memory, device->name,
        device->local_memory);
    return FALSE;
  }

  for (guint i = 0; i < op->output.layout.n_planes; i++) {
    GstCLPlan *plan = &self->plans[i];

    *plan = (GstCLPlan){ .kernel = self->kernel.name,
      .local_memory = local_memory };
    if (!gst_cl_plan_user_groups (plan, &op->output.layout, i, &limits,
            plan_params->constraints.tile_size, error))
      return FALSE;
    op->max_group_size = MAX (op->max_group_size, plan->group_size);
  }
  op->plan = &self->plans[0];
  return TRUE;
}

static gboolean
make_images (UserOp *self, const GstCLPlanParams *plan_params,
    const UserOp *previous, GError **error)
{
  GstCLOp *op = &self->op;
  const gboolean keeps_sources = previous != NULL &&
      gst_cl_plane_images_suit (&previous->op.input, &op->input.layout);
  const gboolean keeps_targets = previous != NULL &&
      gst_cl_plane_images_suit (&previous->op.output, &op->output.layout);

  return gst_cl_plane_images_init (self->sources, op, &op->input, plan_params,
             keeps_sources ? previous->sources : NULL, error) &&
      gst_cl_plane_images_init (self->targets, op, &op->output, plan_params,
          keeps_targets ? previous->targets : NULL, error);
}

static void
offer_for_tuning (UserOp *self, const GstCLPlanParams *plan_params,
    GstCLUserSource *source)
{
  if (gst_cl_user_source_may_see_groups (source))
    return;

  self->op.n_alternatives = GST_CL_USER_N_ALTERNATIVES;
  for (guint i = 0; i < self->op.output.layout.n_planes; i++)
    gst_cl_plan_params_add_kernel (plan_params,
        gst_cl_user_source_get_digest (source), &self->plans[i]);
}

GstCLOp *
gst_cl_user_op_new (const GstCLPlanParams *plan_params,
    const GstCLLayout *input, const GstCLLayout *output,
    const GstCLUserProgram *program, guint n_pads, const GstCLOp *previous,
    GError **error)
{
  UserOp *self = g_new0 (UserOp, 1);
  g_autoptr (GstCLOp) op = &self->op;

  op->enqueue = enqueue;
  op->free = user_op_free;
  op->describe = describe;
  gst_cl_op_init (op, input, output);

  if (!make_images (self, plan_params, (const UserOp *) previous, error) ||
      !gst_cl_user_kernel_init (&self->kernel, program->source, program->kernel,
          n_pads, plan_params, error) ||
      !gst_cl_user_kernel_set_numbers (&self->kernel, program->arguments,
          error) ||
      !plan_groups (self, plan_params, error))
    return NULL;
  offer_for_tuning (self, plan_params, program->source);
  self->pictures = g_new0 (const GstCLOp *, self->kernel.n_pictures);
  return g_steal_pointer (&op);
}

const GstCLUserKernel *
gst_cl_user_op_get_kernel (const GstCLOp *op)
{
  return &((const UserOp *) op)->kernel;
}

void
gst_cl_user_op_set_picture (GstCLOp *op, guint number, const GstCLOp *picture)
{
  ((UserOp *) op)->pictures[number] = picture;
}

void
gst_cl_user_op_set_index (GstCLOp *op, guint index)
{
  ((UserOp *) op)->index = index;
}
