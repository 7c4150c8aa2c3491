/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "preprocessed.h"

#include <math.h>

/* As a share of the range from 0 to 1, and before the type's own rounding. */
#define MOST_ERROR 1e-5
#define MOST_ERROR_IN_LIGHT 1e-4

#define FRAME_DURATION (GST_SECOND / 30)

/* Settings. */

static void
apply (Settings *settings, GstElement *element, const gchar *properties)
{
  g_auto (GStrv) words = g_strsplit (properties, " ", -1);

  for (guint i = 0; words[i] != NULL; i++) {
    g_auto (GStrv) pair = g_strsplit (words[i], "=", 2);

    if (pair[0] != NULL && settings != NULL)
      fail_if (g_hash_table_insert (settings, g_strdup (pair[0]),
                   g_strdup (pair[1])),
          "there is no property %s", pair[0]);
    if (pair[0] != NULL && element != NULL)
      gst_util_set_object_arg (G_OBJECT (element), pair[0], pair[1]);
  }
}

void
change_settings (Preprocessor *self, const gchar *properties)
{
  apply (self->settings, self->rig->element, properties);
}

void
set_on_element (Preprocessor *self, const gchar *properties)
{
  apply (NULL, self->rig->element, properties);
}

void
expect_settings (Preprocessor *self, const gchar *properties)
{
  apply (self->settings, NULL, properties);
}

Preprocessor *
preprocessor_new (const Conversion *source, const gchar *properties)
{
  Preprocessor *self = g_new0 (Preprocessor, 1);

  self->rig = rig_new ("clpreprocess");
  self->source = *source;
  self->settings = settings_new ();
  self->detections = g_array_new (FALSE, FALSE, sizeof (Detection));
  self->outputs =
      g_ptr_array_new_with_free_func ((GDestroyNotify) gst_buffer_unref);
  change_settings (self, properties);
  return self;
}

void
preprocessor_free (Preprocessor *self)
{
  g_ptr_array_unref (self->outputs);
  g_array_unref (self->detections);
  g_hash_table_unref (self->settings);
  rig_free (self->rig);
  g_free (self);
}

static gchar *
describe (const Preprocessor *self)
{
  g_autoptr (Settings) defaults = settings_new ();
  GString *text = g_string_new (self->source.from);
  GHashTableIter iter;
  gpointer name;
  gpointer value;

  g_hash_table_iter_init (&iter, self->settings);
  while (g_hash_table_iter_next (&iter, &name, &value)) {
    if (!setting_is (defaults, name, value))
      g_string_append_printf (text, " %s=%.100s", (gchar *) name,
          (gchar *) value);
  }
  g_string_append_printf (text, ", frame %u", self->frames);
  return g_string_free (text, FALSE);
}

/* The input. */

void
detect (Preprocessor *self, const gchar *type, GstVideoRectangle box)
{
  /* A relation meta numbers its objects itself, from 0. */
  const gint number = (gint) self->detections->len;
  const Detection detection = { type,
    self->meta_kind == IN_REGION_META ? 100 - 3 * number : number, box };

  g_array_append_val (self->detections, detection);
}

static void
attach_detections (const Preprocessor *self, GstBuffer *frame)
{
  for (guint i = 0; i < self->detections->len; i++) {
    const Detection *detection =
        &g_array_index (self->detections, Detection, i);
    GstVideoRectangle box = detection->box;

    /* On a buffer, a box counts from the corner of the uncropped frame. */
    box.x += self->source.crop_meta.x;
    box.y += self->source.crop_meta.y;
    if (self->meta_kind == IN_REGION_META)
      gst_buffer_add_video_region_of_interest_meta (frame, detection->type,
          box.x, box.y, box.w, box.h)
          ->id = detection->id;
    else
      add_detection (frame, self->meta_kind, detection->type,
          (Area){ box.x, box.y, box.w, box.h });
  }
}

static void
push_frame (Preprocessor *self, GstBuffer *plain)
{
  GstHarness *harness = self->rig->harness;
  g_autoptr (GstCaps) caps = input_caps_of (&self->source);
  g_autoptr (GstCaps) current = gst_pad_get_current_caps (harness->srcpad);
  GstBuffer *frame = wrap_input (&self->source, plain);

  if (current == NULL || !gst_caps_is_equal (caps, current))
    gst_harness_set_src_caps (harness, gst_caps_ref (caps));
  GST_BUFFER_PTS (frame) = self->frames * FRAME_DURATION;
  GST_BUFFER_DURATION (frame) = FRAME_DURATION;
  attach_detections (self, frame);

  const GstFlowReturn flow = gst_harness_push (harness, frame);
  if (flow != GST_FLOW_OK)
    expect_silence (self->rig->bus);
  assert_equals_string (gst_flow_get_name (flow), "ok");
}

