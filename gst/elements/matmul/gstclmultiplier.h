/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The part of clmatmul that turns one A and one B into their product: it takes
 * up properties, negotiates, and keeps the operation loaded with B. For the
 * aggregating thread, unless a function says otherwise.
 *
 * Functions that take no GError have posted their error.
 */
#pragma once

#include <gst/base/gstaggregator.h>

#include "gstclmatmulcaps.h"

typedef struct
{
  GstCLRunner *runner;
  GstCLMatmulProperties *properties;

  GstCaps *a_caps;
  /* Since the last negotiation. */
  gboolean a_caps_changed;
  gboolean links_changed;

  /* What the operation was planned for, and is to compute. */
  GstCLMatmulSettings settings;
  GstCLMatrixB b;
  GstCLMatmulProblem problem;
  /* Why that is not what the properties say, or NULL. */
  GError *refusal;

  /* What it holds. */
  guint loaded_op;
  guint loaded_b;
  gboolean bias_changed;
  /* Apart from A's, as it has staging of its own. */
  GstCLJobQueue *loader;
  GstBuffer *converted_b;
} GstCLMultiplier;

/* Reads the properties. It stays stopped if they are at fault. */
gboolean gst_cl_multiplier_start (GstCLMultiplier *multiplier);
void gst_cl_multiplier_stop (GstCLMultiplier *multiplier);
void gst_cl_multiplier_flush (GstCLMultiplier *multiplier);

void gst_cl_multiplier_set_caps (GstCLMultiplier *multiplier, GstCaps *a_caps);

/* Whether it could go on without a new B from the pad. */
gboolean gst_cl_multiplier_has_b (GstCLMultiplier *multiplier);

/* Takes up what has changed, and negotiates if that calls for it. B is
 * @streamed; if that is NULL, the property; and without that, the last one. */
gboolean gst_cl_multiplier_update (GstCLMultiplier *multiplier,
    const GstCLMatrixB *streamed);

/* The product has the timestamps, flags and metas of @a. */
GstFlowReturn gst_cl_multiplier_multiply (GstCLMultiplier *multiplier,
    GstBuffer *a, GstBuffer **product);

/* For the runner. A query may come from any thread, and has the shape of the
 * pad's B in @streamed, or NULL. */
gboolean gst_cl_multiplier_new_op (GstCLMultiplier *multiplier,
    const GstCLOpRequest *request, const GstCLMatrixB *streamed, GstCLOp **op,
    GError **error);
gboolean gst_cl_multiplier_prepare (GstCLMultiplier *multiplier, GstCLOp *op,
    GstBuffer *a, GError **error);

/* Waits for the device, so that a late failure comes before EOS. */
gboolean gst_cl_multiplier_drain (GstCLMultiplier *multiplier);
