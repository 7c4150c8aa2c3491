/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "preprocessreference.h"

#include <math.h>

#include "colorreference.h"

/* Covers the error of a decimal fraction, as in 0.1 * 30. */
#define DECIMAL_SLACK 1e-9

Settings *
settings_new (void)
{
  static const gchar *const defaults[][2] = { { "width", "0" },
    { "height", "0" }, { "type", "auto" }, { "layout", "chw" },
    { "channels", "rgb" }, { "fit", "letterbox" }, { "crop-ratio", "1" },
    { "method", "bilinear2" }, { "mean", "0" }, { "std", "1" },
    { "border-color", "0xff000000" }, { "color-mode", "auto" },
    { "regions", "" }, { "roi-type", "" }, { "region-margin", "0" },
    { "batch-size", "1" }, { "tile-size", "0" } };
  Settings *settings =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);

  for (guint i = 0; i < G_N_ELEMENTS (defaults); i++)
    g_hash_table_insert (settings, g_strdup (defaults[i][0]),
        g_strdup (defaults[i][1]));
  return settings;
}

const gchar *
setting_text (Settings *settings, const gchar *name)
{
  return g_hash_table_lookup (settings, name);
}

static gdouble
setting_number (Settings *settings, const gchar *name)
{
  return g_ascii_strtod (setting_text (settings, name), NULL);
}

gint
setting_int (Settings *settings, const gchar *name)
{
  return (gint) setting_number (settings, name);
}

gboolean
setting_is (Settings *settings, const gchar *name, const gchar *value)
{
  return g_str_equal (setting_text (settings, name), value);
}

gdouble
channel_setting (Settings *settings, const gchar *name, gint channel)
{
  g_auto (GStrv) list = g_strsplit (setting_text (settings, name), ",", -1);

  return g_ascii_strtod (list[list[1] != NULL ? channel : 0], NULL);
}

gboolean
cuts_regions (Settings *settings)
{
  return !setting_is (settings, "regions", "") ||
      !setting_is (settings, "roi-type", "");
}

/* Fitting. */

static gint
round_to_even (gint64 numerator, gint64 denominator)
{
  return (gint) nearbyint ((gdouble) numerator / (gdouble) denominator);
}

/* @wide and @high are the picture's display aspect ratio. */
static GstVideoRectangle
crop_centre (const ExpectedBatch *batch, gint64 wide, gint64 high,
    gdouble ratio)
{
  GstVideoRectangle picture = { 0, 0,
    (gint) floor (batch->width / ratio + DECIMAL_SLACK),
    (gint) floor (batch->height / ratio + DECIMAL_SLACK) };

  if (wide * picture.h > high * picture.w)
    picture.w = (gint) (picture.h * wide / high);
  else
    picture.h = (gint) (picture.w * high / wide);
  picture.x = -round_to_even (picture.w - batch->width, 2);
  picture.y = -round_to_even (picture.h - batch->height, 2);
  return picture;
}

static GstVideoRectangle
fit (Settings *settings, const ExpectedBatch *batch, GstVideoRectangle cut)
{
  const gint64 wide = (gint64) cut.w * batch->video.par_n;
  const gint64 high = (gint64) cut.h * batch->video.par_d;
  GstVideoRectangle picture = { 0, 0, batch->width, batch->height };

  if (setting_is (settings, "fit", "stretch"))
    return picture;
  if (setting_is (settings, "fit", "center-crop"))
    return crop_centre (batch, wide, high,
        setting_number (settings, "crop-ratio"));

  if (wide * batch->height > high * batch->width)
    picture.h = MAX (1, round_to_even (batch->width * high, wide));
  else
    picture.w = MAX (1, round_to_even (batch->height * wide, high));
  if (setting_is (settings, "fit", "letterbox")) {
    picture.x = (batch->width - picture.w) / 2;
    picture.y = (batch->height - picture.h) / 2;
  }
  return picture;
}

/* Regions. */

/* Returns the length in whole pixels, and the first of them in @first. */
static gint
cut_span (gdouble start, gdouble length, gdouble margin, gint size, gint *first)
{
  const gdouble from = floor (start);
  const gdouble to = ceil (start + length);
  const gdouble growth = ceil ((to - from) * margin - DECIMAL_SLACK);

  *first = (gint) CLAMP (from - growth, 0, size);
  return length < 0 ? 0 : (gint) CLAMP (to + growth, 0, size) - *first;
}

/* @box is x, y, width and height. */
static void
add_region (ExpectedBatch *batch, Settings *settings, const gdouble box[4],
    gint id, const gchar *type)
{
  const gdouble margin = setting_number (settings, "region-margin");
  Entry entry = { (gint) batch->entries->len + batch->left_out, id, type };
  GstVideoRectangle *cut = &entry.in_frame;

  cut->w = cut_span (box[0], box[2], margin, batch->video.width, &cut->x);
  cut->h = cut_span (box[1], box[3], margin, batch->video.height, &cut->y);
  if (cut->w <= 0 || cut->h <= 0) {
    batch->left_out++;
    return;
  }
  entry.in_tensor = fit (settings, batch, *cut);
  g_array_append_val (batch->entries, entry);
}

