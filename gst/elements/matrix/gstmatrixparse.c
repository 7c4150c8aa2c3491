/* SPDX-License-Identifier: LGPL-2.1-or-later */
/**
 * SECTION:element-matrixparse
 * @title: matrixparse
 *
 * Reads NumPy .npy arrays, a text matrix or video frames, and sends each as one
 * tensor.
 *
 * ## Example launch line
 * |[
 * gst-launch-1.0 filesrc location=a.csv ! matrixparse type=float32 ! \
 *     matrixenc ! filesink location=a.npy
 * ]|
 */

#include "gstmatrixparse.h"

#include "gst/matrix/gstmatrixcaps.h"
#include "gst/elements/base/gstclelements.h"
#include "gst/elements/base/gstclmessages.h"

/* gst-launch 1.22 never exits after an error that is posted before its main
 * loop runs. A small file can fail that early, so errors are delayed. */
#define MIN_ERROR_DELAY (100 * G_TIME_SPAN_MILLISECOND)

enum
{
  PROP_TYPE = 1,
  PROP_SCALE,
  PROP_OFFSET,
  PROP_FRAMERATE,
  PROP_SKIP_ROWS,
  PROP_SKIP_COLUMNS,
};

static GstStaticPadTemplate sink_template = GST_STATIC_PAD_TEMPLATE ("sink",
    GST_PAD_SINK, GST_PAD_ALWAYS,
    GST_STATIC_CAPS (
        "application/x-npy; application/octet-stream; text/csv; text/plain; "
        "text/x-raw; " GST_VIDEO_CAPS_MAKE (GST_MATRIX_VIDEO_INPUT_FORMATS)));
static GstStaticPadTemplate src_template = GST_STATIC_PAD_TEMPLATE ("src",
    GST_PAD_SRC, GST_PAD_ALWAYS, GST_STATIC_CAPS (GST_MATRIX_CAPS_MAKE ("")));

G_DEFINE_FINAL_TYPE (GstMatrixParse, gst_matrix_parse, GST_TYPE_ELEMENT)
GST_CL_ELEMENT_DEFINE (matrixparse, GST_TYPE_MATRIX_PARSE)

static GstFlowReturn
fail (GstMatrixParse *self, const GError *error)
{
  const gint64 wait =
      self->start_time + MIN_ERROR_DELAY - g_get_monotonic_time ();

  if (wait > 0)
    g_usleep (wait);
  self->failed = TRUE;
  GST_CL_POST_ERROR (self, error);
  return GST_FLOW_ERROR;
}

static gboolean
peer_takes (GstMatrixParse *self, GstMatrixInfo info, GstMatrixType type)
{
  info.type = type;

  g_autoptr (GstCaps) offer = gst_matrix_info_to_caps (&info, NULL);
  g_autoptr (GstCaps) agreed =
      gst_matrix_caps_negotiate (self->srcpad, offer, NULL);
  return agreed != NULL;
}

/* Whoever takes uint8 and no wider integer takes it as a picture, in which 1 is
 * almost black and not true. */
static gboolean
needs_floats (GstMatrixParse *self, const GstMatrix *stored)
{
  return stored->is_boolean &&
      peer_takes (self, stored->info, GST_MATRIX_TYPE_UINT8) &&
      peer_takes (self, stored->info, GST_MATRIX_TYPE_FLOAT32) &&
      !peer_takes (self, stored->info, GST_MATRIX_TYPE_INT32);
}

static GstCaps *
offer_caps (GstMatrixParse *self, const GstMatrix *stored)
{
  GstMatrixInfo info = stored->info;
  const GstMatrixType automatic[] = { needs_floats (self, stored)
        ? GST_MATRIX_TYPE_FLOAT32
        : info.type,
    GST_MATRIX_TYPE_FLOAT64, GST_MATRIX_TYPE_FLOAT32 };
  const gboolean is_auto = self->settings.type == GST_MATRIX_TYPE_UNKNOWN;
  g_auto (GValue) framerate = G_VALUE_INIT;
  GstCaps *offer = gst_caps_new_empty ();

  g_value_init (&framerate, GST_TYPE_FRACTION);
  if (self->is_video)
    gst_value_set_fraction (&framerate, self->video.fps_n, self->video.fps_d);
  else
    gst_value_set_fraction (&framerate, self->settings.fps_n,
        self->settings.fps_d);
  for (guint i = 0; i < (is_auto ? G_N_ELEMENTS (automatic) : 1); i++) {
    info.type = is_auto ? automatic[i] : self->settings.type;
    gst_caps_append (offer, gst_matrix_info_to_caps (&info, &framerate));
  }
  return offer;
}

