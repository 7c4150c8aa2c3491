/* SPDX-License-Identifier: LGPL-2.1-or-later */
/**
 * SECTION:element-matrixenc
 * @title: matrixenc
 *
 * Writes each tensor as a NumPy .npy array, as rows of CSV or as a video frame.
 *
 * ## Example launch line
 * |[
 * gst-launch-1.0 filesrc location=a.npy ! matrixparse ! \
 *     matrixenc format=csv ! filesink location=a.csv
 * ]|
 */

#include "gst/matrix/gstmatrixcaps.h"
#include "gst/matrix/text/gstmatrixcsv.h"
#include "gst/matrix/files/gstmatrixnpy.h"
#include "gst/matrix/gstmatrixvideo.h"
#include "gst/elements/base/gstclelements.h"
#include "gst/elements/base/gstclmessages.h"

#define NPY_MEDIA_TYPE "application/x-npy"
#define CSV_MEDIA_TYPE "text/csv"

/* The most that Linux writes in one call. After a partial write, filesink 1.22
 * starts the buffer again, until the disk is full. */
#define MAX_WRITE_SIZE ((gsize) 0x7ffff000)

typedef enum
{
  FORMAT_NPY,
  FORMAT_CSV,
  FORMAT_VIDEO,
} Format;

enum
{
  PROP_FORMAT = 1,
};

static GstStaticPadTemplate sink_template = GST_STATIC_PAD_TEMPLATE ("sink",
    GST_PAD_SINK, GST_PAD_ALWAYS, GST_STATIC_CAPS (GST_MATRIX_CAPS_MAKE ("")));
static GstStaticPadTemplate src_template =
    GST_STATIC_PAD_TEMPLATE ("src", GST_PAD_SRC, GST_PAD_ALWAYS,
        GST_STATIC_CAPS (NPY_MEDIA_TYPE
            "; " CSV_MEDIA_TYPE
            "; " GST_VIDEO_CAPS_MAKE (GST_MATRIX_VIDEO_OUTPUT_FORMATS)));

#define GST_TYPE_MATRIX_ENC (gst_matrix_enc_get_type ())
G_DECLARE_FINAL_TYPE (GstMatrixEnc, gst_matrix_enc, GST, MATRIX_ENC, GstElement)

struct _GstMatrixEnc
{
  GstElement parent;

  GstPad *sinkpad;
  GstPad *srcpad;
  /* Accessed atomically. */
  gint format;

  /* These follow the current caps. */
  GstMatrixInfo info;
  Format negotiated_format;
  GstVideoInfo video;
};

G_DEFINE_FINAL_TYPE (GstMatrixEnc, gst_matrix_enc, GST_TYPE_ELEMENT)
GST_CL_ELEMENT_DEFINE (matrixenc, GST_TYPE_MATRIX_ENC)

static GstBuffer *
encode_npy (GstMatrixEnc *self, GstBuffer *input)
{
  g_autoptr (GBytes) header = gst_matrix_npy_write_header (&self->info);
  GstBuffer *output = gst_buffer_new_wrapped_bytes (header);

  gst_buffer_copy_into (output, input, GST_BUFFER_COPY_MEMORY, 0, -1);
  /* The input must not return to its pool while the output shares its
   * memory. */
  gst_buffer_add_parent_buffer_meta (output, input);
  return output;
}

static GstBuffer *
encode (GstMatrixEnc *self, GstBuffer *input, gconstpointer data)
{
  if (self->negotiated_format == FORMAT_NPY)
    return encode_npy (self, input);
  if (self->negotiated_format == FORMAT_VIDEO)
    return gst_matrix_to_frame (data, self->info.type, &self->video);

  g_autoptr (GBytes) text = gst_matrix_write_csv (&self->info, data);
  return gst_buffer_new_wrapped_bytes (text);
}

