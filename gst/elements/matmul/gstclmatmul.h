/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The clmatmul element, for the five files that make it up. */
#pragma once

#include "gst/elements/base/gstclmatrixproperty.h"
#include "gstclmatmulcaps.h"

G_DECLARE_FINAL_TYPE (GstCLMatmul, gst_cl_matmul, GST, CL_MATMUL,
    GstCLBaseTransform)

typedef struct _GstCLMatmulAudio GstCLMatmulAudio;

struct _GstCLMatmul
{
  GstCLBaseTransform parent;

  /* The properties. @values has no matrices. It and @ramp take the object lock.
   */
  GstCLMatmulSettings values;
  GstClockTime ramp;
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

  /* The operations and the output caps of the last shapes, the latest first.
   * The caps are void once @downstream_has_changed, which is atomic. */
  GQueue recent_ops;
  GQueue agreements;
  gint downstream_has_changed;

  GstCLMatrixLoader loader;
  /* The operation does not have it yet. */
  gboolean bias_is_new;
  GstCLMatmulAudio *audio;
};

/* gstclmatmulproperties.c */

void gst_cl_matmul_install_properties (GObjectClass *klass);
void gst_cl_matmul_init_properties (GstCLMatmul *self);
/* Reads the matrices if need be. @settings is to be cleared in any case. */
gboolean gst_cl_matmul_get_settings (GstCLMatmul *self,
    GstCLMatmulSettings *settings, GError **error);
GstClockTime gst_cl_matmul_get_ramp (GstCLMatmul *self);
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

/* gstclmatmulcache.c */

/* As gst_cl_matmul_problem_negotiate(), for the source pad. */
GstCaps *gst_cl_matmul_negotiate (GstCLMatmul *self,
    const GstCLMatmulProblem *problem, GstCaps *a_caps, GError **error);
/* Returns an operation for the current problem, other than the previous one. */
GstCLOp *gst_cl_matmul_get_op (GstCLMatmul *self, const GstCLOpRequest *request,
    GError **error);
void gst_cl_matmul_clear_cache (GstCLMatmul *self);

/* gstclmatmulaudio.c, in the order in which a buffer needs them. */

GstCLMatmulAudio *gst_cl_matmul_audio_new (void);
void gst_cl_matmul_audio_free (GstCLMatmulAudio *audio);
/* For each serialized event of A. */
void gst_cl_matmul_audio_follow_event (GstCLMatmulAudio *audio,
    GstEvent *event);
GstClockTime gst_cl_matmul_get_side_span (GstCLBaseTransform *base,
    GstBuffer *a, GstClockTime *start);
/* Returns a reference to the B of @sample if the last buffer ended with that,
 * or else NULL. */
GstCLMatrixB *gst_cl_matmul_audio_find_b (GstCLMatmulAudio *audio,
    const GstSample *sample);
/* @changes is NULL, or the GstCLSideChanges of the next buffer. */
void gst_cl_matmul_audio_set_changes (GstCLMatmulAudio *audio,
    const GArray *changes);
/* Once for each buffer, after its settings have been chosen. */
gboolean gst_cl_matmul_schedule_audio (GstCLMatmul *self, guint frames,
    GError **error);
/* NULL if the settings and B hold for the whole buffer. */
const GstCLSchedule *gst_cl_matmul_audio_get_schedule (
    const GstCLMatmulAudio *audio);