/* Warns if an automatically chosen type loses information. */
static void
warn_of_loss (GstMatrixParse *self, GstMatrixType stored, GstMatrixType output)
{
  const GstMatrixTypeInfo *from = gst_matrix_type_get_info (stored);
  const GstMatrixTypeInfo *to = gst_matrix_type_get_info (output);

  if (to->precision < from->precision)
    GST_ELEMENT_WARNING (self, STREAM, FORMAT,
        ("Downstream does not take %s, so the data is narrowed to %s. Set "
         "type=%s to accept that.",
            from->name, to->name, to->name),
        (NULL));
  else if (to->kind != 'f' &&
      (self->settings.scale != 1 || self->settings.offset != 0))
    GST_ELEMENT_WARNING (self, STREAM, FORMAT,
        ("After scale and offset, the data is rounded and saturated to %s. Set "
         "type=float32 to keep it, or type=%s to accept that.",
            to->name, to->name),
        (NULL));
}

static gboolean
negotiate (GstMatrixParse *self, const GstMatrix *matrix, GError **error)
{
  const GstMatrixInfo *stored = &matrix->info;
  g_autoptr (GstCaps) offer = offer_caps (self, matrix);
  g_autoptr (GstCaps) caps =
      gst_matrix_caps_negotiate (self->srcpad, offer, error);
  GstMatrixInfo agreed;

  if (caps == NULL || !gst_matrix_info_from_caps (&agreed, caps, error))
    return FALSE;

  if (self->settings.type == GST_MATRIX_TYPE_UNKNOWN &&
      (stored->type != self->stored.type || agreed.type != self->output_type))
    warn_of_loss (self, stored->type, agreed.type);

  self->stored = *stored;
  self->is_boolean = matrix->is_boolean;
  self->output_type = agreed.type;
  /* If downstream refuses the caps, pushing the buffer reports that. */
  gst_pad_set_caps (self->srcpad, caps);
  return TRUE;
}

/* Overflow to infinity is an error, or a warning if the user chose the type. */
static gboolean
check_range (GstMatrixParse *self, const GstMatrix *stored, GError **error)
{
  const GstMatrixParseSettings *settings = &self->settings;
  const gboolean is_auto = settings->type == GST_MATRIX_TYPE_UNKNOWN;
  g_autoptr (GError) overflow = NULL;

  if (self->warned_of_overflow ||
      gst_matrix_check_range (&stored->info, stored->data, self->output_type,
          settings->scale, settings->offset, "The matrix",
          "Set a smaller scale, or use a wider type.",
          is_auto ? error : &overflow))
    return TRUE;
  if (is_auto)
    return FALSE;

  GST_ELEMENT_WARNING (self, STREAM, FORMAT, ("%s", overflow->message), (NULL));
  self->warned_of_overflow = TRUE;
  return TRUE;
}

GstClockTime
gst_matrix_parse_get_timestamp (const GstMatrixParse *self, guint64 number)
{
  return gst_util_uint64_scale (number, self->settings.fps_d * GST_SECOND,
      self->settings.fps_n);
}

void
gst_matrix_parse_push_event (GstMatrixParse *self, GstEvent *event)
{
  if (self->seqnum != GST_SEQNUM_INVALID)
    gst_event_set_seqnum (event, self->seqnum);
  gst_pad_push_event (self->srcpad, event);
}

void
gst_matrix_parse_push_segment (GstMatrixParse *self)
{
  if (!self->sent_segment)
    gst_matrix_parse_push_event (self, gst_event_new_segment (&self->segment));
  self->sent_segment = TRUE;
}

static void
stamp (GstMatrixParse *self, GstBuffer *buffer)
{
  const GstClockTime end =
      gst_matrix_parse_get_timestamp (self, self->matrices + 1);

  GST_BUFFER_PTS (buffer) =
      gst_matrix_parse_get_timestamp (self, self->matrices);
  GST_BUFFER_DURATION (buffer) = end - GST_BUFFER_PTS (buffer);
  GST_OBJECT_LOCK (self);
  self->segment.position = MIN (end, self->segment.stop);
  GST_OBJECT_UNLOCK (self);
}