static GstFlowReturn
push_in_chunks (GstMatrixEnc *self, GstBuffer *whole)
{
  const gsize size = gst_buffer_get_size (whole);
  GstFlowReturn flow = GST_FLOW_OK;

  for (gsize at = 0; flow == GST_FLOW_OK && at < size; at += MAX_WRITE_SIZE) {
    GstBuffer *chunk = gst_buffer_copy_region (whole,
        GST_BUFFER_COPY_MEMORY | GST_BUFFER_COPY_TIMESTAMPS, at,
        MIN (size - at, MAX_WRITE_SIZE));

    gst_buffer_add_parent_buffer_meta (chunk, whole);
    if (at > 0)
      GST_BUFFER_FLAG_SET (chunk, GST_BUFFER_FLAG_DELTA_UNIT);
    flow = gst_pad_push (self->srcpad, chunk);
  }
  gst_buffer_unref (whole);
  return flow;
}

static GstFlowReturn
gst_matrix_enc_chain (GstPad *pad, GstObject *parent, GstBuffer *buffer)
{
  GstMatrixEnc *self = GST_MATRIX_ENC (parent);
  g_autoptr (GstBuffer) input = buffer;
  g_autoptr (GError) error = NULL;
  GstMapInfo map;

  if (!gst_pad_has_current_caps (pad))
    return GST_FLOW_NOT_NEGOTIATED;
  if (!gst_matrix_check_buffer (&self->info, input, &error)) {
    GST_CL_POST_ERROR (self, error);
    return GST_FLOW_ERROR;
  }

  /* The input is mapped even for .npy, so that no header is written for data
   * that cannot be read. */
  if (!gst_buffer_map (input, &map, GST_MAP_READ)) {
    GST_ELEMENT_ERROR (self, RESOURCE, READ, ("A matrix could not be mapped."),
        (NULL));
    return GST_FLOW_ERROR;
  }
  GstBuffer *output = encode (self, input, map.data);
  gst_buffer_unmap (input, &map);

  GST_BUFFER_PTS (output) = GST_BUFFER_PTS (input);
  GST_BUFFER_DTS (output) = GST_BUFFER_DTS (input);
  GST_BUFFER_DURATION (output) = GST_BUFFER_DURATION (input);
  if (self->negotiated_format != FORMAT_VIDEO &&
      gst_buffer_get_size (output) > MAX_WRITE_SIZE)
    return push_in_chunks (self, output);
  return gst_pad_push (self->srcpad, output);
}

static GstCaps *
encoded_caps (GstMatrixEnc *self, const GstCaps *input, GError **error)
{
  if (!gst_matrix_info_from_caps (&self->info, input, error))
    return NULL;
  if (self->negotiated_format != FORMAT_VIDEO)
    return gst_caps_new_empty_simple (self->negotiated_format == FORMAT_CSV
            ? CSV_MEDIA_TYPE
            : NPY_MEDIA_TYPE);
  if (!gst_matrix_info_to_video (&self->info, &self->video, error))
    return NULL;

  gst_structure_get_fraction (gst_caps_get_structure (input, 0), "framerate",
      &self->video.fps_n, &self->video.fps_d);
  return gst_video_info_to_caps (&self->video);
}

static gboolean
set_caps (GstMatrixEnc *self, GstCaps *caps, GError **error)
{
  self->negotiated_format = g_atomic_int_get (&self->format);

  g_autoptr (GstCaps) encoded = encoded_caps (self, caps, error);
  if (encoded == NULL)
    return FALSE;

  g_autoptr (GstCaps) wanted = gst_pad_peer_query_caps (self->srcpad, NULL);
  if (gst_caps_can_intersect (encoded, wanted))
    return gst_pad_set_caps (self->srcpad, encoded);

  g_autofree gchar *text = gst_caps_to_string (encoded);
  g_set_error (error, GST_MATRIX_ERROR, GST_MATRIX_ERROR_FORMAT,
      "Downstream does not take \"%s\". For video, set format=video and "
      "add a videoconvert.",
      text);
  return FALSE;
}