/* The placement meta. */

const GstStructure *
placement_of (GstBuffer *buffer)
{
  GstCustomMeta *meta = gst_buffer_get_custom_meta (buffer, PLACEMENT_META);

  fail_unless (meta != NULL, "the buffer has no " PLACEMENT_META);
  return gst_custom_meta_get_structure (meta);
}

static gint
int_field (const GstStructure *fields, const gchar *name)
{
  gint value = 0;

  fail_unless (gst_structure_get_int (fields, name, &value), "no int %s", name);
  return value;
}

gint
placement_field (GstBuffer *buffer, const gchar *field)
{
  return int_field (placement_of (buffer), field);
}

static const GValue *
entries_of (GstBuffer *buffer)
{
  const GValue *entries =
      gst_structure_get_value (placement_of (buffer), "entries");

  fail_unless (entries != NULL && GST_VALUE_HOLDS_ARRAY (entries));
  return entries;
}

static const GstStructure *
entry_of (GstBuffer *buffer, guint entry)
{
  return gst_value_get_structure (
      gst_value_array_get_value (entries_of (buffer), entry));
}

GstVideoRectangle
placed_in_frame (GstBuffer *buffer, guint entry)
{
  const GstStructure *fields = entry_of (buffer, entry);

  return (GstVideoRectangle){ int_field (fields, "frame-x"),
    int_field (fields, "frame-y"), int_field (fields, "frame-width"),
    int_field (fields, "frame-height") };
}

GstVideoRectangle
placed_in_tensor (GstBuffer *buffer, guint entry)
{
  const GstStructure *fields = entry_of (buffer, entry);

  return (GstVideoRectangle){ int_field (fields, "tensor-x"),
    int_field (fields, "tensor-y"), int_field (fields, "tensor-width"),
    int_field (fields, "tensor-height") };
}

static void
assert_rectangle_of (const gchar *what, GstVideoRectangle got,
    GstVideoRectangle expected)
{
  fail_unless (memcmp (&got, &expected, sizeof got) == 0,
      "%s is %d,%d,%d,%d, not %d,%d,%d,%d", what, got.x, got.y, got.w, got.h,
      expected.x, expected.y, expected.w, expected.h);
}

void
assert_rectangle (GstVideoRectangle got, GstVideoRectangle expected)
{
  assert_rectangle_of ("The rectangle", got, expected);
}

/* One of a frame's buffers. */
typedef struct
{
  const Preprocessor *preprocessor;
  const gchar *name;
  const ExpectedBatch *batch;
  GstBuffer *buffer;
  /* Its share of the batch's entries. */
  gint first;
  gint count;
} Output;

static const Entry *
expected_entry (const Output *output, gint slot)
{
  return &g_array_index (output->batch->entries, Entry, output->first + slot);
}

static void
assert_placement (const Output *output)
{
  const ExpectedBatch *batch = output->batch;
  GstBuffer *buffer = output->buffer;

  assert_equals_int (placement_field (buffer, "count"), output->count);
  assert_equals_int (placement_field (buffer, "first"), output->first);
  assert_equals_int (placement_field (buffer, "total"), batch->entries->len);
  assert_equals_int (placement_field (buffer, "left-out"), batch->left_out);
  assert_equals_int (placement_field (buffer, "video-width"),
      batch->video.width);
  assert_equals_int (placement_field (buffer, "video-height"),
      batch->video.height);
  assert_equals_int (gst_value_array_get_size (entries_of (buffer)),
      output->count);

  for (gint slot = 0; slot < output->count; slot++) {
    const GstStructure *fields = entry_of (buffer, slot);
    const Entry *entry = expected_entry (output, slot);
    g_autofree gchar *what = g_strdup_printf ("%s: a rectangle of region %d",
        output->name, entry->index);

    assert_equals_int (int_field (fields, "index"), entry->index);
    assert_equals_int (int_field (fields, "id"), entry->id);
    assert_equals_string (gst_structure_get_string (fields, "type"),
        entry->type);
    assert_rectangle_of (what, placed_in_frame (buffer, slot), entry->in_frame);
    assert_rectangle_of (what, placed_in_tensor (buffer, slot),
        entry->in_tensor);
  }
}

/* Values. */

