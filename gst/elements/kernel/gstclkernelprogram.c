/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Which program clkernel runs: that of its properties, or else the last one
 * that worked. */

#include "gstclkernel.h"
#include "gstclkernelformats.h"
#include "gstclpictureop.h"

static GstCLOp *
new_op_for (GstCLKernel *self, const GstCLUserProgram *program,
    const GstCLOpRequest *request, GError **error)
{
  g_autoptr (GPtrArray) pads =
      gst_cl_base_transform_get_side_pads (&self->parent);

  if (program->source == NULL) {
    gst_cl_kernel_fail_without_source (error);
    return NULL;
  }
  return gst_cl_user_op_new (&request->params, &request->input.layout,
      &request->output.layout, program, pads->len, request->previous, error);
}

/* It has loaders of its own, also for pads that are still to be linked. */
static GstCLOp *
new_query_op (GstCLKernel *self, const GstCLUserProgram *program,
    const GstCLOpRequest *request, GError **error)
{
  g_autoptr (GPtrArray) pads =
      gst_cl_base_transform_get_side_pads (&self->parent);
  g_autoptr (GstCLOp) op = new_op_for (self, program, request, error);

  if (op == NULL)
    return NULL;

  const GstCLUserKernel *kernel = gst_cl_user_op_get_kernel (op);
  if (pads->len > kernel->n_pictures &&
      !gst_cl_user_kernel_check_pads (kernel, pads->len, error))
    return NULL;

  for (guint i = 0; i < kernel->n_pictures; i++) {
    const GstCLLayout layout =
        gst_cl_kernel_predict_picture (i < pads->len ? pads->pdata[i] : NULL,
            &request->input);
    GstCLOp *loader = gst_cl_picture_op_new (&request->params, &layout, error);

    if (loader == NULL)
      return NULL;
    loader->loader = op->loader;
    op->loader = loader;
    gst_cl_user_op_set_picture (op, i, loader);
  }
  return g_steal_pointer (&op);
}

/* Before the first frame, pads may still be linked. After it, a kernel whose
 * new pad has no picture yet must wait, which is no error. */
static gboolean
has_its_pictures (GstCLKernel *self, const GstCLOp *op, GError **error)
{
  const GstCLUserKernel *kernel = gst_cl_user_op_get_kernel (op);

  return self->used == NULL ||
      (gst_cl_user_kernel_check_pads (kernel, self->offered->len, error) &&
          self->is_complete);
}

static void
remember_as_good (GstCLKernel *self, const GstCLUserProgram *program)
{
  const GstCLUserProgram copy = gst_cl_user_program_copy (program);

  gst_cl_user_program_clear (&self->good);
  self->good = copy;
}

/* The last good source, with new @arguments if it takes them. */
static GstCLOp *
keep (GstCLKernel *self, GstStructure *arguments, const GstCLOpRequest *request,
    GError **error)
{
  const GstCLUserProgram mixed = { self->good.source, self->good.kernel,
    arguments };
  GstCLOp *op = new_op_for (self, &mixed, request, NULL);

  if (op == NULL)
    return new_op_for (self, &self->good, request, error);
  remember_as_good (self, &mixed);
  return op;
}

/* A refused property keeps its value, as it may be waiting for its partner: a
 * source for its arguments or its pads, say. */
static GstCLOp *
adopt_or_keep (GstCLKernel *self, const GstCLUserProgram *wanted,
    const GstCLOpRequest *request, GError **error)
{
  g_autoptr (GError) refusal = NULL;
  GstCLOp *op = new_op_for (self, wanted, request, &refusal);

  if (op != NULL && !has_its_pictures (self, op, &refusal))
    g_clear_pointer (&op, gst_cl_op_free);
  if (op != NULL)
    remember_as_good (self, wanted);
  else if (self->good.source != NULL)
    op = keep (self, wanted->arguments, request, error);
  else
    g_propagate_error (error, g_steal_pointer (&refusal));

  if (op != NULL && gst_cl_remember_error (&self->refusal, refusal))
    GST_CL_POST_REFUSAL (self, refusal);
  return op;
}

static GstCLOp *
new_stream_op (GstCLKernel *self, const GstCLUserProgram *wanted,
    const GstCLOpRequest *request, GError **error)
{
  const GstCLTileConstraints *constraints = &request->params.constraints;
  GstCLOp *op = adopt_or_keep (self, wanted, request, error);

  if (op == NULL)
    return NULL;

  /* A command has failed, or the driver has refused a launch. */
  if (request->previous == NULL ||
      constraints->max_group_size != self->constraints.max_group_size)
    gst_cl_kernel_unload_pictures (self);
  self->constraints = *constraints;
  if (self->used != NULL)
    gst_cl_kernel_take_offered (self, op);
  return op;
}

gboolean
gst_cl_kernel_new_op (GstCLBaseTransform *base, const GstCLOpRequest *request,
    GstCLOp **op, GError **error)
{
  GstCLKernel *self = GST_CL_KERNEL (base);

  if (request->is_query && !gst_cl_base_transform_is_started (base) &&
      !gst_cl_kernel_load_source (self, FALSE, error))
    return FALSE;

  g_auto (GstCLUserProgram) wanted = gst_cl_kernel_copy_wanted (self);
  *op = request->is_query ? new_query_op (self, &wanted, request, error)
                          : new_stream_op (self, &wanted, request, error);
  return *op != NULL;
}