static gboolean
gst_matrix_enc_sink_event (GstPad *pad, GstObject *parent, GstEvent *event)
{
  g_autoptr (GError) error = NULL;
  GstCaps *caps;

  if (GST_EVENT_TYPE (event) != GST_EVENT_CAPS)
    return gst_pad_event_default (pad, parent, event);

  gst_event_parse_caps (event, &caps);
  const gboolean accepted = set_caps (GST_MATRIX_ENC (parent), caps, &error);
  if (error != NULL)
    GST_CL_POST_ERROR (parent, error);
  gst_event_unref (event);
  return accepted;
}

static GstStateChangeReturn
gst_matrix_enc_change_state (GstElement *element, GstStateChange transition)
{
  g_autoptr (GError) error = NULL;

  if (transition == GST_STATE_CHANGE_READY_TO_PAUSED &&
      !gst_matrix_check_peer (GST_MATRIX_ENC (element)->sinkpad, &error)) {
    GST_CL_POST_ERROR (element, error);
    return GST_STATE_CHANGE_FAILURE;
  }
  return GST_ELEMENT_CLASS (gst_matrix_enc_parent_class)
      ->change_state (element, transition);
}

static void
gst_matrix_enc_set_property (GObject *object, guint id, const GValue *value,
    GParamSpec *pspec)
{
  g_atomic_int_set (&GST_MATRIX_ENC (object)->format, g_value_get_enum (value));
}

static void
gst_matrix_enc_get_property (GObject *object, guint id, GValue *value,
    GParamSpec *pspec)
{
  g_value_set_enum (value, g_atomic_int_get (&GST_MATRIX_ENC (object)->format));
}

static void
gst_matrix_enc_class_init (GstMatrixEncClass *klass)
{
  static const GEnumValue formats[] = {
    { FORMAT_NPY, "NumPy arrays, one after the other", "npy" },
    { FORMAT_CSV, "Comma-separated rows that read back to the same bits",
        "csv" },
    { FORMAT_VIDEO, "Grey, RGB or RGBA frames, rounded and saturated",
        "video" },
    { 0 },
  };
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);

  object_class->set_property = gst_matrix_enc_set_property;
  object_class->get_property = gst_matrix_enc_get_property;
  g_object_class_install_property (object_class, PROP_FORMAT,
      g_param_spec_enum ("format", "Format",
          "Whether to write .npy, CSV or video frames",
          g_enum_register_static ("GstMatrixEncFormat", formats), FORMAT_NPY,
          G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS |
              GST_PARAM_MUTABLE_READY));

  gst_element_class_set_static_metadata (element_class, "Matrix encoder",
      "Codec/Encoder/Tensor", "Writes tensors as .npy, CSV or video",
      GST_CL_AUTHORS);
  gst_element_class_add_static_pad_template (element_class, &sink_template);
  gst_element_class_add_static_pad_template (element_class, &src_template);
  element_class->change_state = gst_matrix_enc_change_state;
}

static void
gst_matrix_enc_init (GstMatrixEnc *self)
{
  self->sinkpad = gst_pad_new_from_static_template (&sink_template, "sink");
  gst_pad_set_chain_function (self->sinkpad, gst_matrix_enc_chain);
  gst_pad_set_event_function (self->sinkpad, gst_matrix_enc_sink_event);
  GST_PAD_SET_ACCEPT_INTERSECT (self->sinkpad);
  GST_PAD_SET_ACCEPT_TEMPLATE (self->sinkpad);
  gst_element_add_pad (GST_ELEMENT (self), self->sinkpad);

  self->srcpad = gst_pad_new_from_static_template (&src_template, "src");
  gst_pad_use_fixed_caps (self->srcpad);
  gst_element_add_pad (GST_ELEMENT (self), self->srcpad);
}
