/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The base class of all OpenCL elements.
 *
 * A subclass makes a GstCLOp from its caps and properties. The base class does
 * the rest: the device, tile-size, tune, plan and stats properties, query-plan,
 * negotiation, memory, passthrough, metas, changes while playing, and recovery
 * from device errors. The output may differ from the input in size, format and
 * media type.
 *
 * A subclass may also have side inputs: request pads beside the main "sink".
 * Each buffer of the main input is then paired with one from each side input.
 */
#pragma once

#include <gst/base/gstbasetransform.h>

#include "gst/cl/jobs/gstclbands.h"
#include "gst/elements/base/meta/gstclpermutation.h"
#include "gstclallocation.h"
#include "gstclelements.h"
#include "gstclmessages.h"

#define GST_CL_PARAM_LIVE \
  (G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS | GST_PARAM_MUTABLE_PLAYING)
#define GST_CL_PARAM_CONTROLLED (GST_CL_PARAM_LIVE | GST_PARAM_CONTROLLABLE)

/* A subclass with side inputs numbers its properties from here, and chains up
 * for lower ids. */
#define GST_CL_FIRST_SUBCLASS_PROPERTY 8

#define GST_TYPE_CL_BASE_TRANSFORM (gst_cl_base_transform_get_type ())
#define GST_CL_BASE_TRANSFORM(object) \
  (G_TYPE_CHECK_INSTANCE_CAST (object, GST_TYPE_CL_BASE_TRANSFORM, \
      GstCLBaseTransform))
#define GST_CL_BASE_TRANSFORM_CLASS(klass) \
  (G_TYPE_CHECK_CLASS_CAST (klass, GST_TYPE_CL_BASE_TRANSFORM, \
      GstCLBaseTransformClass))

typedef struct
{
  GstCLPlanParams params;
  GstCLFormat input;
  /* For a query, this is from predict_caps, or else the first format that
   * map_caps allows. */
  GstCLFormat output;
  /* For query-plan and tuning. The operation will only run on scratch data, and
   * the caller may be any thread, so it must share nothing with the stream. */
  gboolean is_query;
  /* Passthrough is ruled out, because the output must be CLMemory or has
   * already been allocated. */
  gboolean must_run;
  /* The operation that is being replaced, or NULL. With @can_keep_previous it
   * was made for the same formats and tile, and may be returned again. */
  GstCLOp *previous;
  gboolean can_keep_previous;
} GstCLOpRequest;

/* A buffer of a side input that starts within a buffer of the main input. */
typedef struct
{
  GstSample *sample;
  /* From the main buffer's start. */
  GstClockTime offset;
} GstCLSideChange;

/* What one side input has for a buffer of the main input. */
typedef struct
{
  GstPad *pad;
  /* NULL if nothing has come in time or, with @has_ended, at all. */
  GstSample *sample;
  gboolean has_ended;
  /* NULL, or with get_side_span the GstCLSideChanges that follow @sample. The
   * last is the next buffer's @sample, unless a newer one has started. */
  GArray *changes;
} GstCLSideInput;

typedef struct _GstCLBaseTransformPrivate GstCLBaseTransformPrivate;

typedef struct
{
  GstBaseTransform parent;

  /* From READY on. Off the streaming thread, use _get_context(). */
  GstCLContext *context;
  GstCLStats *stats;

  /* The rest is for the streaming thread. The formats are those of @op, which
   * is NULL before negotiation and in passthrough. */
  GstCLFormat input;
  GstCLFormat output;
  GstCLOp *op;
  GstCLJobQueue *job_queue;
  GstCLOutputPool pool;
  /* A subclass that rotates or flips sets this, so that metas follow. */
  GstCLPermutation permutation;
  /* One that crops or adds borders sets the part of the input that is shown,
   * and where in the output. Both are empty for whole frames. */
  GstVideoRectangle source;
  GstVideoRectangle target;
  /* The colorimetry changes, even if the format does not. */
  gboolean changes_colors;

  GstCLBaseTransformPrivate *priv;
} GstCLBaseTransform;

