#include "gstcltransposeop.h"

#include "gstcltilings.h"
#include "kernels/gstclsources.h"

/* Moving an element takes as long as this many multiply-adds. */
#define ELEMENT_COST 32

typedef struct
{
  gboolean swap_axes;
  gboolean mirror;
  gboolean reverse_source_rows;
  gboolean reverse_target_rows;
} Steps;

static const Steps steps_of[] = {
  [GST_VIDEO_ORIENTATION_IDENTITY] = { .swap_axes = FALSE },
  [GST_VIDEO_ORIENTATION_HORIZ] = { .mirror = TRUE },
  [GST_VIDEO_ORIENTATION_VERT] = { .reverse_source_rows = TRUE },
  [GST_VIDEO_ORIENTATION_180] = { .mirror = TRUE, .reverse_source_rows = TRUE },
  [GST_VIDEO_ORIENTATION_UL_LR] = { .swap_axes = TRUE },
  [GST_VIDEO_ORIENTATION_90R] = { .swap_axes = TRUE,
      .reverse_source_rows = TRUE },
  [GST_VIDEO_ORIENTATION_90L] = { .swap_axes = TRUE,
      .reverse_target_rows = TRUE },
  [GST_VIDEO_ORIENTATION_UR_LL] = { .swap_axes = TRUE,
      .reverse_source_rows = TRUE,
      .reverse_target_rows = TRUE },
};

typedef struct
{
  GstCLOp op;
  Steps steps;
  GstCLKernel *kernels[GST_VIDEO_MAX_PLANES];
} TransposeOp;

/* A plane as the kernels address it. */
typedef struct
{
  cl_long offset;
  cl_long stride;
  cl_long batch_stride;
} Rows;

gboolean
gst_cl_direction_swaps_axes (GstVideoOrientationMethod direction)
{
  return direction < G_N_ELEMENTS (steps_of) && steps_of[direction].swap_axes;
}

static Rows
rows_of (const GstCLPlane *plane, guint height, gboolean reversed)
{
  const cl_long stride = (cl_long) plane->stride;

  return (Rows){
    .offset = (cl_long) plane->offset + (reversed ? (height - 1) * stride : 0),
    .stride = reversed ? -stride : stride,
    .batch_stride = height * stride,
  };
}

static gboolean
enqueue (GstCLOp *op, GstCLCommands *commands, const GstCLPlane *input,
    const GstCLPlane *output, GError **error)
{
  TransposeOp *self = (TransposeOp *) op;

  for (guint i = 0; i < op->input.layout.n_planes; i++) {
    const GstCLPlaneLayout *source = &op->input.layout.planes[i];
    const GstCLPlaneLayout *target = &op->output.layout.planes[i];
    const GstCLPlan *plan = &self->kernels[i]->plan;
    const Rows from =
        rows_of (&input[i], source->height, self->steps.reverse_source_rows);
    const Rows to =
        rows_of (&output[i], target->height, self->steps.reverse_target_rows);
    const GstCLArgument arguments[] = {
      GST_CL_ARGUMENT (cl_mem, input[i].buffer),
      GST_CL_ARGUMENT (cl_long, from.offset),
      GST_CL_ARGUMENT (cl_long, from.stride),
      GST_CL_ARGUMENT (cl_long, from.batch_stride),
      GST_CL_ARGUMENT (cl_mem, output[i].buffer),
      GST_CL_ARGUMENT (cl_long, to.offset),
      GST_CL_ARGUMENT (cl_long, to.stride),
      GST_CL_ARGUMENT (cl_long, to.batch_stride),
      GST_CL_ARGUMENT (cl_uint, source->width),
      GST_CL_ARGUMENT (cl_uint, source->height),
    };
    const GstCLGrid grid = {
      .groups = { gst_cl_div_up (target->width, plan->tile_width),
          gst_cl_div_up (target->height, plan->tile_height),
          op->input.layout.batch },
      .group_cost =
          (guint64) plan->tile_width * plan->tile_height * ELEMENT_COST,
    };

    if (!gst_cl_kernel_launch (self->kernels[i], commands, arguments,
            G_N_ELEMENTS (arguments), &grid, error))
      return FALSE;
  }
  return TRUE;
}

static void
transpose_op_free (GstCLOp *op)
{
  TransposeOp *self = (TransposeOp *) op;

  for (guint i = 0; i < GST_VIDEO_MAX_PLANES; i++)
    g_clear_pointer (&self->kernels[i], gst_cl_kernel_free);
  g_free (self);
}

static GstCLKernel *
new_kernel (TransposeOp *self, const GstCLTarget *target,
    const GstCLPlaneLayout *plane, GError **error)
{
  static const gchar *const
      types[] = { [1] = "uchar", [2] = "ushort", [4] = "uint", [8] = "ulong" };
  const GstCLTransposeShape shape = {
    .width = plane->width,
    .height = plane->height,
    .element_size = plane->element_size,
    .swap_axes = self->steps.swap_axes,
  };
  const GstCLTiling tiling =
      gst_cl_transpose_tiling (&shape, &target->context->device.limits);
  g_autofree gchar *options =
      g_strdup_printf ("-DELEMENT=%s -DSWAP_AXES=%d -DMIRROR=%d",
          types[plane->element_size], self->steps.swap_axes,
          self->steps.mirror);
  const GstCLProgramParts parts = {
    .before = { gst_cl_source_common },
    .options = options,
  };

  return gst_cl_op_new_kernel (&self->op, target, &tiling, &parts, error);
}

GstCLOp *
gst_cl_transpose_op_new (const GstCLTarget *target,
    const GstCLTransposeParams *params, GError **error)
{
  TransposeOp *self = g_new0 (TransposeOp, 1);
  g_autoptr (GstCLOp) op = &self->op;

  op->input.layout = *params->input;
  op->output.layout = *params->output;
  op->enqueue = enqueue;
  op->free = transpose_op_free;
  self->steps = steps_of[params->direction];
  if (!gst_cl_op_check_sizes (op, target, error))
    return NULL;

  for (guint i = 0; i < params->input->n_planes; i++) {
    const GstCLPlaneLayout *plane = &params->input->planes[i];

    op->input.alignment = MAX (op->input.alignment, plane->element_size);
    self->kernels[i] = new_kernel (self, target, plane, error);
    if (self->kernels[i] == NULL)
      return NULL;
  }
  op->output.alignment = op->input.alignment;
  return g_steal_pointer (&op);
}