static void
add_listed_regions (ExpectedBatch *batch, Settings *settings)
{
  g_auto (GStrv) numbers =
      g_strsplit_set (setting_text (settings, "regions"), ",;", -1);
  gdouble box[4];

  for (guint i = 0; numbers[i] != NULL; i++) {
    box[i % 4] = g_ascii_strtod (numbers[i], NULL);
    if (i % 4 == 3)
      add_region (batch, settings, box, -1, "");
  }
}

static gboolean
is_wanted (Settings *settings, const gchar *type)
{
  g_auto (GStrv) types =
      g_strsplit (setting_text (settings, "roi-type"), ",", -1);

  for (guint i = 0; types[i] != NULL; i++) {
    if (g_str_equal (types[i], "*") || g_ascii_strcasecmp (types[i], type) == 0)
      return TRUE;
  }
  return FALSE;
}

static GstVideoInfo
video_of (const Conversion *source)
{
  g_autoptr (GstCaps) caps = input_caps_of (source);
  const GstStructure *fields = gst_caps_get_structure (caps, 0);
  GstVideoInfo video = { 0 };

  gst_structure_get (fields, "width", G_TYPE_INT, &video.width, "height",
      G_TYPE_INT, &video.height, "pixel-aspect-ratio", GST_TYPE_FRACTION,
      &video.par_n, &video.par_d, NULL);
  return video;
}

ExpectedBatch *
expect_batch (Settings *settings, const Conversion *source,
    const GArray *detections)
{
  const GstVideoInfo video = video_of (source);
  const gint width = setting_int (settings, "width");
  const gint height = setting_int (settings, "height");
  ExpectedBatch *batch = g_new (ExpectedBatch, 1);

  *batch = (ExpectedBatch){ video, width > 0 ? width : video.width,
    height > 0 ? height : video.height,
    setting_is (settings, "channels", "gray") ? 1 : 3,
    setting_int (settings, "batch-size"),
    g_array_new (FALSE, FALSE, sizeof (Entry)) };

  if (!cuts_regions (settings))
    add_region (batch, settings, (gdouble[]){ 0, 0, video.width, video.height },
        -1, "");
  add_listed_regions (batch, settings);
  for (guint i = 0; i < detections->len; i++) {
    const Detection *detection = &g_array_index (detections, Detection, i);
    const GstVideoRectangle box = detection->box;

    if (is_wanted (settings, detection->type))
      add_region (batch, settings, (gdouble[]){ box.x, box.y, box.w, box.h },
          detection->id, detection->type);
  }
  return batch;
}

void
expected_batch_free (ExpectedBatch *batch)
{
  g_array_unref (batch->entries);
  g_free (batch);
}

/* Values. */

/* Video that stands for the tensor. The reference does not round its codes. */
#define DEEP_RGB "video/x-raw,format=GBR_12LE,colorimetry=sRGB"
#define DEEP_GRAY "video/x-raw,format=GRAY16_LE"

static GstCaps *
caps_for_tensor (gint channels, gint width, gint height)
{
  GstCaps *caps = gst_caps_from_string (channels == 3 ? DEEP_RGB : DEEP_GRAY);

  gst_caps_set_simple (caps, "width", G_TYPE_INT, width, "height", G_TYPE_INT,
      height, NULL);
  return caps;
}

ExpectedSample *
expect_entry (Settings *settings, const Conversion *source, GstBuffer *plain,
    const ExpectedBatch *batch, const Entry *entry)
{
  const gsize count = (gsize) batch->width * batch->height;
  const gdouble largest = batch->channels == 3 ? 4095 : 65535;
  g_autoptr (GstCaps) caps =
      caps_for_tensor (batch->channels, batch->width, batch->height);
  ExpectedSample *values = g_new (ExpectedSample, count * batch->channels);
  Conversion conversion = *source;

  conversion.method = setting_text (settings, "method");
  conversion.color_mode = setting_text (settings, "color-mode");
  conversion.border_color = (guint32) setting_number (settings, "border-color");
  conversion.crop = entry->in_frame;
  conversion.picture = entry->in_tensor;
  g_autoptr (ExpectedFrame) frame = expect_frame (&conversion, plain, caps);

  for (gint channel = 0; channel < batch->channels; channel++) {
    const ExpectedSample *codes =
        frame->components[setting_is (settings, "channels", "bgr") ? 2 - channel
                                                                   : channel];

    for (gsize i = 0; i < count; i++)
      values[channel * count + i] = (ExpectedSample){ codes[i].exact / largest,
        codes[i].low / largest, codes[i].high / largest, codes[i].is_border };
  }
  return values;
}

gboolean
converts_light (Settings *settings, const Conversion *source)
{
  g_autoptr (GstCaps) input = input_caps_of (source);
  g_autoptr (GstCaps) output = caps_for_tensor (3, 1, 1);

  return !g_str_has_prefix (source->from, "IYUV") &&
      describe_color_conversion (input, output,
          setting_text (settings, "color-mode"))
          .converts_light;
}
