/* SPDX-License-Identifier: LGPL-2.1-or-later */
/**
 * SECTION:element-clmatmul
 * @title: clmatmul
 *
 * Computes alpha A B + bias on an OpenCL device. A is each matrix, audio buffer
 * or RGB frame of a stream, and B a property or a second stream. The output has
 * the segment, timestamps, flags and metas of A, and ends when A ends.
 *
 * ## Example launch lines
 * |[
 * gst-launch-1.0 clmatmul name=m ! matrixenc ! filesink location=c.npy \
 *     filesrc location=a.npy ! matrixparse ! m.sink \
 *     filesrc location=b.npy ! matrixparse ! m.sink_b
 * ]|
 * |[
 * gst-launch-1.0 videotestsrc ! \
 *     clmatmul matrix=".393,.769,.189;.349,.686,.168;.272,.534,.131" ! \
 *     videoconvert ! autovideosink
 * ]|
 */

#include "gstclmatmul.h"

#define gst_cl_matmul_parent_class parent_class
G_DEFINE_FINAL_TYPE (GstCLMatmul, gst_cl_matmul, GST_TYPE_CL_BASE_TRANSFORM)
GST_CL_ELEMENT_DEFINE (clmatmul, gst_cl_matmul_get_type ())

/* Returns a reference, or NULL. */
static GstPad *
get_b_pad (gpointer element)
{
  return gst_element_get_static_pad (element, "sink_b");
}

/* A link that the sink pad refuses goes to sink_b without a word, and then no A
 * would ever come. With a B of its own, the element was not meant to get one
 * there. */
static gboolean
check_link_is_meant (GstCLBaseTransform *base, const GstMatrixInfo *info,
    GError **error)
{
  const GstMatrixTypeInfo *type = gst_matrix_type_get_info (info->type);
  g_autofree gchar *text = NULL;
  g_autofree gchar *location = NULL;

  if (type->kind == 'f' ||
      gst_pad_is_linked (GST_BASE_TRANSFORM_SINK_PAD (base)))
    return TRUE;
  g_object_get (base, "matrix", &text, "matrix-location", &location, NULL);
  if (text == NULL && location == NULL)
    return TRUE;

  g_set_error (error, GST_CL_ERROR, GST_CL_ERROR_DATA,
      "Tensors of %s are linked to sink_b, and nothing to sink, which takes "
      "only floating point. If they are A, convert them with matrixparse "
      "type=float32.",
      type->name);
  return FALSE;
}

static gboolean
gst_cl_matmul_check_side_input (GstCLBaseTransform *base, GstCaps *caps,
    GstBuffer *buffer, GError **error)
{
  GstMatrixInfo info;

  if (!gst_matrix_info_from_caps (&info, caps, error))
    return FALSE;
  return buffer != NULL ? gst_matrix_check_buffer (&info, buffer, error)
                        : check_link_is_meant (base, &info, error);
}

static gboolean
gst_cl_matmul_set_side_inputs (GstCLBaseTransform *base,
    const GstCLSideInput *inputs, guint n_inputs)
{
  GstCLMatmul *self = GST_CL_MATMUL (base);
  GstSample *sample = n_inputs > 0 ? inputs->sample : NULL;

  if (sample != (self->streamed_b != NULL ? self->streamed_b->sample : NULL)) {
    g_clear_pointer (&self->streamed_b, gst_cl_matrix_b_unref);
    self->streamed_b = gst_cl_matmul_audio_find_b (self->audio, sample);
    if (sample != NULL && self->streamed_b == NULL)
      self->streamed_b = gst_cl_matrix_b_new_from_sample (sample);
    gst_cl_base_transform_mark_changed (base);
  }
  gst_cl_matmul_audio_set_changes (self->audio,
      n_inputs > 0 ? inputs->changes : NULL);
  if (sample != NULL || n_inputs == 0 || inputs->has_ended ||
      gst_cl_matmul_has_side_default (base))
    return TRUE;

  if (!self->has_dropped)
    GST_ELEMENT_WARNING (self, STREAM, FAILED,
        ("No B has come to sink_b in time, so the input is dropped until one "
         "does. Set matrix to have one from the start."),
        (NULL));
  self->has_dropped = TRUE;
  return FALSE;
}