/* @frame is the video frame that @stored was made from, or NULL. */
static GstFlowReturn
push_matrix (GstMatrixParse *self, GstMatrix *stored, GstBuffer *frame)
{
  g_autoptr (GError) error = NULL;

  if ((gst_pad_check_reconfigure (self->srcpad) ||
          stored->is_boolean != self->is_boolean ||
          memcmp (&stored->info, &self->stored, sizeof self->stored) != 0) &&
      !negotiate (self, stored, &error))
    return fail (self, error);
  if (!check_range (self, stored, &error))
    return fail (self, error);

  GstMatrix *matrix = gst_matrix_convert (stored, self->output_type,
      self->settings.scale, self->settings.offset, &error);
  if (matrix == NULL)
    return fail (self, error);

  const gboolean follows_seek =
      !self->sent_segment && self->seqnum != GST_SEQNUM_INVALID;
  gst_matrix_parse_push_segment (self);

  const gsize size = gst_matrix_info_get_size (&matrix->info);
  GstBuffer *buffer = gst_buffer_new_wrapped_full (0, matrix->data, size, 0,
      size, matrix, gst_matrix_unref);
  if (frame != NULL)
    gst_buffer_copy_into (buffer, frame,
        GST_BUFFER_COPY_FLAGS | GST_BUFFER_COPY_TIMESTAMPS, 0, -1);
  else if (self->settings.fps_n != 0)
    stamp (self, buffer);
  if (follows_seek)
    GST_BUFFER_FLAG_SET (buffer, GST_BUFFER_FLAG_DISCONT);
  self->matrices++;
  return gst_pad_push (self->srcpad, buffer);
}

gboolean
gst_matrix_parse_push_next (GstMatrixParse *self, GstFlowReturn *flow)
{
  g_autoptr (GstMatrix) matrix = gst_matrix_reader_pop (self->reader);

  if (matrix != NULL)
    *flow = push_matrix (self, matrix, NULL);
  else if (self->read_error != NULL)
    *flow = fail (self, self->read_error);
  return matrix != NULL || self->read_error != NULL;
}

/* An error of the reader is posted even if downstream wants no more. */
static GstFlowReturn
push_ready (GstMatrixParse *self)
{
  GstFlowReturn flow = GST_FLOW_OK;

  while (flow == GST_FLOW_OK && gst_matrix_parse_push_next (self, &flow))
    continue;
  return self->read_error != NULL && !self->failed
      ? fail (self, self->read_error)
      : flow;
}

static void
restart_reader (GstMatrixParse *self)
{
  g_clear_pointer (&self->reader, gst_matrix_reader_free);
  self->reader = gst_matrix_reader_new (&self->settings.text);
  g_clear_error (&self->read_error);
  self->bytes_read = 0;
}

void
gst_matrix_parse_restart_stream (GstMatrixParse *self,
    const GstSegment *segment, guint32 seqnum)
{
  restart_reader (self);
  self->failed = FALSE;
  self->sent_segment = FALSE;
  self->matrices = 0;
  /* A flush can have kept the last caps from being stored. */
  gst_pad_mark_reconfigure (self->srcpad);

  GST_OBJECT_LOCK (self);
  if (segment != NULL)
    self->segment = *segment;
  else
    gst_segment_init (&self->segment, GST_FORMAT_TIME);
  self->seqnum = seqnum;
  GST_OBJECT_UNLOCK (self);
}

GstFlowReturn
gst_matrix_parse_read (GstMatrixParse *self, GstBuffer *input)
{
  for (guint i = 0; i < gst_buffer_n_memory (input) && self->read_error == NULL;
       i++) {
    GstMemory *memory = gst_buffer_peek_memory (input, i);
    GstMapInfo map;

    if (!gst_memory_map (memory, &map, GST_MAP_READ)) {
      GST_ELEMENT_ERROR (self, RESOURCE, READ,
          ("A buffer could not be mapped."), (NULL));
      return GST_FLOW_ERROR;
    }
    gst_matrix_reader_push (self->reader, map.data, map.size,
        &self->read_error);
    self->bytes_read += map.size;
    gst_memory_unmap (memory, &map);
  }
  return GST_FLOW_OK;
}