typedef struct
{
  GstBaseTransformClass parent_class;

  /* Makes the operation. It is called for new caps, after a property change,
   * for query-plan and after a refused launch. Succeeding with @op left NULL
   * means passthrough. All members are optional. */
  gboolean (*new_op) (GstCLBaseTransform *self, const GstCLOpRequest *request,
      GstCLOp **op, GError **error);
  /* On the way to PAUSED, where start fails for properties that cannot work,
   * and back. stop also follows a start that failed. */
  gboolean (*start) (GstCLBaseTransform *self, GError **error);
  void (*stop) (GstCLBaseTransform *self);
  /* Called before @op runs on @input. */
  gboolean (*prepare_op) (GstCLBaseTransform *self, GstCLOp *op,
      GstBuffer *input, GError **error);
  /* Returns what @caps on the pad of @direction can be on the other pad. Caps
   * features are dealt with by the caller. By default, caps stay as they are.
   */
  GstCaps *(*map_caps) (GstCLBaseTransform *self, GstPadDirection direction,
      const GstCaps *caps);
  /* For query-plan, on any thread, if downstream has a say in the work. Returns
   * the fixed caps that @input would get. @allowed is not empty. */
  GstCaps *(*predict_caps) (GstCLBaseTransform *self, const GstCaps *input,
      const GstCaps *allowed);

  /* For elements whose output caps depend on their properties. Before new input
   * @caps and after a change, choose_settings picks the settings to use, and
   * fails if none suit. commit_settings then makes map_caps follow them, and
   * returns whether the output must be negotiated again. */
  gboolean (*choose_settings) (GstCLBaseTransform *self, GstCaps *caps,
      GError **error);
  gboolean (*commit_settings) (GstCLBaseTransform *self);
  /* choose_settings finds output caps that downstream takes, and calls
   * _replace_op() with them. They need not be negotiated a second time. */
  gboolean settles_caps;
  /* Whether the output caps depend on something that is still to come, such as
   * a tag or a side input. New caps, and the events behind them, are then held
   * until the next buffer. */
  gboolean (*defers_caps) (GstCLBaseTransform *self);

  /* For elements with side inputs. check_side_input sees the @caps of a side
   * pad with a NULL @buffer, and then each buffer, on that pad's thread. */
  gboolean (*check_side_input) (GstCLBaseTransform *self, GstCaps *caps,
      GstBuffer *buffer, GError **error);
  /* Answers a side pad's CAPS query, on any thread. By default, that is the
   * template. The pad accepts all of its template in any case. */
  GstCaps *(*get_side_caps) (GstCLBaseTransform *self);
  /* How long @input lasts, if its partner can change in between. It is called
   * once for each buffer. @start is its timestamp, and may be corrected for
   * jitter; partners and controllers then go by that. */
  GstClockTime (*get_side_span) (GstCLBaseTransform *self, GstBuffer *input,
      GstClockTime *start);
  /* Whether the element can work before a side input's first buffer. */
  gboolean (*has_side_default) (GstCLBaseTransform *self);
  /* Gives the partners of the next buffer or gap, in the order of the pads'
   * numbers. Returning FALSE drops that buffer. */
  gboolean (*set_side_inputs) (GstCLBaseTransform *self,
      const GstCLSideInput *inputs, guint n_inputs);
  /* The main input goes through a thread of the element's even while there is
   * no side pad. It then drops no buffers for QoS. */
  gboolean always_has_thread;

  /* The operation reads from any offset at full speed, so upstream may attach a
   * GstVideoCropMeta instead of copying. */
  gboolean takes_crop_meta;
  /* The element has no operation, yet is not passthrough. It overrides
   * prepare_output_buffer and transform. */
  gboolean copies_data;
} GstCLBaseTransformClass;

GType gst_cl_base_transform_get_type (void);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstCLBaseTransform, gst_object_unref)

void gst_cl_base_transform_class_add_pads (GstCLBaseTransformClass *klass,
    const gchar *sink_caps, const gchar *src_caps);
/* Adds the template of one side input, or of any number if @name ends in %u,
 * and the latency property. Call it once, after setting set_side_inputs and the
 * class's property functions. */
void gst_cl_base_transform_class_add_side_pad (GstCLBaseTransformClass *klass,
    const gchar *name, const gchar *caps);

/* Returns references to the side pads, in the order of their numbers. */
GPtrArray *gst_cl_base_transform_get_side_pads (GstCLBaseTransform *self);

/* Returns a reference to the context, or NULL before READY. */
GstCLContext *gst_cl_base_transform_get_context (GstCLBaseTransform *self);

/* From PAUSED up. A bad property value is then refused with a warning, where
 * before it is stored and makes the start fail. */
gboolean gst_cl_base_transform_is_started (GstCLBaseTransform *self);

/* Call this from any thread when a property has changed. The streaming thread
 * then makes a new operation before the next buffer. */
void gst_cl_base_transform_mark_changed (GstCLBaseTransform *self);

/* Posts @error, from any thread. One device failure causes more, in later jobs
 * and in maps, so of those only the first is posted. */
void gst_cl_base_transform_post_error (GstCLBaseTransform *self,
    const GError *error);

/* Replaces the operation with one for these caps. A failure changes nothing, so
 * choose_settings can use this to try settings out. */
gboolean gst_cl_base_transform_replace_op (GstCLBaseTransform *self,
    GstCaps *input, GstCaps *output, GError **error);

/* Whether caps are being held because of defers_caps. */
gboolean gst_cl_base_transform_holds_caps (GstCLBaseTransform *self);

/* Returns a buffer from the output pool, with the timestamps, flags and metas
 * of @input. @size is for audio, and 0 where the caps give it. */
GstFlowReturn gst_cl_base_transform_acquire_output (GstCLBaseTransform *self,
    GstBuffer *input, gsize size, GstBuffer **output);

/* For an override of transform_meta. If @meta points into the picture and has
 * to follow it, moves it to @output and returns TRUE. */
gboolean gst_cl_base_transform_move_meta (GstCLBaseTransform *self,
    GstMeta *meta, GstBuffer *input, GstBuffer *output);