/* A streamed B may be about to change its shape too. Any other is known. */
static gboolean
gst_cl_matmul_defers_caps (GstCLBaseTransform *base)
{
  g_autoptr (GstPad) b_pad = get_b_pad (base);

  return b_pad != NULL || GST_CL_MATMUL (base)->streamed_b != NULL ||
      !gst_cl_matmul_has_side_default (base);
}

/* The settings are in force already, and map_caps does not depend on them. */
static gboolean
gst_cl_matmul_commit_settings (GstCLBaseTransform *base)
{
  g_autoptr (GstCaps) current =
      gst_pad_get_current_caps (GST_BASE_TRANSFORM_SRC_PAD (base));

  return current == NULL || !gst_caps_is_equal (current, base->output.caps);
}

static GstCaps *
gst_cl_matmul_map_caps (GstCLBaseTransform *base, GstPadDirection direction,
    const GstCaps *caps)
{
  return gst_cl_matmul_caps_with_any_b (caps, (GstCLMatmulNeeds){ 0 }, NULL);
}

static GstCaps *
gst_cl_matmul_fixate_caps (GstBaseTransform *base, GstPadDirection direction,
    GstCaps *a_caps, GstCaps *other)
{
  GstCLMatmul *self = GST_CL_MATMUL (base);
  GstCaps *caps = gst_cl_matmul_negotiate (self, &self->problem, a_caps, NULL);

  gst_caps_unref (other);
  return caps != NULL ? caps : gst_caps_new_empty ();
}

static GstFlowReturn
gst_cl_matmul_prepare_output_buffer (GstBaseTransform *base, GstBuffer *a,
    GstBuffer **product)
{
  GstCLBaseTransform *element = GST_CL_BASE_TRANSFORM (base);
  const GstCLMatmulProblem *problem = &GST_CL_MATMUL (base)->problem;
  const GstCLPlaneLayout *frame = &problem->params.input.planes[0];
  const gsize size = gst_buffer_get_size (a);

  if (problem->media != GST_CL_MEDIA_AUDIO)
    return gst_cl_base_transform_acquire_output (element, a, 0, product);

  const gsize frames = size / frame->stride;
  if (size % frame->stride != 0 || frames > G_MAXINT) {
    GST_ELEMENT_ERROR (base, STREAM, FORMAT,
        ("A buffer has %" G_GSIZE_FORMAT " bytes, but its caps call for up to "
         "2^31 whole frames of %" G_GSIZE_FORMAT ". Correct the caps, or put "
         "rawaudioparse before clmatmul.",
            size, frame->stride),
        (NULL));
    return GST_FLOW_ERROR;
  }
  if (frames > 0)
    return gst_cl_base_transform_acquire_output (element, a,
        frames * problem->params.n * frame->element_size, product);

  *product = gst_buffer_new ();
  GST_BASE_TRANSFORM_GET_CLASS (base)->copy_metadata (base, a, *product);
  return GST_FLOW_OK;
}

static GstFlowReturn
gst_cl_matmul_transform (GstBaseTransform *base, GstBuffer *a,
    GstBuffer *product)
{
  GstCLMatmul *self = GST_CL_MATMUL (base);
  const gsize frame_size = self->problem.params.input.planes[0].stride;
  g_autoptr (GError) error = NULL;

  if (self->problem.media == GST_CL_MEDIA_AUDIO &&
      !gst_cl_matmul_schedule_audio (self, gst_buffer_get_size (a) / frame_size,
          &error)) {
    gst_cl_base_transform_post_error (&self->parent, error);
    return GST_FLOW_ERROR;
  }
  /* With a bias, which may be fading out, silence is not silent any more. */
  if (self->settings.bias != NULL ||
      gst_cl_matmul_audio_get_schedule (self->audio) != NULL)
    GST_BUFFER_FLAG_UNSET (product, GST_BUFFER_FLAG_GAP);
  if (gst_buffer_n_memory (product) == 0)
    return GST_FLOW_OK;
  return GST_BASE_TRANSFORM_CLASS (parent_class)->transform (base, a, product);
}