static GstFlowReturn
gst_matrix_parse_chain (GstPad *pad, GstObject *parent, GstBuffer *buffer)
{
  GstMatrixParse *self = GST_MATRIX_PARSE (parent);
  g_autoptr (GstBuffer) input = buffer;
  g_autoptr (GError) error = NULL;

  if (self->failed)
    return GST_FLOW_ERROR;
  if (self->is_video) {
    g_autoptr (GstMatrix) matrix = gst_matrix_from_frame (input, &self->video,
        self->channel_order, &error);

    return matrix != NULL ? push_matrix (self, matrix, input)
                          : fail (self, error);
  }

  const GstFlowReturn flow = gst_matrix_parse_read (self, input);
  return flow == GST_FLOW_OK ? push_ready (self) : flow;
}

void
gst_matrix_parse_report_flow (GstMatrixParse *self, GstFlowReturn flow)
{
  if (!self->failed && (flow == GST_FLOW_NOT_LINKED || flow < GST_FLOW_EOS))
    GST_ELEMENT_FLOW_ERROR (self, flow);
}

/* Failures are posted here, since no buffer is left whose flow return could
 * carry them upstream. */
void
gst_matrix_parse_finish_stream (GstMatrixParse *self)
{
  if (self->failed || self->is_video)
    return;
  gst_matrix_reader_finish (self->reader, &self->read_error);
  gst_matrix_parse_report_flow (self, push_ready (self));
  restart_reader (self);
}

static gboolean
is_video (const GstCaps *caps)
{
  return gst_caps_get_size (caps) > 0 &&
      gst_structure_has_name (gst_caps_get_structure (caps, 0), "video/x-raw");
}

/* If upstream could also have sent RGB or RGBA, nobody asked for the format
 * that arrived, so it is reordered. The CAPS query must not rule the other
 * formats out, because another branch of a tee may need one of them. */
static GstMatrixChannelOrder
choose_channel_order (GstMatrixParse *self)
{
  g_autoptr (GstCaps) rgb =
      gst_caps_from_string ("video/x-raw, format = { RGB, RGBA }");
  g_autoptr (GstCaps) offered = gst_pad_peer_query_caps (self->sinkpad, NULL);

  return !gst_caps_is_any (offered) && gst_caps_can_intersect (offered, rgb)
      ? GST_MATRIX_CHANNELS_RGB
      : GST_MATRIX_CHANNELS_AS_STORED;
}

static gboolean
handle_caps_event (GstMatrixParse *self, GstEvent *event)
{
  g_autoptr (GError) error = NULL;
  GstMatrixInfo info;
  GstCaps *caps;

  gst_event_parse_caps (event, &caps);
  g_atomic_int_set (&self->is_video, is_video (caps));
  const gboolean ok =
      !self->is_video || gst_video_info_from_caps (&self->video, caps);
  gst_event_unref (event);
  if (!ok || !self->is_video)
    return ok;

  self->channel_order = choose_channel_order (self);
  gst_matrix_info_from_video (&info, &self->video, self->channel_order);
  if (negotiate (self, &(GstMatrix){ .info = info }, &error))
    return TRUE;
  fail (self, error);
  return FALSE;
}

static gboolean
gst_matrix_parse_sink_event (GstPad *pad, GstObject *parent, GstEvent *event)
{
  GstMatrixParse *self = GST_MATRIX_PARSE (parent);

  switch (GST_EVENT_TYPE (event)) {
    case GST_EVENT_CAPS:
      return handle_caps_event (self, event);
    case GST_EVENT_SEGMENT:
    case GST_EVENT_TAG:
    case GST_EVENT_GAP:
      if (self->is_video) {
        self->sent_segment |= GST_EVENT_TYPE (event) == GST_EVENT_SEGMENT;
        break;
      }
      /* These events describe the byte stream, not the matrices. */
      gst_event_unref (event);
      return TRUE;
    case GST_EVENT_STREAM_START:
      if (self->bytes_read > 0)
        gst_matrix_parse_finish_stream (self);
      break;
    case GST_EVENT_EOS:
      gst_matrix_parse_finish_stream (self);
      break;
    case GST_EVENT_FLUSH_STOP:
      gst_matrix_parse_restart_stream (self, NULL, GST_SEQNUM_INVALID);
      break;
    default:
      break;
  }
  return gst_pad_event_default (pad, parent, event);
}

static gboolean
gst_matrix_parse_src_event (GstPad *pad, GstObject *parent, GstEvent *event)
{
  GstMatrixParse *self = GST_MATRIX_PARSE (parent);

  if (GST_EVENT_TYPE (event) != GST_EVENT_SEEK ||
      g_atomic_int_get (&self->is_video))
    return gst_pad_event_default (pad, parent, event);

  g_autoptr (GstEvent) seek = event;
  return gst_matrix_pull_seek (self, seek);
}

