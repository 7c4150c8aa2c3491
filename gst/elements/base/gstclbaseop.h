/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What all OpenCL elements have in common, whatever their base class: the
 * device, tile-size, plan and stats properties, query-plan, and the life of the
 * operation that they run. An element embeds a runner and forwards to it.
 *
 * Functions that return a gboolean and take no GError have posted the error.
 */
#pragma once

#include "gst/cl/jobs/gstclbands.h"
#include "gstclallocation.h"
#include "gstclmessages.h"
#include "gstclcontextsharing.h"

#define GST_CL_PARAM_LIVE \
  (G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS | GST_PARAM_MUTABLE_PLAYING)
#define GST_CL_PARAM_CONTROLLED (GST_CL_PARAM_LIVE | GST_PARAM_CONTROLLABLE)

/* An element's own properties start here. */
#define GST_CL_RUNNER_N_PROPERTIES 5

typedef struct
{
  GstCLPlanParams target;
  /* Fixed, and within the sink template. */
  const GstCaps *caps;
  /* The operation will run only on scratch data, and the caller may be any
   * thread. So it must share nothing with the stream. */
  gboolean is_query;
  /* The output must be CLMemory, or is already allocated. So even doing nothing
   * takes an operation. */
  gboolean must_run;
  /* The operation that this one replaces, or NULL. */
  GstCLOp *previous;
} GstCLOpRequest;

/* Makes the element's operation from its properties. Succeeding with @op left
 * NULL means passthrough. */
typedef gboolean (*GstCLOpFactory) (GstElement *element,
    const GstCLOpRequest *request, GstCLOp **op, GError **error);

typedef struct
{
  GstElement *element;
  GstCLOpFactory new_op;
  /* If set, readies @op for @input. That may be an operation that the element
   * has not seen yet. */
  gboolean (*prepare) (GstElement *element, GstCLOp *op, GstBuffer *input,
      GError **error);
  GstCLContextSharing sharing;
  GstCLStats *stats;
  /* Atomic. */
  gint started;
  gint changed;
  gint has_failed;

  /* Guarded by the object lock. */
  guint tile_size;
  GstStructure *plan;

  /* For the streaming thread. */
  GstCLErrorSink *error_sink;
  GstCLJobQueue *job_queue;
  GstCLBandBuffers bands;
  GstCaps *caps;
  GError *refused_caps;
  gboolean cl_memory_out;
  GstCLTileConstraints request;
  GstCLOp *op;
  /* Counts the operations. */
  guint op_serial;
  /* What it keeps on the device may be the work of a command that failed. */
  gboolean op_is_spoilt;
  GstCLOutputPool output;
} GstCLRunner;

typedef GstStructure *(
    *GstCLQueryPlanFunc) (GstElement *element, GstCaps *caps);

/* Installs the properties, and query-plan with @query_plan as its handler. */
void gst_cl_runner_class_init (GObjectClass *klass,
    GstCLQueryPlanFunc query_plan);

void gst_cl_runner_init (GstCLRunner *runner, GstElement *element,
    GstCLOpFactory new_op);
void gst_cl_runner_clear (GstCLRunner *runner);

void gst_cl_runner_set_property (GstCLRunner *runner, guint id,
    const GValue *value, GParamSpec *pspec);
void gst_cl_runner_get_property (GstCLRunner *runner, guint id, GValue *value,
    GParamSpec *pspec);
GstStructure *gst_cl_runner_query_plan (GstCLRunner *runner, GstCaps *caps);

/* Wraps the change_state of @parent_class, opening and closing the device. */
GstStateChangeReturn gst_cl_runner_change_state (GstCLRunner *runner,
    GstElementClass *parent_class, GstStateChange transition);

void gst_cl_runner_start (GstCLRunner *runner);
void gst_cl_runner_stop (GstCLRunner *runner);

/* Between the two, a bad property is refused with a warning. Before, it is kept
 * and fails the start. */
gboolean gst_cl_runner_is_started (GstCLRunner *runner);

/* For FLUSH_STOP. If the device has failed, starts afresh and returns TRUE. */
gboolean gst_cl_runner_flush (GstCLRunner *runner);

/* Any thread marks a property change, and the streaming thread takes it up
 * between two buffers. */
void gst_cl_runner_mark_changed (GstCLRunner *runner);
gboolean gst_cl_runner_take_changed (GstCLRunner *runner);

/* Applies the controllers for @buffer, which lies in @segment. */
void gst_cl_runner_sync_values (GstCLRunner *runner, const GstSegment *segment,
    GstBuffer *buffer);

/* Plans and compiles for new caps. */
gboolean gst_cl_runner_configure (GstCLRunner *runner, GstCaps *input,
    GstCaps *output);

/* The same, except that a failure leaves everything as it was. */
gboolean gst_cl_runner_try_configure (GstCLRunner *runner, GstCaps *input,
    GstCaps *output, GError **error);

/* Whether tile-size has changed since the last plan. */
gboolean gst_cl_runner_has_new_tile_size (GstCLRunner *runner);

/* Plans again for the same caps. If that fails, the operation stays as it was
 * and a warning is posted. */
void gst_cl_runner_update (GstCLRunner *runner);

gboolean gst_cl_runner_propose_allocation (GstCLRunner *runner,
    GstQuery *query);
gboolean gst_cl_runner_decide_allocation (GstCLRunner *runner, GstPad *pad,
    GstQuery *query);

GstFlowReturn gst_cl_runner_process (GstCLRunner *runner, GstBuffer *input,
    GstBuffer *output);

/* Waits for the device, so that a late failure comes before EOS. */
gboolean gst_cl_runner_drain (GstCLRunner *runner);

/* Posts @error, from any thread. One failure of the device brings more, in the
 * jobs behind it and in maps, so of those only the first is posted. */
void gst_cl_runner_fail (GstCLRunner *runner, const GError *error);