static gboolean
gst_cl_matmul_transform_meta (GstBaseTransform *base, GstBuffer *product,
    GstMeta *meta, GstBuffer *a)
{
  const GstCLMatmulProblem *problem = &GST_CL_MATMUL (base)->problem;

  if (gst_cl_base_transform_move_meta (GST_CL_BASE_TRANSFORM (base), meta, a,
          product))
    return FALSE;
  if (gst_meta_api_type_has_tag (meta->info->api,
          g_quark_from_static_string (GST_META_TAG_AUDIO_CHANNELS_STR)))
    return problem->params.n == problem->params.input.width;
  return meta->info->api != GST_PARENT_BUFFER_META_API_TYPE;
}

/* Takes a SEGMENT @event. One in bytes would mean nothing for the product. */
static GstEvent *
segment_in_time (GstEvent *event)
{
  GstSegment segment;

  gst_event_copy_segment (event, &segment);
  if (segment.format == GST_FORMAT_TIME)
    return event;

  gst_segment_init (&segment, GST_FORMAT_TIME);
  GstEvent *in_time = gst_event_new_segment (&segment);
  gst_event_set_seqnum (in_time, gst_event_get_seqnum (event));
  gst_event_unref (event);
  return in_time;
}

static gboolean
check_end (GstCLMatmul *self)
{
  GstCLJobQueue *loads = self->loader.job_queue;
  g_autoptr (GError) error = NULL;

  if (loads != NULL && !gst_cl_job_queue_drain (loads, &error)) {
    gst_cl_base_transform_post_error (&self->parent, error);
    return FALSE;
  }
  if (self->has_dropped && self->parent.op == NULL) {
    GST_ELEMENT_ERROR (self, STREAM, FAILED,
        ("The input has ended, and no matrix B arrived on sink_b. Check its "
         "source, or set matrix."),
        (NULL));
    return FALSE;
  }
  return TRUE;
}

static gboolean
gst_cl_matmul_sink_event (GstBaseTransform *base, GstEvent *event)
{
  GstCLMatmul *self = GST_CL_MATMUL (base);

  if (GST_EVENT_TYPE (event) == GST_EVENT_SEGMENT)
    event = segment_in_time (event);
  if (GST_EVENT_IS_SERIALIZED (event))
    gst_cl_matmul_audio_follow_event (self->audio, event);
  /* After a device failure, its jobs would fail all later ones. */
  if (GST_EVENT_TYPE (event) == GST_EVENT_FLUSH_STOP)
    gst_cl_matrix_loader_clear (&self->loader);
  if (GST_EVENT_TYPE (event) == GST_EVENT_EOS && !check_end (self)) {
    gst_event_unref (event);
    return FALSE;
  }
  return GST_BASE_TRANSFORM_CLASS (parent_class)->sink_event (base, event);
}

static gboolean
gst_cl_matmul_src_event (GstBaseTransform *base, GstEvent *event)
{
  GstFormat format = GST_FORMAT_TIME;

  if (GST_EVENT_TYPE (event) == GST_EVENT_RECONFIGURE)
    g_atomic_int_set (&GST_CL_MATMUL (base)->downstream_has_changed, TRUE);
  if (GST_EVENT_TYPE (event) == GST_EVENT_SEEK)
    gst_event_parse_seek (event, NULL, &format, NULL, NULL, NULL, NULL, NULL);
  if (format == GST_FORMAT_TIME)
    return GST_BASE_TRANSFORM_CLASS (parent_class)->src_event (base, event);
  gst_event_unref (event);
  return FALSE;
}

static GstCLMatmulNeeds
get_needs (GstCLMatmul *self)
{
  g_autoptr (GstCLContext) context =
      gst_cl_base_transform_get_context (&self->parent);
  g_autoptr (GstPad) b_pad = get_b_pad (self);
  g_auto (GstCLMatmulSettings) settings = { 0 };
  GstCLMatmulNeeds needs = { .lacks_float64 = context != NULL &&
        !context->device.limits.fp64 };

  /* Before the start, a file may not be there yet. */
  if (b_pad == NULL && gst_cl_base_transform_is_started (&self->parent) &&
      gst_cl_matmul_get_settings (self, &settings, NULL) &&
      settings.matrix != NULL)
    needs.channels = settings.matrix->info.dimensions[settings.transpose_b];
  return needs;
}

/* GstBaseTransform would put downstream's own caps first, as for passthrough,
 * where upstream should prefer the channels that B takes. */
