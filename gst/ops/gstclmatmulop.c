#include "gstclmatmulop.h"

#include "gstcltilings.h"
#include "kernels/gstclsources.h"

#define QUAD_SIZE (4 * sizeof (gfloat))

typedef struct
{
  GstCLOp op;
  GstCLMatmulShape shape;
  GstCLKernel *kernel;
  cl_mem b;
} MatmulOp;

static gboolean
enqueue (GstCLOp *op, GstCLCommands *commands, const GstCLPlane *input,
    const GstCLPlane *output, GError **error)
{
  MatmulOp *self = (MatmulOp *) op;
  const GstCLMatmulShape *shape = &self->shape;
  const GstCLPlan *plan = &self->kernel->plan;
  const GstCLArgument arguments[] = {
    GST_CL_ARGUMENT (cl_mem, input->buffer),
    GST_CL_ARGUMENT (cl_long, (cl_long) (input->offset / sizeof (gfloat))),
    GST_CL_ARGUMENT (cl_mem, self->b),
    GST_CL_ARGUMENT (cl_mem, output->buffer),
    GST_CL_ARGUMENT (cl_long, (cl_long) (output->offset / sizeof (gfloat))),
    GST_CL_ARGUMENT (cl_long, (cl_long) shape->m),
    GST_CL_ARGUMENT (cl_uint, shape->n),
    GST_CL_ARGUMENT (cl_uint, shape->k),
  };
  const GstCLGrid grid = {
    .groups = { gst_cl_div_up (shape->n, plan->tile_width),
        gst_cl_div_up (shape->m, plan->tile_height), 1 },
    .group_cost = (guint64) plan->tile_width * plan->tile_height * shape->k,
  };

  return gst_cl_kernel_launch (self->kernel, commands, arguments,
      G_N_ELEMENTS (arguments), &grid, error);
}

static void
matmul_op_free (GstCLOp *op)
{
  MatmulOp *self = (MatmulOp *) op;

  g_clear_pointer (&self->kernel, gst_cl_kernel_free);
  g_clear_pointer (&self->b, clReleaseMemObject);
  g_free (self);
}

static GstCLOperand
operand (const GstCLLayout *layout)
{
  return (GstCLOperand){
    .layout = *layout,
    .alignment =
        layout->planes[0].stride % QUAD_SIZE == 0 ? QUAD_SIZE : sizeof (gfloat),
  };
}

/* With one B for all, a batch is just more rows, and a band is some of them. */
static gboolean
cut_into_bands (MatmulOp *self, const GstCLMatmulParams *params,
    const GstCLTarget *target, GError **error)
{
  GstCLOp *op = &self->op;
  GstCLLayout input = *params->input;
  GstCLLayout output = *params->output;

  op->cut = (GstCLCut){
    .input = input,
    .output = output,
    .axes = { { .size = (guint64) input.height * input.batch } },
  };
  if (!gst_cl_cut_fit (&op->cut, &target->context->device.limits,
          target->request.in_bands, error))
    return FALSE;

  self->shape = (GstCLMatmulShape){
    .m = op->cut.axes[0].length,
    .n = output.width,
    .k = input.width,
  };
  if (op->cut.n_bands > 1) {
    gst_cl_layout_init_matrix (&input, self->shape.k, self->shape.m, 1,
        sizeof (gfloat));
    gst_cl_layout_init_matrix (&output, self->shape.n, self->shape.m, 1,
        sizeof (gfloat));
  }
  op->input = operand (&input);
  op->output = operand (&output);
  return TRUE;
}

GstCLOp *
gst_cl_matmul_op_new (const GstCLTarget *target,
    const GstCLMatmulParams *params, GError **error)
{
  MatmulOp *self = g_new0 (MatmulOp, 1);
  g_autoptr (GstCLOp) op = &self->op;

  op->enqueue = enqueue;
  op->free = matmul_op_free;
  self->b = params->b;
  if (self->b != NULL)
    clRetainMemObject (self->b);
  if (!cut_into_bands (self, params, target, error))
    return NULL;

  const GstCLTiling tiling =
      gst_cl_matmul_tiling (&self->shape, &target->context->device.limits);
  g_autofree gchar *options = g_strdup_printf ("-DA_ALIGNED=%d -DB_ALIGNED=%d",
      op->input.alignment == QUAD_SIZE, op->output.alignment == QUAD_SIZE);
  const GstCLProgramParts parts = {
    .before = { gst_cl_source_common },
    .options = options,
  };

  self->kernel = gst_cl_op_new_kernel (op, target, &tiling, &parts, error);
  return self->kernel != NULL ? g_steal_pointer (&op) : NULL;
}
