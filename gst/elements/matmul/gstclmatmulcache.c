/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The output caps and the operations of the last shapes of A. On a GPU, finding
 * either takes longer than many a product, and A may change its shape with
 * every buffer. */

#include "gstclmatmul.h"

#define MAX_SHAPES 32

/* The output caps that downstream took for some input caps and B. */
typedef struct
{
  GstCaps *a_caps;
  GstCLMatmulParams params;
  GstCaps *caps;
} Agreement;

static void
agreement_free (gpointer data)
{
  Agreement *agreement = data;

  gst_caps_unref (agreement->a_caps);
  gst_caps_unref (agreement->caps);
  g_free (agreement);
}

static gint
compare_agreements (gconstpointer one, gconstpointer other)
{
  const Agreement *a = one;
  const Agreement *b = other;

  return !(a->params.input.size == b->params.input.size &&
      a->params.n == b->params.n &&
      a->params.transpose_a == b->params.transpose_a &&
      gst_caps_is_strictly_equal (a->a_caps, b->a_caps));
}

GstCaps *
gst_cl_matmul_negotiate (GstCLMatmul *self, const GstCLMatmulProblem *problem,
    GstCaps *a_caps, GError **error)
{
  GstPad *srcpad = GST_BASE_TRANSFORM_SRC_PAD (self);
  GQueue *known = &self->agreements;
  Agreement fresh = { a_caps, problem->params, NULL };
  const GList *link = g_queue_find_custom (known, &fresh, compare_agreements);
  GstCaps *old = link != NULL ? ((Agreement *) link->data)->caps : NULL;

  if (g_atomic_int_compare_and_exchange (&self->downstream_has_changed, TRUE,
          FALSE) ||
      (old != NULL && !gst_pad_peer_query_accept_caps (srcpad, old)))
    g_queue_clear_full (known, agreement_free);
  else if (old != NULL)
    return gst_caps_ref (old);

  fresh.caps = gst_cl_matmul_problem_negotiate (problem, a_caps, srcpad, error);
  if (fresh.caps == NULL)
    return NULL;
  gst_caps_ref (a_caps);
  g_queue_push_head (known, g_memdup2 (&fresh, sizeof fresh));
  if (known->length > MAX_SHAPES)
    agreement_free (g_queue_pop_tail (known));
  return gst_caps_ref (fresh.caps);
}

static void
forget_ops (GstCLMatmul *self)
{
  g_queue_clear_full (&self->recent_ops, (GDestroyNotify) gst_cl_op_free);
}

/* Removes an operation for @request from the list and returns it, or NULL. */
static GstCLOp *
take_op (GstCLMatmul *self, const GstCLOpRequest *request)
{
  for (GList *link = self->recent_ops.head; link != NULL; link = link->next) {
    GstCLOp *op = link->data;

    if (op != request->previous &&
        gst_cl_matmul_op_is_planned_for (op, &request->params,
            &self->problem.params)) {
      g_queue_delete_link (&self->recent_ops, link);
      return op;
    }
  }
  return NULL;
}

/* All operations in the list share their device memory. Without a previous one,
 * a command may have failed, and that memory cannot be trusted. */
GstCLOp *
gst_cl_matmul_get_op (GstCLMatmul *self, const GstCLOpRequest *request,
    GError **error)
{
  GstCLOp *op = request->previous != NULL ? take_op (self, request) : NULL;

  if (op == NULL)
    op = gst_cl_matmul_op_new (&request->params, &self->problem.params, error);
  if (op == NULL)
    return NULL;

  if (request->previous == NULL ||
      !gst_cl_matmul_op_take_over (op, request->previous))
    forget_ops (self);
  if (self->problem.media == GST_CL_MEDIA_TENSORS)
    g_queue_push_head (&self->recent_ops, gst_cl_matmul_op_ref (op));
  if (self->recent_ops.length > MAX_SHAPES)
    gst_cl_op_free (g_queue_pop_tail (&self->recent_ops));
  return op;
}

void
gst_cl_matmul_clear_cache (GstCLMatmul *self)
{
  g_queue_clear_full (&self->agreements, agreement_free);
  forget_ops (self);
}
