/* SPDX-License-Identifier: LGPL-2.1-or-later */
/**
 * SECTION:element-clupload
 * @title: clupload
 *
 * Starts each buffer on its way to an OpenCL device, and passes it on as
 * CLMemory. The other OpenCL elements upload by themselves; this one places the
 * copy, as before a tee, or feeds an application's own kernels.
 *
 * ## Example launch line
 * |[
 * gst-launch-1.0 videotestsrc ! clupload ! tee name=t \
 *     t. ! queue ! cltranspose ! autovideosink \
 *     t. ! queue ! climagefilter ! autovideosink
 * ]|
 */

/**
 * SECTION:element-cldownload
 * @title: cldownload
 *
 * Starts each buffer on its way back from an OpenCL device, and passes it on
 * under plain caps. The other OpenCL elements download by themselves; this one
 * places the copy, or follows a source of `memory:CLMemory` caps.
 *
 * ## Example launch line
 * |[
 * gst-launch-1.0 videotestsrc ! cltranspose ! queue ! cldownload ! \
 *     autovideosink
 * ]|
 */

#include "gst/cl/memory/gstclzerocopy.h"
#include "gst/elements/base/gstclallocationmeta.h"
#include "gst/elements/base/gstclbuffercopy.h"
#include "gst/elements/base/gstclelements.h"
#include "gst/elements/base/gstclbasetransform.h"

#define PLAIN_CAPS \
  GST_VIDEO_CAPS_MAKE (GST_VIDEO_FORMATS_ALL) \
  "; " GST_MATRIX_CAPS_MAKE ("") "; audio/x-raw"

typedef GstCLBaseTransform GstCLUpload;
typedef GstCLBaseTransformClass GstCLUploadClass;
typedef GstCLBaseTransform GstCLDownload;
typedef GstCLBaseTransformClass GstCLDownloadClass;

GType gst_cl_upload_get_type (void);
GType gst_cl_download_get_type (void);

G_DEFINE_FINAL_TYPE (GstCLUpload, gst_cl_upload, GST_TYPE_CL_BASE_TRANSFORM)
G_DEFINE_FINAL_TYPE (GstCLDownload, gst_cl_download, GST_TYPE_CL_BASE_TRANSFORM)
GST_ELEMENT_REGISTER_DEFINE (clupload, "clupload", GST_RANK_NONE,
    gst_cl_upload_get_type ())
GST_ELEMENT_REGISTER_DEFINE (cldownload, "cldownload", GST_RANK_NONE,
    gst_cl_download_get_type ())

#define RUNNER_OF(self) (&GST_CL_BASE_TRANSFORM (self)->runner)

typedef gboolean (
    *Transfer) (GstCLJobQueue *job_queue, GstMemory *memory, GError **error);

static gboolean
is_ours (const GstCLRunner *runner, GstBuffer *buffer, guint index)
{
  return gst_cl_memory_get_context (gst_buffer_peek_memory (buffer, index)) ==
      runner->sharing.context;
}

static gboolean
transfer_all (GstCLRunner *runner, Transfer transfer, GstBuffer *buffer,
    GError **error)
{
  for (guint i = 0; i < gst_buffer_n_memory (buffer); i++) {
    if (is_ours (runner, buffer, i) &&
        !transfer (runner->job_queue, gst_buffer_peek_memory (buffer, i),
            error))
      return FALSE;
  }
  return TRUE;
}

static gboolean
suits_downstream (const GstCLRunner *runner, GstBuffer *buffer)
{
  return gst_buffer_get_size (buffer) == 0 ||
      (!runner->output.is_particular &&
          (runner->output.takes_padding ||
              gst_cl_buffer_has_plain_layout (buffer, runner->caps)));
}