typedef struct
{
  const gchar *name;
  gsize size;
  /* What it holds for 1, and its range. */
  gdouble scale;
  gdouble least;
  gdouble most;
} Type;

static const Type types[] = {
  { "float32", 4, 1, -INFINITY, INFINITY },
  { "float16", 2, 1, -INFINITY, INFINITY },
  { "uint8", 1, 255, 0, 255 },
  { "int8", 1, 255, -128, 127 },
};

static const Type *
type_of (Settings *settings)
{
  for (guint i = 1; i < G_N_ELEMENTS (types); i++) {
    if (setting_is (settings, "type", types[i].name))
      return &types[i];
  }
  return &types[0];
}

/* Returns the number at @data, and in @step the gap to the type's next one. */
static gdouble
read_number (const Type *type, const guint8 *data, gdouble *step)
{
  *step = 1;
  if (type->size == 1)
    return type->least < 0 && *data > 127 ? *data - 256 : *data;
  if (type->size == 4) {
    const gfloat value = GST_READ_FLOAT_LE (data);

    *step = nextafterf (fabsf (value), INFINITY) - fabsf (value);
    return value;
  }

  const gint bits = GST_READ_UINT16_LE (data);
  const gint exponent = bits >> 10 & 31;
  *step = ldexp (1, MAX (exponent, 1) - 25);
  if (exponent == 31)
    return NAN;
  return (bits >> 15 ? -*step : *step) *
      ((bits & 1023) + (exponent ? 1024 : 0));
}

/* Returns the largest error that rounding to the type does not explain. */
static gdouble
assert_channel (const Output *output, const guint8 *data, gint slot,
    gint channel, const ExpectedSample *expected)
{
  Settings *settings = output->preprocessor->settings;
  const ExpectedBatch *batch = output->batch;
  const Type *type = type_of (settings);
  const gsize count = (gsize) batch->width * batch->height;
  const gboolean is_planar = setting_is (settings, "layout", "chw");
  const gdouble mean = channel_setting (settings, "mean", channel);
  const gdouble gain = type->scale / channel_setting (settings, "std", channel);
  const gdouble bound = converts_light (settings, &output->preprocessor->source)
      ? MOST_ERROR_IN_LIGHT
      : MOST_ERROR;
  const GstVideoRectangle cut = expected_entry (output, slot)->in_frame;
  gdouble largest = 0;

  for (gsize i = 0; i < count; i++) {
    const ExpectedSample *sample = &expected[channel * count + i];
    const gsize at =
        is_planar ? channel * count + i : i * batch->channels + channel;
    const gdouble low =
        CLAMP ((sample->low - mean) * gain, type->least, type->most);
    const gdouble high =
        CLAMP ((sample->high - mean) * gain, type->least, type->most);
    gdouble step;
    const gdouble value = read_number (type, data + at * type->size, &step);
    const gdouble error = (fmax (low - value, value - high) - step / 2) / gain;

    if (!(error <= bound))
      ck_abort_msg ("%s: in the entry of %d,%d,%d,%d, channel %d at %d,%d is "
                    "%.7f, not %.7f",
          output->name, cut.x, cut.y, cut.w, cut.h, channel,
          (gint) (i % batch->width), (gint) (i / batch->width), value,
          (sample->exact - mean) * gain);
    largest = fmax (largest, error);
  }
  return largest;
}

static void
assert_values (const Output *output, GstBuffer *plain)
{
  const Preprocessor *self = output->preprocessor;
  const ExpectedBatch *batch = output->batch;
  const gsize entry_size = type_of (self->settings)->size * batch->width *
      batch->height * batch->channels;
  gdouble largest = 0;
  GstMapInfo map;

  fail_unless (gst_buffer_map (output->buffer, &map, GST_MAP_READ));
  assert_equals_uint64 (map.size, entry_size * batch->batch_size);
  for (gint slot = 0; slot < output->count; slot++) {
    g_autofree ExpectedSample *expected = expect_entry (self->settings,
        &self->source, plain, batch, expected_entry (output, slot));

    for (gint channel = 0; channel < batch->channels; channel++)
      largest = fmax (largest,
          assert_channel (output, map.data + slot * entry_size, slot, channel,
              expected));
  }
  for (gsize i = output->count * entry_size; i < map.size; i++) {
    if (map.data[i] != 0)
      ck_abort_msg ("%s: the unused entry %d is not zero", output->name,
          (gint) (i / entry_size));
  }
  gst_buffer_unmap (output->buffer, &map);
  GST_INFO ("largest error %.2e: %s, by %s", largest, output->name,
      plan_string (self->rig->element, "kernel"));
}