static gboolean
gst_matrix_parse_src_query (GstPad *pad, GstObject *parent, GstQuery *query)
{
  GstMatrixParse *self = GST_MATRIX_PARSE (parent);

  return (!g_atomic_int_get (&self->is_video) &&
             gst_matrix_pull_query (self, query)) ||
      gst_pad_query_default (pad, parent, query);
}

/* Pull mode gets large blocks out of filesrc, and allows seeking. */
static gboolean
gst_matrix_parse_activate (GstPad *pad, GstObject *parent)
{
  g_autoptr (GstQuery) query = gst_query_new_scheduling ();
  g_autoptr (GstCaps) caps = gst_pad_peer_query_caps (pad, NULL);
  /* Video needs its caps, which only arrive in push mode. */
  const gboolean pull = !is_video (caps) && gst_pad_peer_query (pad, query) &&
      gst_query_has_scheduling_mode_with_flags (query, GST_PAD_MODE_PULL,
          GST_SCHEDULING_FLAG_SEEKABLE);

  return gst_pad_activate_mode (pad,
      pull ? GST_PAD_MODE_PULL : GST_PAD_MODE_PUSH, TRUE);
}

static GstStateChangeReturn
gst_matrix_parse_change_state (GstElement *element, GstStateChange transition)
{
  GstMatrixParse *self = GST_MATRIX_PARSE (element);

  if (transition == GST_STATE_CHANGE_READY_TO_PAUSED) {
    GST_OBJECT_LOCK (self);
    self->settings = self->properties;
    GST_OBJECT_UNLOCK (self);
    self->start_time = g_get_monotonic_time ();
    gst_matrix_parse_restart_stream (self, NULL, GST_SEQNUM_INVALID);
    self->stored.type = GST_MATRIX_TYPE_UNKNOWN;
    self->warned_of_overflow = FALSE;
    g_atomic_int_set (&self->is_video, FALSE);
  }

  const GstStateChangeReturn result =
      GST_ELEMENT_CLASS (gst_matrix_parse_parent_class)
          ->change_state (element, transition);
  if (transition == GST_STATE_CHANGE_PAUSED_TO_READY)
    g_clear_pointer (&self->reader, gst_matrix_reader_free);
  return result;
}

static void
gst_matrix_parse_set_property (GObject *object, guint id, const GValue *value,
    GParamSpec *pspec)
{
  GstMatrixParseSettings *settings = &GST_MATRIX_PARSE (object)->properties;

  GST_OBJECT_LOCK (object);
  switch (id) {
    case PROP_TYPE:
      settings->type = g_value_get_enum (value);
      break;
    case PROP_SCALE:
      settings->scale = g_value_get_double (value);
      break;
    case PROP_OFFSET:
      settings->offset = g_value_get_double (value);
      break;
    case PROP_FRAMERATE:
      settings->fps_n = gst_value_get_fraction_numerator (value);
      settings->fps_d = gst_value_get_fraction_denominator (value);
      break;
    case PROP_SKIP_ROWS:
      settings->text.skip_rows = g_value_get_uint (value);
      break;
    case PROP_SKIP_COLUMNS:
      settings->text.skip_columns = g_value_get_uint (value);
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
  }
  GST_OBJECT_UNLOCK (object);
}

static void
gst_matrix_parse_get_property (GObject *object, guint id, GValue *value,
    GParamSpec *pspec)
{
  const GstMatrixParseSettings *settings =
      &GST_MATRIX_PARSE (object)->properties;

  GST_OBJECT_LOCK (object);
  switch (id) {
    case PROP_TYPE:
      g_value_set_enum (value, settings->type);
      break;
    case PROP_SCALE:
      g_value_set_double (value, settings->scale);
      break;
    case PROP_OFFSET:
      g_value_set_double (value, settings->offset);
      break;
    case PROP_FRAMERATE:
      gst_value_set_fraction (value, settings->fps_n, settings->fps_d);
      break;
    case PROP_SKIP_ROWS:
      g_value_set_uint (value, settings->text.skip_rows);
      break;
    case PROP_SKIP_COLUMNS:
      g_value_set_uint (value, settings->text.skip_columns);
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
  }
  GST_OBJECT_UNLOCK (object);
}