static gboolean
gst_cl_matmul_query (GstBaseTransform *base, GstPadDirection direction,
    GstQuery *query)
{
  if (GST_QUERY_TYPE (query) != GST_QUERY_CAPS)
    return GST_BASE_TRANSFORM_CLASS (parent_class)
        ->query (base, direction, query);

  const gboolean is_sink = direction == GST_PAD_SINK;
  g_autoptr (GstCaps) other =
      gst_pad_peer_query_caps (is_sink ? base->srcpad : base->sinkpad, NULL);
  GstCaps *filter;

  gst_query_parse_caps (query, &filter);
  g_autoptr (GstCaps) result = gst_cl_matmul_caps_with_any_b (other,
      is_sink ? get_needs (GST_CL_MATMUL (base)) : (GstCLMatmulNeeds){ 0 },
      filter);
  gst_query_set_caps_result (query, result);
  return TRUE;
}

static gboolean
gst_cl_matmul_start (GstCLBaseTransform *base, GError **error)
{
  GstCLMatmul *self = GST_CL_MATMUL (base);

  return gst_cl_matmul_get_settings (self, &self->settings, error);
}

static void
gst_cl_matmul_finalize (GObject *object)
{
  gst_cl_matrix_property_clear (&GST_CL_MATMUL (object)->matrix);
  gst_cl_matrix_property_clear (&GST_CL_MATMUL (object)->bias);
  gst_cl_matmul_audio_free (GST_CL_MATMUL (object)->audio);
  G_OBJECT_CLASS (parent_class)->finalize (object);
}

static void
gst_cl_matmul_class_init (GstCLMatmulClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GstBaseTransformClass *base_class = GST_BASE_TRANSFORM_CLASS (klass);
  GstCLBaseTransformClass *transform_class =
      GST_CL_BASE_TRANSFORM_CLASS (klass);

  object_class->finalize = gst_cl_matmul_finalize;
  gst_cl_matmul_install_properties (object_class);

  /* With "Audio" in the class, GES would apply every matrix to the sound. */
  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass),
      "OpenCL matrix product", "Filter/Effect/Video/Tensor",
      "Multiplies matrices, audio channels or colors by a matrix",
      GST_CL_AUTHORS);
  gst_cl_base_transform_class_add_pads (transform_class, GST_CL_MATMUL_CAPS,
      GST_CL_MATMUL_CAPS);

  base_class->query = gst_cl_matmul_query;
  base_class->fixate_caps = gst_cl_matmul_fixate_caps;
  base_class->sink_event = gst_cl_matmul_sink_event;
  base_class->src_event = gst_cl_matmul_src_event;
  base_class->prepare_output_buffer = gst_cl_matmul_prepare_output_buffer;
  base_class->transform_meta = gst_cl_matmul_transform_meta;
  base_class->transform = gst_cl_matmul_transform;

  transform_class->start = gst_cl_matmul_start;
  transform_class->stop = gst_cl_matmul_stop;
  transform_class->new_op = gst_cl_matmul_new_op;
  transform_class->prepare_op = gst_cl_matmul_prepare_op;
  transform_class->map_caps = gst_cl_matmul_map_caps;
  transform_class->defers_caps = gst_cl_matmul_defers_caps;
  transform_class->choose_settings = gst_cl_matmul_choose_settings;
  transform_class->commit_settings = gst_cl_matmul_commit_settings;
  transform_class->settles_caps = TRUE;
  transform_class->check_side_input = gst_cl_matmul_check_side_input;
  transform_class->get_side_span = gst_cl_matmul_get_side_span;
  transform_class->has_side_default = gst_cl_matmul_has_side_default;
  transform_class->set_side_inputs = gst_cl_matmul_set_side_inputs;
  /* Upstream then makes the next A while downstream waits for a product. */
  transform_class->always_has_thread = TRUE;
  gst_cl_base_transform_class_add_side_pad (transform_class, "sink_b",
      GST_CL_MATRIX_CAPS);
}

static void
gst_cl_matmul_init (GstCLMatmul *self)
{
  gst_cl_matmul_init_properties (self);
  self->audio = gst_cl_matmul_audio_new ();
  gst_base_transform_set_qos_enabled (GST_BASE_TRANSFORM (self), FALSE);
  gst_base_transform_set_gap_aware (GST_BASE_TRANSFORM (self), TRUE);
}