static GstFlowReturn
prepare_copy (GstBaseTransform *base, GstBuffer *input, GstBuffer **output)
{
  GstCLRunner *runner = RUNNER_OF (base);
  const GstFlowReturn flow = gst_cl_caps_are_audio (runner->caps)
      ? gst_cl_output_pool_acquire_sized (&runner->output,
            gst_buffer_get_size (input), output)
      : gst_cl_output_pool_acquire (&runner->output, output);

  if (flow == GST_FLOW_OK)
    GST_BASE_TRANSFORM_GET_CLASS (base)->copy_metadata (base, input, *output);
  return flow;
}

/* Where the device has memory of its own, the link's copy is what counts. */
static gboolean
copy (GstCLRunner *runner, GstBuffer *input, GstBuffer *output,
    atomic_ullong *counter, GError **error)
{
  if (runner->sharing.context->device.limits.unified_memory)
    *counter += gst_buffer_get_size (output);
  return gst_cl_buffer_copy_data (output, input, runner->caps, error);
}

/* Takes @error. */
static GstFlowReturn
conclude (GstBaseTransform *base, GError *error)
{
  if (error != NULL) {
    gst_cl_runner_fail (RUNNER_OF (base), error);
    g_error_free (error);
    return GST_FLOW_ERROR;
  }
  RUNNER_OF (base)->stats->buffers++;
  return GST_FLOW_OK;
}

static gboolean
transfer_transform_meta (GstBaseTransform *base, GstBuffer *output,
    GstMeta *meta, GstBuffer *input)
{
  return meta->info->api != GST_PARENT_BUFFER_META_API_TYPE &&
      !gst_cl_base_transform_move_meta (GST_CL_BASE_TRANSFORM (base), NULL,
          meta, input, output);
}

/* Rows that downstream cannot read would take a copy to mend. */
static gboolean
transfer_propose_allocation (GstBaseTransform *base, GstQuery *decide_query,
    GstQuery *query)
{
  guint index;

  if (!gst_cl_runner_propose_allocation (RUNNER_OF (base), query))
    return FALSE;
  if (RUNNER_OF (base)->output.takes_padding)
    return TRUE;

  gst_cl_allocation_meta_forbid_padding (query);
  if (!RUNNER_OF (base)->output.understands_video_meta &&
      gst_query_find_allocation_meta (query, GST_VIDEO_META_API_TYPE, &index))
    gst_query_remove_nth_allocation_meta (query, index);
  return TRUE;
}

static void
transfer_class_init (GstCLBaseTransformClass *klass, gboolean gives_cl_memory)
{
  g_autoptr (GstCaps) plain = gst_caps_from_string (PLAIN_CAPS);
  g_autoptr (GstCaps) both = gst_cl_caps_in_both_memories (plain);

  gst_element_class_add_pad_template (GST_ELEMENT_CLASS (klass),
      gst_pad_template_new ("sink", GST_PAD_SINK, GST_PAD_ALWAYS, both));
  gst_element_class_add_pad_template (GST_ELEMENT_CLASS (klass),
      gst_pad_template_new ("src", GST_PAD_SRC, GST_PAD_ALWAYS,
          gives_cl_memory ? both : plain));

  klass->parent_class.propose_allocation = transfer_propose_allocation;
  klass->parent_class.transform_meta = transfer_transform_meta;
  klass->moves_data = TRUE;
}

static gboolean
check_alloc (const GstCLContext *context, gsize size, GError **error)
{
  return gst_cl_limits_check_alloc (&context->device.limits, size,
      "With clupload, which rules out bands, a buffer", error);
}

static gboolean
gst_cl_upload_new_op (GstElement *element, const GstCLOpRequest *request,
    GstCLOp **op, GError **error)
{
  GstCLLayout layout;

  return gst_cl_layout_from_caps (&layout, request->caps, error) &&
      check_alloc (request->target.context, layout.size, error);
}

