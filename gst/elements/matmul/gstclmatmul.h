/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The clmatmul element, for the three files that make it up. */
#pragma once

#include "gst/elements/base/gstclmatrixproperty.h"
#include "gstclmatmulcaps.h"

G_DECLARE_FINAL_TYPE (GstCLMatmul, gst_cl_matmul, GST, CL_MATMUL,
    GstCLBaseTransform)

struct _GstCLMatmul
{
  GstCLBaseTransform parent;

  /* The properties. @values has no matrices, and takes the object lock. */
  GstCLMatmulSettings values;
  GstCLMatrixProperty matrix;
  GstCLMatrixProperty bias;

  /* The rest is for the streaming thread. This is sink_b's B for the next A. */
  GstCLMatrixB *streamed_b;
  gboolean has_dropped;

  /* The last settings and B that worked together, and why they are not what the
   * properties say, or NULL. */
  GstCLMatmulSettings settings;
  GstCLMatrixB *b;
  GstCLMatmulProblem problem;
  GError *refusal;

  GstCLMatrixLoader loader;
  /* The operation does not have these yet. */
  gboolean b_is_new;
  gboolean bias_is_new;
};

/* gstclmatmulproperties.c */

void gst_cl_matmul_install_properties (GObjectClass *klass);
void gst_cl_matmul_init_properties (GstCLMatmul *self);
/* Reads the matrices if need be. @settings is to be cleared in any case. */
gboolean gst_cl_matmul_get_settings (GstCLMatmul *self,
    GstCLMatmulSettings *settings, GError **error);
void gst_cl_matmul_settings_clear (GstCLMatmulSettings *settings);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (GstCLMatmulSettings,
    gst_cl_matmul_settings_clear)

/* gstclmatmulstate.c, with the base class's functions of the same names. */

gboolean gst_cl_matmul_has_side_default (GstCLBaseTransform *base);
gboolean gst_cl_matmul_choose_settings (GstCLBaseTransform *base,
    GstCaps *a_caps, GError **error);
gboolean gst_cl_matmul_new_op (GstCLBaseTransform *base,
    const GstCLOpRequest *request, GstCLOp **op, GError **error);
gboolean gst_cl_matmul_prepare_op (GstCLBaseTransform *base, GstCLOp *op,
    GstBuffer *a, GError **error);
void gst_cl_matmul_stop (GstCLBaseTransform *base);
