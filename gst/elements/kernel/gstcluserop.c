/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstcluserop.h"

#include "gstclimagepair.h"
#include "gstcluserkernel.h"
#include "gstclusertiling.h"

typedef struct
{
  GstCLOp op;
  gchar *name;
  cl_kernel kernel;
  cl_uint index;

  GstCLPlan plans[GST_VIDEO_MAX_PLANES];
  GstCLImagePair images[GST_VIDEO_MAX_PLANES];
} UserOp;

/* In one launch however long it takes: the kernel may ask for the global size.
 */
static gboolean
launch (UserOp *self, guint plane, GstCLCommands *commands, GError **error)
{
  const GstCLImagePair *images = &self->images[plane];
  const GstCLPlan *plan = &self->plans[plane];
  const size_t group[2] = { plan->tile_width, plan->tile_height };
  const GstCLKernelArg arguments[GST_CL_USER_N_FIXED] = {
    [GST_CL_USER_TARGET] = GST_CL_KERNEL_ARG (cl_mem, images->target),
    [GST_CL_USER_INDEX] = GST_CL_KERNEL_ARG (cl_uint, self->index),
    [GST_CL_USER_SOURCE] = GST_CL_KERNEL_ARG (cl_mem, images->source),
  };
  cl_event event = NULL;

  if (!gst_cl_set_arguments (self->kernel, arguments, G_N_ELEMENTS (arguments),
          error))
    return FALSE;

  const cl_int status = clEnqueueNDRangeKernel (commands->queue, self->kernel,
      2, NULL, images->size, group, GST_CL_WAIT_LIST (commands), &event);
  return gst_cl_record_launch (commands, plan, status, event, error);
}

static gboolean
enqueue (GstCLOp *op, GstCLCommands *commands, const GstCLPlane *input,
    const GstCLPlane *output, GError **error)
{
  UserOp *self = (UserOp *) op;

  for (guint i = 0; i < op->input.layout.n_planes; i++) {
    if (!gst_cl_image_pair_unpack (&self->images[i], commands, &input[i],
            error) ||
        !launch (self, i, commands, error) ||
        !gst_cl_image_pair_pack (&self->images[i], commands, &output[i], error))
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

  for (guint i = 0; i < GST_VIDEO_MAX_PLANES; i++)
    gst_cl_image_pair_clear (&self->images[i]);
  g_clear_pointer (&self->kernel, clReleaseKernel);
  g_free (self->name);
  g_free (self);
}

static gboolean
read_limits (const UserOp *self, const GstCLPlanParams *plan_params,
    GstCLUserLimits *limits, cl_ulong *local_memory, GError **error)
{
  const GstCLDevice *device = &plan_params->context->device;
  size_t sides[16] = { 1, 1 };
  cl_int status = clGetKernelWorkGroupInfo (self->kernel, device->id,
      CL_KERNEL_WORK_GROUP_SIZE, sizeof limits->group_size, &limits->group_size,
      NULL);

  if (status == CL_SUCCESS)
    status = clGetKernelWorkGroupInfo (self->kernel, device->id,
        CL_KERNEL_COMPILE_WORK_GROUP_SIZE, sizeof limits->required,
        limits->required, NULL);
  if (status == CL_SUCCESS)
    status = clGetKernelWorkGroupInfo (self->kernel, device->id,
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
  GstCLUserLimits limits = { 0 };
  cl_ulong local_memory = 0;

  if (!read_limits (self, plan_params, &limits, &local_memory, error))
    return FALSE;
  if (local_memory > device->local_memory) {
    g_set_error (error, GST_CL_ERROR, GST_CL_ERROR_LIMIT,
        "The kernel \"%s\" needs %" G_GUINT64_FORMAT " bytes of local memory, "
        "but \"%s\" has %" G_GUINT64_FORMAT ". Declare smaller local arrays.",
        self->name, (guint64) local_memory, device->name, device->local_memory);
    return FALSE;
  }

  for (guint i = 0; i < op->input.layout.n_planes; i++) {
    GstCLPlan *plan = &self->plans[i];

    *plan = (GstCLPlan){ .kernel = self->name, .local_memory = local_memory };
    if (!gst_cl_plan_user_groups (plan, &op->input.layout, i, &limits,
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
  const GstCLLayout *layout = &self->op.input.layout;
  const GstCLLayout *old = previous != NULL ? &previous->op.input.layout : NULL;
  const gboolean is_same = old != NULL && old->format == layout->format &&
      old->width == layout->width && old->height == layout->height;

  for (guint i = 0; i < layout->n_planes; i++) {
    if (!gst_cl_image_pair_init (&self->images[i], &self->op, i, plan_params,
            is_same ? &previous->images[i] : NULL, error))
      return FALSE;
  }
  return TRUE;
}

GstCLOp *
gst_cl_user_op_new (const GstCLPlanParams *plan_params,
    const GstCLLayout *layout, const GstCLUserProgram *program,
    const GstCLOp *previous, GError **error)
{
  const guint pixel_size = layout->planes[0].element_size;
  UserOp *self = g_new0 (UserOp, 1);
  g_autoptr (GstCLOp) op = &self->op;

  op->enqueue = enqueue;
  op->free = user_op_free;
  op->describe = describe;
  gst_cl_op_init (op, layout, layout);
  op->input.alignment = op->output.alignment = MAX (pixel_size & ~3U, 4);

  if (!gst_cl_limits_check_alloc (&plan_params->context->device.limits,
          layout->size, "A kernel of your own sees the whole frame, which",
          error) ||
      !make_images (self, plan_params, (const UserOp *) previous, error))
    return NULL;

  cl_program built =
      gst_cl_user_source_build (program->source, plan_params, error);
  if (built == NULL)
    return NULL;
  self->kernel = gst_cl_user_kernel_new (built, program->kernel,
      program->arguments, &self->name, error);
  clReleaseProgram (built);
  if (self->kernel == NULL || !plan_groups (self, plan_params, error))
    return NULL;
  return g_steal_pointer (&op);
}

void
gst_cl_user_op_set_index (GstCLOp *op, guint index)
{
  ((UserOp *) op)->index = index;
}