static GstFlowReturn
gst_cl_upload_prepare_output_buffer (GstBaseTransform *base, GstBuffer *input,
    GstBuffer **output)
{
  GstCLRunner *runner = RUNNER_OF (base);
  gboolean is_there = TRUE;

  if (!suits_downstream (runner, input))
    return prepare_copy (base, input, output);

  for (guint i = 0; i < gst_buffer_n_memory (input); i++)
    is_there &= is_ours (runner, input, i);
  if (is_there || gst_buffer_get_size (input) == 0) {
    *output = input;
    return GST_FLOW_OK;
  }

  GstMemory *borrowed =
      gst_cl_memory_wrap_host_buffer (runner->sharing.context, input);
  if (borrowed == NULL)
    return prepare_copy (base, input, output);
  *output = gst_buffer_copy (input);
  gst_buffer_replace_all_memory (*output, borrowed);
  return GST_FLOW_OK;
}

static GstFlowReturn
gst_cl_upload_transform (GstBaseTransform *base, GstBuffer *input,
    GstBuffer *output)
{
  GstCLRunner *runner = RUNNER_OF (base);
  const gboolean has_data = output == input ||
      (is_ours (runner, output, 0) &&
          gst_cl_memory_is_external (gst_buffer_peek_memory (output, 0)));
  GError *error = NULL;

  if (gst_cl_buffer_check_size (input, runner->caps, &error) &&
      check_alloc (runner->sharing.context, gst_buffer_get_size (output),
          &error) &&
      (has_data ||
          copy (runner, input, output, &runner->stats->bytes_uploaded, &error)))
    transfer_all (runner, gst_cl_job_queue_upload, output, &error);
  return conclude (base, error);
}

static void
gst_cl_upload_class_init (GstCLUploadClass *klass)
{
  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass),
      "OpenCL uploader", "Filter/Video/Tensor",
      "Copies buffers to an OpenCL device", GST_CL_AUTHORS);
  transfer_class_init (klass, TRUE);
  klass->new_op = gst_cl_upload_new_op;
  klass->parent_class.prepare_output_buffer =
      gst_cl_upload_prepare_output_buffer;
  klass->parent_class.transform = gst_cl_upload_transform;
}

static void
gst_cl_upload_init (GstCLUpload *self)
{
  gst_base_transform_set_gap_aware (GST_BASE_TRANSFORM (self), TRUE);
}

static gboolean
gst_cl_download_new_op (GstElement *element, const GstCLOpRequest *request,
    GstCLOp **op, GError **error)
{
  GstCLLayout layout;

  return gst_cl_layout_from_caps (&layout, request->caps, error);
}

static GstFlowReturn
gst_cl_download_prepare_output_buffer (GstBaseTransform *base, GstBuffer *input,
    GstBuffer **output)
{
  if (!suits_downstream (RUNNER_OF (base), input))
    return prepare_copy (base, input, output);
  *output = input;
  return GST_FLOW_OK;
}

static GstFlowReturn
gst_cl_download_transform (GstBaseTransform *base, GstBuffer *input,
    GstBuffer *output)
{
  GstCLRunner *runner = RUNNER_OF (base);
  GError *error = NULL;

  if (gst_cl_buffer_check_size (input, runner->caps, &error) &&
      transfer_all (runner, gst_cl_job_queue_download, input, &error) &&
      output != input)
    copy (runner, input, output, &runner->stats->bytes_downloaded, &error);
  return conclude (base, error);
}

static void
gst_cl_download_class_init (GstCLDownloadClass *klass)
{
  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass),
      "OpenCL downloader", "Filter/Video/Tensor",
      "Copies buffers back from an OpenCL device", GST_CL_AUTHORS);
  transfer_class_init (klass, FALSE);
  klass->new_op = gst_cl_download_new_op;
  klass->parent_class.prepare_output_buffer =
      gst_cl_download_prepare_output_buffer;
  klass->parent_class.transform = gst_cl_download_transform;
}

static void
gst_cl_download_init (GstCLDownload *self)
{
  gst_base_transform_set_gap_aware (GST_BASE_TRANSFORM (self), TRUE);
}