static void
gst_matrix_parse_finalize (GObject *object)
{
  GstMatrixParse *self = GST_MATRIX_PARSE (object);

  g_clear_pointer (&self->reader, gst_matrix_reader_free);
  g_clear_error (&self->read_error);
  g_mutex_clear (&self->index_lock);
  g_mutex_clear (&self->flush_lock);
  G_OBJECT_CLASS (gst_matrix_parse_parent_class)->finalize (object);
}

static GType
register_type_enum (void)
{
  static GEnumValue values[GST_MATRIX_N_TYPES + 1] = {
    { GST_MATRIX_TYPE_UNKNOWN,
        "As stored if downstream takes that, else float64, else float32",
        "auto" },
  };

  for (gint type = GST_MATRIX_TYPE_INT8; type < GST_MATRIX_N_TYPES; type++) {
    const gchar *name = gst_matrix_type_get_info (type)->name;

    values[type] = (GEnumValue){ type, name, name };
  }
  return g_enum_register_static ("GstMatrixParseType", values);
}

static void
gst_matrix_parse_class_init (GstMatrixParseClass *klass)
{
  const GParamFlags flags =
      G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS | GST_PARAM_MUTABLE_READY;
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);

  object_class->set_property = gst_matrix_parse_set_property;
  object_class->get_property = gst_matrix_parse_get_property;
  object_class->finalize = gst_matrix_parse_finalize;

  g_object_class_install_property (object_class, PROP_TYPE,
      g_param_spec_enum ("type", "Type",
          "The type to convert to. Integers are rounded and saturated",
          register_type_enum (), GST_MATRIX_TYPE_UNKNOWN, flags));
  g_object_class_install_property (object_class, PROP_SCALE,
      g_param_spec_double ("scale", "Scale",
          "Factor on every element, before offset and the conversion to type",
          -G_MAXDOUBLE, G_MAXDOUBLE, 1, flags));
  g_object_class_install_property (object_class, PROP_OFFSET,
      g_param_spec_double ("offset", "Offset",
          "Added to every element, after scale", -G_MAXDOUBLE, G_MAXDOUBLE, 0,
          flags));
  g_object_class_install_property (object_class, PROP_FRAMERATE,
      gst_param_spec_fraction ("framerate", "Frame rate",
          "Matrices a second, or 0/1 for buffers without timestamps", 0, 1,
          G_MAXINT, 1, 0, 1, flags));
  g_object_class_install_property (object_class, PROP_SKIP_ROWS,
      g_param_spec_uint ("skip-rows", "Skip rows",
          "Lines to leave out at the top of text", 0, G_MAXUINT, 0, flags));
  g_object_class_install_property (object_class, PROP_SKIP_COLUMNS,
      g_param_spec_uint ("skip-columns", "Skip columns",
          "Fields to leave out at the left of text", 0, G_MAXUINT, 0, flags));

  gst_element_class_set_static_metadata (element_class, "Matrix parser",
      "Codec/Parser/Tensor", "Reads .npy, text and video as tensors",
      GST_CL_AUTHORS);
  gst_element_class_add_static_pad_template (element_class, &sink_template);
  gst_element_class_add_static_pad_template (element_class, &src_template);
  element_class->change_state = gst_matrix_parse_change_state;
}

static void
gst_matrix_parse_init (GstMatrixParse *self)
{
  self->properties = (GstMatrixParseSettings){ .scale = 1, .fps_d = 1 };
  gst_segment_init (&self->segment, GST_FORMAT_TIME);
  g_mutex_init (&self->index_lock);
  g_mutex_init (&self->flush_lock);

  self->sinkpad = gst_pad_new_from_static_template (&sink_template, "sink");
  gst_pad_set_activate_function (self->sinkpad, gst_matrix_parse_activate);
  gst_pad_set_activatemode_function (self->sinkpad, gst_matrix_pull_activate);
  gst_pad_set_chain_function (self->sinkpad, gst_matrix_parse_chain);
  gst_pad_set_event_function (self->sinkpad, gst_matrix_parse_sink_event);
  GST_PAD_SET_ACCEPT_INTERSECT (self->sinkpad);
  gst_element_add_pad (GST_ELEMENT (self), self->sinkpad);

  self->srcpad = gst_pad_new_from_static_template (&src_template, "src");
  gst_pad_set_event_function (self->srcpad, gst_matrix_parse_src_event);
  gst_pad_set_query_function (self->srcpad, gst_matrix_parse_src_query);
  gst_pad_use_fixed_caps (self->srcpad);
  gst_element_add_pad (GST_ELEMENT (self), self->srcpad);
}
