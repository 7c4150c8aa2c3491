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

#include "gst/cl/memory/gstclstorage.h"
#include "gst/elements/base/gstclallocationmeta.h"
#include "gst/elements/base/gstclbuffercopy.h"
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
GST_CL_ELEMENT_DEFINE (clupload, gst_cl_upload_get_type ())
GST_CL_ELEMENT_DEFINE (cldownload, gst_cl_download_get_type ())

typedef gboolean (
    *Transfer) (GstCLJobQueue *job_queue, GstMemory *memory, GError **error);

static gboolean
is_ours (const GstCLBaseTransform *self, GstBuffer *buffer, guint index)
{
  return gst_cl_memory_get_context (gst_buffer_peek_memory (buffer, index)) ==
      self->context;
}

static gboolean
transfer_all (GstCLBaseTransform *self, Transfer transfer, GstBuffer *buffer,
    GError **error)
{
  for (guint i = 0; i < gst_buffer_n_memory (buffer); i++) {
    if (is_ours (self, buffer, i) &&
        !transfer (self->job_queue, gst_buffer_peek_memory (buffer, i), error))
      return FALSE;
  }
  return TRUE;
}

static gboolean
suits_downstream (const GstCLBaseTransform *self, GstBuffer *buffer)
{
  return gst_buffer_get_size (buffer) == 0 ||
      (!self->pool.is_special &&
          (self->pool.takes_padding ||
              gst_cl_buffer_has_plain_layout (buffer, &self->input)));
}

static GstFlowReturn
prepare_copy (GstCLBaseTransform *self, GstBuffer *input, GstBuffer **output)
{
  return gst_cl_base_transform_acquire_output (self, input,
      gst_cl_caps_are_audio (self->input.caps) ? gst_buffer_get_size (input)
                                               : 0,
      output);
}

/* Where the device has memory of its own, the copy over the bus is what counts.
 */
static gboolean
copy (GstCLBaseTransform *self, GstBuffer *input, GstBuffer *output,
    atomic_ullong *counter, GError **error)
{
  if (self->context->device.limits.unified_memory)
    *counter += gst_buffer_get_size (output);
  return gst_cl_buffer_copy_data (output, input, &self->input, error);
}

/* Takes @error. */
static GstFlowReturn
finish (GstCLBaseTransform *self, GError *error)
{
  if (error != NULL) {
    gst_cl_base_transform_post_error (self, error);
    g_error_free (error);
    return GST_FLOW_ERROR;
  }
  self->stats->buffers++;
  return GST_FLOW_OK;
}

static gboolean
transfer_transform_meta (GstBaseTransform *base, GstBuffer *output,
    GstMeta *meta, GstBuffer *input)
{
  return meta->info->api != GST_PARENT_BUFFER_META_API_TYPE &&
      !gst_cl_base_transform_move_meta (GST_CL_BASE_TRANSFORM (base), meta,
          input, output);
}

/* Rows that downstream cannot read would take a copy to mend. */
static gboolean
transfer_propose_allocation (GstBaseTransform *base, GstQuery *decide_query,
    GstQuery *query)
{
  GstCLBaseTransform *self = GST_CL_BASE_TRANSFORM (base);

  if (!gst_cl_propose_allocation (self->context, query))
    return FALSE;
  if (self->pool.takes_padding)
    return TRUE;

  gst_cl_allocation_meta_forbid_padding (query);
  if (!self->pool.understands_video_meta)
    gst_cl_allocation_meta_remove (query, GST_VIDEO_META_API_TYPE);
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
  klass->copies_data = TRUE;
}

static gboolean
check_alloc (const GstCLContext *context, gsize size, GError **error)
{
  return gst_cl_limits_check_alloc (&context->device.limits, size,
      "With clupload, which rules out bands, a buffer", error);
}

static gboolean
gst_cl_upload_new_op (GstCLBaseTransform *self, const GstCLOpRequest *request,
    GstCLOp **op, GError **error)
{
  return check_alloc (request->params.context, request->input.layout.size,
      error);
}

static GstFlowReturn
gst_cl_upload_prepare_output_buffer (GstBaseTransform *base, GstBuffer *input,
    GstBuffer **output)
{
  GstCLBaseTransform *self = GST_CL_BASE_TRANSFORM (base);
  gboolean is_there = TRUE;

  if (!suits_downstream (self, input))
    return prepare_copy (self, input, output);

  for (guint i = 0; i < gst_buffer_n_memory (input); i++)
    is_there &= is_ours (self, input, i);
  if (is_there || gst_buffer_get_size (input) == 0) {
    *output = input;
    return GST_FLOW_OK;
  }

  GstMemory *borrowed = gst_cl_memory_wrap_host_buffer (self->context, input);
  if (borrowed == NULL)
    return prepare_copy (self, input, output);
  *output = gst_buffer_copy (input);
  gst_buffer_replace_all_memory (*output, borrowed);
  return GST_FLOW_OK;
}

static GstFlowReturn
gst_cl_upload_transform (GstBaseTransform *base, GstBuffer *input,
    GstBuffer *output)
{
  GstCLBaseTransform *self = GST_CL_BASE_TRANSFORM (base);
  const gboolean has_data = output == input ||
      (is_ours (self, output, 0) &&
          gst_cl_memory_is_external (gst_buffer_peek_memory (output, 0)));
  GError *error = NULL;

  if (gst_cl_buffer_check_size (input, &self->input, &error) &&
      check_alloc (self->context, gst_buffer_get_size (output), &error) &&
      (has_data ||
          copy (self, input, output, &self->stats->bytes_uploaded, &error)))
    transfer_all (self, gst_cl_job_queue_upload, output, &error);
  return finish (self, error);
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

static GstFlowReturn
gst_cl_download_prepare_output_buffer (GstBaseTransform *base, GstBuffer *input,
    GstBuffer **output)
{
  GstCLBaseTransform *self = GST_CL_BASE_TRANSFORM (base);

  if (!suits_downstream (self, input))
    return prepare_copy (self, input, output);
  *output = input;
  return GST_FLOW_OK;
}

static GstFlowReturn
gst_cl_download_transform (GstBaseTransform *base, GstBuffer *input,
    GstBuffer *output)
{
  GstCLBaseTransform *self = GST_CL_BASE_TRANSFORM (base);
  GError *error = NULL;

  if (gst_cl_buffer_check_size (input, &self->input, &error) &&
      transfer_all (self, gst_cl_job_queue_download, input, &error) &&
      output != input)
    copy (self, input, output, &self->stats->bytes_downloaded, &error);
  return finish (self, error);
}

static void
gst_cl_download_class_init (GstCLDownloadClass *klass)
{
  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass),
      "OpenCL downloader", "Filter/Video/Tensor",
      "Copies buffers back from an OpenCL device", GST_CL_AUTHORS);
  transfer_class_init (klass, FALSE);
  klass->parent_class.prepare_output_buffer =
      gst_cl_download_prepare_output_buffer;
  klass->parent_class.transform = gst_cl_download_transform;
}

static void
gst_cl_download_init (GstCLDownload *self)
{
  gst_base_transform_set_gap_aware (GST_BASE_TRANSFORM (self), TRUE);
}
