/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What clmatmul is computing: the last settings and B that worked together, and
 * the operation that holds them. For the streaming thread. */
#pragma once

#include "gstclmatmulcaps.h"

typedef struct
{
  /* Unlike the rest, for any thread. */
  GstCLMatmulProperties properties;
  /* What sink_b has for the next A, or NULL. */
  GstCLMatrixB *streamed_b;

  GstCLMatmulSettings settings;
  GstCLMatrixB *b;
  GstCLMatmulProblem problem;
  /* Why that is not what the properties say, or NULL. */
  GError *refusal;

  GstCLMatrixLoader loader;
  /* The operation does not have these yet. */
  gboolean b_is_new;
  gboolean bias_is_new;
} GstCLMatmulState;

void gst_cl_matmul_state_clear (GstCLMatmulState *self);

/* @sample may be NULL. */
void gst_cl_matmul_state_set_streamed_b (GstCLMatmulState *self,
    GstSample *sample);

/* Whether it could go on without a new B from the pad. */
gboolean gst_cl_matmul_state_has_b (GstCLMatmulState *self);

/* Applies the properties to an A with @a_caps, and has the element make the
 * operation for them. B is the pad's, else the property's, else the last one.
 * If only a property is at fault, that is a warning. */
gboolean gst_cl_matmul_state_update (GstCLMatmulState *self, GstCaps *a_caps,
    GError **error);

/* A query may come from any thread. */
GstCLOp *gst_cl_matmul_state_new_op (GstCLMatmulState *self,
    const GstCLOpRequest *request, GError **error);

/* Gives @op its B, alpha and bias. */
gboolean gst_cl_matmul_state_load (GstCLMatmulState *self, GstCLOp *op,
    GError **error);
