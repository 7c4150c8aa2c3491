/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the files of GstCLBaseTransform share with each other, by file. Side
 * inputs have a header of their own, gstclsidepads.h. */
#pragma once

#include "gst/elements/base/meta/gstclgeometry.h"
#include "gstclbasetransform.h"

GST_DEBUG_CATEGORY_EXTERN (gst_cl_element_debug);
#define GST_CAT_DEFAULT gst_cl_element_debug

#define CLASS_OF(self) GST_CL_BASE_TRANSFORM_CLASS (G_OBJECT_GET_CLASS (self))
#define PARENT_CLASS \
  ((GstBaseTransformClass *) g_type_class_peek (GST_TYPE_BASE_TRANSFORM))

typedef struct _GstCLSidePads GstCLSidePads;
typedef struct _GstCLInputQueue GstCLInputQueue;

struct _GstCLBaseTransformPrivate
{
  /* Atomic. */
  gint started;
  gint changed;
  gint has_failed;
  gint tune;
  /* The tune property has been set since the operation was made. */
  gint tune_is_new;

  /* Guarded by the object lock. */
  gchar *device;
  /* From the application or a neighbour. */
  GstCLContext *offered_context;
  guint tile_size;
  GstClockTime latency;
  GstStructure *plan;

  /* Counts the calls of commit_settings that changed something. */
  GMutex commit_lock;
  guint commit_count;

  /* Both are NULL unless the class has side inputs. */
  GstCLSidePads *side_pads;
  GstCLInputQueue *input_queue;

  /* The rest is for the streaming thread: upstream's, or with @is_queued that
   * of the input queue. The two never work at once. */
  gboolean is_queued;
  /* The clock time at which the current buffer or gap was queued. */
  GstClockTime arrival;
  GstCLErrorSink *error_sink;
  GstCLTileConstraints constraints;
  /* Of the buffer whose metas are being copied. */
  GstCLGeometry geometry;
  /* A command failed, so the operation's device buffers may be invalid. */
  gboolean op_is_invalid;
  /* The operation is older than the last property change, or than the last
   * commit_settings. */
  gboolean op_predates_change;
  gboolean op_predates_commit;

  /* The caps are new, and have not been tuned for. */
  gboolean awaits_tuning;
  guint n_tunings;
  /* The driver has refused to launch a measured plan. */
  gboolean avoids_measured_plans;

  /* Deferred caps or NULL, and the events that came after them. */
  GstCaps *held_caps;
  GQueue held_events;
  /* Why the last caps were refused, or NULL. */
  GError *caps_error;
  /* Upstream was told that it may pad rows, and downstream cannot read that. */
  gboolean must_remove_padding;
};

/* gstclbaseop.c: making the operation, and running it. */

void gst_cl_base_op_start (GstCLBaseTransform *self);
void gst_cl_base_op_stop (GstCLBaseTransform *self);
/* For FLUSH_STOP. If the device has failed, this starts afresh. */
void gst_cl_base_op_flush (GstCLBaseTransform *self);
/* Frees the operation and its formats. */
void gst_cl_base_op_clear (GstCLBaseTransform *self);
/* Calls new_op for the same formats. If that fails, the operation stays and a
 * warning is posted. */
void gst_cl_base_op_update (GstCLBaseTransform *self);
GstFlowReturn gst_cl_base_op_run (GstCLBaseTransform *self, GstBuffer *input,
    GstBuffer *output);

/* These three may be called from any thread. */
guint gst_cl_base_op_get_tile_size (GstCLBaseTransform *self);
gboolean gst_cl_base_op_new (GstCLBaseTransform *self,
    const GstCLOpRequest *request, GstCLOp **op, GError **error);
/* Some drivers promise more work-items than they then launch. If that is why
 * @op failed with @error, halves the limit in @constraints and returns TRUE. */
gboolean gst_cl_base_op_halve_groups (GstCLTileConstraints *constraints,
    const GstCLOp *op, const GError *error);

/* gstclbasetuning.c: plans that are chosen by measurement. */

gboolean gst_cl_base_tuning_is_on_by_default (void);
void gst_cl_base_tuning_start (GstCLBaseTransform *self);
/* As gst_cl_base_op_new(), but with the measured plan if there is one. With the
 * tune property, these first measure plans for new caps. The first is for the
 * streaming thread, and the second for any. */
gboolean gst_cl_base_tuning_new_stream_op (GstCLBaseTransform *self,
    GstCLOpRequest request, GstCLOp **op, GError **error);
gboolean gst_cl_base_tuning_new_query_op (GstCLBaseTransform *self,
    const GstCLOpRequest *request, GstCLOp **op, GError **error);

/* gstclcontextsharing.c: how elements come to share one context. */

gboolean gst_cl_context_sharing_open (GstCLBaseTransform *self, GError **error);
void gst_cl_context_sharing_close (GstCLBaseTransform *self);
void gst_cl_context_sharing_set_context (GstElement *element,
    GstContext *context);
/* Returns whether @query was for our context, and has been answered. */
gboolean gst_cl_context_sharing_handle_query (GstCLBaseTransform *self,
    GstQuery *query);

/* gstclplanreport.c: the plan property and query-plan. */

void gst_cl_plan_report_publish (GstCLBaseTransform *self);
GstStructure *gst_cl_plan_report_query (GstCLBaseTransform *self,
    GstCaps *caps);

/* gstclbasequeries.c: caps and ALLOCATION queries. */

void gst_cl_base_queries_class_init (GstBaseTransformClass *klass);

/* gstclnegotiation.c: when new caps and properties take effect. */

gboolean gst_cl_negotiation_set_caps (GstBaseTransform *base, GstCaps *input,
    GstCaps *output);
void gst_cl_negotiation_clear (GstCLBaseTransform *self);
/* Takes @event, and holds it back or passes it to GstBaseTransform. */
gboolean gst_cl_negotiation_handle_event (GstCLBaseTransform *self,
    GstEvent *event);
gboolean gst_cl_negotiation_has_caps (GstCLBaseTransform *self);
/* For a buffer. If there are no caps, an error has been posted. */
gboolean gst_cl_negotiation_check_has_caps (GstCLBaseTransform *self);
/* Before each buffer: applies held caps and changed properties. */
GstFlowReturn gst_cl_negotiation_update (GstCLBaseTransform *self);

/* gstclinputqueue.c: the thread on which the main input waits. */

GstCLInputQueue *gst_cl_input_queue_new (GstCLBaseTransform *element);
void gst_cl_input_queue_free (GstCLInputQueue *self);
/* Whether buffers go through the thread. */
gboolean gst_cl_input_queue_is_used (GstCLInputQueue *self);
/* Lets more buffers in until the one that is waiting is done, because its
 * partner may only come after them. */
void gst_cl_input_queue_let_run_ahead (GstCLInputQueue *self);
/* Whether upstream is waiting for the queue, or has sent its EOS. */
gboolean gst_cl_input_queue_has_stopped_upstream (GstCLInputQueue *self);
/* Whether the thread is waiting for upstream. */
gboolean gst_cl_input_queue_is_idle (GstCLInputQueue *self);

/* gstclbasetransform.c */

GstClockTime gst_cl_base_transform_get_latency (GstCLBaseTransform *self);
/* Removes from @items, which are buffers and events, those that a flush ends.
 */
void gst_cl_flush_items (GQueue *items);