/* The stream. */

static void
assert_caps (const Preprocessor *self, const ExpectedBatch *batch)
{
  g_autoptr (GstCaps) caps =
      gst_pad_get_current_caps (self->rig->harness->sinkpad);
  const GstStructure *fields = gst_caps_get_structure (caps, 0);
  g_autofree gchar *dimensions = setting_is (self->settings, "layout", "chw")
      ? g_strdup_printf ("%d:%d:%d:%d", batch->width, batch->height,
            batch->channels, batch->batch_size)
      : g_strdup_printf ("%d:%d:%d:%d", batch->channels, batch->width,
            batch->height, batch->batch_size);

  assert_equals_string (gst_structure_get_name (fields), "other/tensors");
  assert_equals_string (gst_structure_get_string (fields, "dimensions"),
      dimensions);
  assert_equals_string (gst_structure_get_string (fields, "types"),
      type_of (self->settings)->name);
}

/* Drops the events that have come. Each GAP must stand for the latest frame. */
static guint
count_gaps (const Preprocessor *self)
{
  GstEvent *event;
  guint gaps = 0;

  while ((event = gst_harness_try_pull_event (self->rig->harness)) != NULL) {
    if (GST_EVENT_TYPE (event) == GST_EVENT_GAP) {
      GstClockTime time;
      GstClockTime duration;

      gst_event_parse_gap (event, &time, &duration);
      assert_equals_uint64 (time, self->frames * FRAME_DURATION);
      assert_equals_uint64 (duration, FRAME_DURATION);
      gaps++;
    }
    gst_event_unref (event);
  }
  return gaps;
}

/* Waits for the GAP of a frame that the element may have queued. */
static void
expect_gap (const Preprocessor *self)
{
  guint gaps = count_gaps (self);

  for (guint i = 0; i < 60000 && gaps == 0; i++) {
    g_usleep (1000);
    gaps = count_gaps (self);
  }
  assert_equals_int (gaps, 1);
}

void
check_preprocessed (Preprocessor *self)
{
  g_autofree gchar *name = describe (self);
  g_autoptr (ExpectedBatch) batch =
      expect_batch (self->settings, &self->source, self->detections);
  const gint total = (gint) batch->entries->len;

  self->source.to = side_printf ("RGB %dx%d", batch->width, batch->height);
  g_autoptr (GstBuffer) plain = paint_input (&self->source, g_str_hash (name));
  g_ptr_array_set_size (self->outputs, 0);
  push_frame (self, plain);

  for (gint done = 0; done < total; done += batch->batch_size) {
    const Output output = { self, name, batch,
      gst_harness_pull (self->rig->harness), done,
      MIN (batch->batch_size, total - done) };

    fail_unless (output.buffer != NULL, "%s: a buffer is missing", name);
    g_ptr_array_add (self->outputs, output.buffer);
    assert_caps (self, batch);
    assert_equals_uint64 (GST_BUFFER_PTS (output.buffer),
        self->frames * FRAME_DURATION);
    assert_placement (&output);
    assert_values (&output, plain);
  }
  if (total == 0)
    expect_gap (self);
  assert_equals_int (count_gaps (self), 0);
  assert_equals_int (gst_harness_buffers_in_queue (self->rig->harness), 0);
  self->frames++;
}

void
check_whole (const Preprocessing *preprocessing)
{
  g_autoptr (Preprocessor) self =
      preprocessor_new (&preprocessing->source, preprocessing->properties);

  check_preprocessed (self);
}

const gchar *
batch_properties (const Conversion *source)
{
  g_autoptr (GstCaps) caps = input_caps_of (source);
  const gint width = int_field (gst_caps_get_structure (caps, 0), "width");
  const gint height = int_field (gst_caps_get_structure (caps, 0), "height");

  return side_printf ("batch-size=4 regions=0,0,%d,%d;%d,%d,%d,%d;%d,%d,%d,%d",
      width, height, width / 5 | 1, height / 7 | 1, width / 2 + 1,
      height * 3 / 4 + 1, width / 2 & ~1, height / 2 & ~1, width,
      height / 9 + 2);
}

void
check_batch (const Preprocessing *preprocessing)
{
  g_autoptr (Preprocessor) self =
      preprocessor_new (&preprocessing->source, preprocessing->properties);

  change_settings (self, batch_properties (&preprocessing->source));
  check_preprocessed (self);
}
