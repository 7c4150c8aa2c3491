/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "converted.h"

#include <gst/base/gstbasetransform.h>
#include <math.h>

/* In code values. Chance adds to it in a small frame. */
#define MOST_BIAS 0.02

const gchar *const convert_formats[] = { "RGBA", "BGRA", "ARGB", "ABGR", "RGBx",
  "BGRx", "xRGB", "xBGR", "AYUV", "VUYA", "RGB", "BGR", "GBR", "RGBP", "BGRP",
  "Y444", "GBRA", "I420", "YV12", "IYUV", "A420", "NV12", "NV21", "NV16",
  "NV24", "Y42B", "YUY2", "UYVY", "YVYU", "GRAY8", "GRAY16_LE", "GRAY16_BE",
  "P010_10LE", "P016_LE", "I420_10LE", "I420_10BE", "I420_12LE", "I420_12BE",
  "I422_10LE", "I422_10BE", "I422_12LE", "I422_12BE", "Y444_10LE", "Y444_10BE",
  "Y444_12LE", "Y444_12BE", "Y444_16LE", "ARGB64", "RGBA64_LE" };

const gchar *const convert_methods[] = { "nearest-neighbour", "bilinear",
  "bilinear2", "catrom", "mitchell", "lanczos", "area" };

const gchar *
side_printf (const gchar *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_autofree gchar *text = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  return g_intern_string (text);
}

static GstCaps *
caps_of (const gchar *side)
{
  g_auto (GStrv) words = g_strsplit (side, " ", -1);
  g_auto (GStrv) size = g_strsplit (words[1], "x", 2);
  g_autoptr (GString) text = g_string_new (NULL);

  g_string_printf (text,
      "video/x-raw,format=%s,width=%s,height=%s,framerate=30/1,"
      "pixel-aspect-ratio=1/1",
      words[0], size[0], size[1]);
  for (guint i = 2; words[i] != NULL; i++) {
    g_auto (GStrv) field = g_strsplit (words[i], "=", 2);

    g_string_append_printf (text, ",%s=(%s)%s", field[0],
        strchr (field[1], '/') != NULL ? "fraction" : "string", field[1]);
  }
  return gst_caps_from_string (text->str);
}

GstCaps *
input_caps_of (const Conversion *conversion)
{
  GstCaps *caps = caps_of (conversion->from);

  if (conversion->crop_meta.w > 0)
    gst_caps_set_simple (caps, "width", G_TYPE_INT, conversion->crop_meta.w,
        "height", G_TYPE_INT, conversion->crop_meta.h, NULL);
  return caps;
}

/* Takes @caps. Elements list IYUV, which GstVideoInfo knows only as I420. */
static GstCaps *
without_alias (GstCaps *caps)
{
  const GstStructure *fields = gst_caps_get_structure (caps, 0);

  if (g_str_equal (gst_structure_get_string (fields, "format"), "IYUV")) {
    caps = gst_caps_make_writable (caps);
    gst_caps_set_simple (caps, "format", G_TYPE_STRING, "I420", NULL);
  }
  return caps;
}

static GstVideoInfo
info_of (const gchar *side)
{
  g_autoptr (GstCaps) caps = without_alias (caps_of (side));
  GstVideoInfo info;

  fail_unless (gst_video_info_from_caps (&info, caps), "bad caps: %s", side);
  return info;
}

static ConvertSettings
settings_of (const Conversion *conversion)
{
  const GstVideoInfo info = info_of (conversion->from);
  ConvertSettings settings = {
    .method = conversion->method ? conversion->method : "bilinear2",
    .color_mode = conversion->color_mode ? conversion->color_mode : "auto",
    .crop = { 0, 0, info.width, info.height },
    .add_borders = conversion->add_borders,
    .border_color =
        conversion->border_color ? conversion->border_color : 0xff000000,
    .has_fields = info.interlace_mode == GST_VIDEO_INTERLACE_MODE_INTERLEAVED ||
        conversion->is_interlaced,
    .picture = conversion->picture,
  };

  if (conversion->crop_meta.w > 0)
    settings.crop = (GstVideoRectangle){ 0, 0, conversion->crop_meta.w,
      conversion->crop_meta.h };
  if (conversion->crop.w > 0)
    settings.crop = conversion->crop;
  return settings;
}

static const gchar *
text_of (GstVideoRectangle area)
{
  return area.w > 0
      ? side_printf ("%d,%d,%d,%d", area.x, area.y, area.w, area.h)
      : "";
}

static void
set_properties (Rig *rig, const Conversion *conversion)
{
  const ConvertSettings settings = settings_of (conversion);
  GObject *element = G_OBJECT (rig->element);

  gst_util_set_object_arg (element, "method", settings.method);
  gst_util_set_object_arg (element, "color-mode", settings.color_mode);
  gst_util_set_object_arg (element, "crop", text_of (conversion->crop));
  g_object_set (element, "add-borders", settings.add_borders, "border-color",
      settings.border_color, NULL);
}

Rig *
convert_rig_new (const Conversion *conversion)
{
  Rig *rig = rig_new ("clconvertscale tile-size=%u", conversion->tile_size);

  set_properties (rig, conversion);
  gst_harness_set_sink_caps (rig->harness, caps_of (conversion->to));
  gst_harness_set_src_caps (rig->harness, input_caps_of (conversion));
  return rig;
}

/* The input. */

/* Maps the part of the plain frame @buffer that lies within the crop meta. */
static void
map_input (GstVideoFrame *frame, const Conversion *conversion,
    GstBuffer *buffer, GstMapFlags flags)
{
  const GstVideoInfo info = info_of (conversion->from);
  const GstVideoFormatInfo *format = info.finfo;
  GstVideoRectangle part = conversion->crop_meta;

  fail_unless (gst_video_frame_map (frame, &info, buffer, flags));
  if (part.w == 0)
    return;

  const GstVideoFrame whole = *frame;
  if (format->n_planes == 1 && format->w_sub[1] > 0)
    part.x &= ~1;
  for (guint i = 0; i < format->n_components; i++)
    frame->data[format->plane[i]] = (guint8 *) whole.data[format->plane[i]] +
        (sample_address (&whole, i, part.x >> format->w_sub[i],
             part.y >> format->h_sub[i]) -
            sample_address (&whole, i, 0, 0));
  frame->info.width = part.w;
  frame->info.height = part.h;
}

typedef struct
{
  GstVideoFrame frame;
  Content content;
  guint32 seed;
  GstVideoRectangle crop;
  gint patch_width;
  gint patch_height;
} Painter;

/* From 0 to 1, and the same for the same arguments. */
static gdouble
chance (const Painter *painter, guint stream, guint x, guint y)
{
  guint64 bits = painter->seed;
  const guint inputs[] = { stream, x, y };

  for (guint i = 0; i < G_N_ELEMENTS (inputs); i++) {
    bits = (bits + inputs[i]) * G_GUINT64_CONSTANT (0x9e3779b97f4a7c15);
    bits ^= bits >> 29;
  }
  return (gdouble) (bits >> 11) / 0x1p53;
}

static gdouble
noise_at (const Painter *painter, guint component, gint x, gint y)
{
  const gdouble noise = chance (painter, component, x, y);
  const gdouble patch = chance (painter, component + 4,
      x / painter->patch_width, y / painter->patch_height);

  return painter->patch_width * painter->patch_height > 4 ? (noise + patch) / 2
                                                          : noise;
}

/* @x and @y are those of the sample's first pixel. */
static gdouble
level_at (const Painter *painter, guint component, gint x, gint y)
{
  static const gdouble opacities[] = { 0, 0, 0.01, 1, 1000 };
  const GstVideoInfo *info = &painter->frame.info;
  const GstVideoRectangle *crop = &painter->crop;
  const gdouble noise = noise_at (painter, component, x, y);
  const gboolean is_cropped =
      x + (1 << info->finfo->w_sub[component]) <= crop->x ||
      y + (1 << info->finfo->h_sub[component]) <= crop->y ||
      x >= crop->x + crop->w || y >= crop->y + crop->h;

  if (painter->content == CONTENT_FLAT && !is_cropped)
    return chance (painter, component, 0, 0);
  if (painter->content == CONTENT_BRIGHTEST && !is_cropped)
    return 1;
  if (painter->content == CONTENT_HOLES && component == GST_VIDEO_COMP_A)
    return noise *
        opacities[(guint) (5 *
            chance (painter, 8, x / (9 * painter->patch_width),
                y / (7 * painter->patch_height)))];
  if (painter->content != CONTENT_SHADES || component == GST_VIDEO_COMP_A)
    return noise;

  const gdouble shade = pow (chance (painter, 9, x / 4, y / 4), 2);
  return GST_VIDEO_INFO_IS_YUV (info) && component > 0
      ? 0.5 + 0.2 * shade * (noise - 0.5)
      : shade * (0.8 + 0.25 * noise);
}

/* The unused bits of a word keep their noise. */
static void
paint_sample (Painter *painter, guint component, gint x, gint y)
{
  const GstVideoFrame *frame = &painter->frame;
  const GstVideoFormatInfo *format = frame->info.finfo;
  const guint largest = (1U << format->depth[component]) - 1;
  const gdouble level = level_at (painter, component,
      x << format->w_sub[component], y << format->h_sub[component]);
  const guint value = MIN ((guint) (level * (largest + 1)), largest);
  const guint shift = format->shift[component];
  const guint word =
      (read_word (frame, component, x, y) & ~(largest << shift)) |
      value << shift;
  guint8 *sample = sample_address (frame, component, x, y);

  if (largest == 255)
    *sample = word;
  else if (GST_VIDEO_FORMAT_INFO_IS_LE (format))
    GST_WRITE_UINT16_LE (sample, word);
  else
    GST_WRITE_UINT16_BE (sample, word);
}

GstBuffer *
paint_input (const Conversion *conversion, guint32 seed)
{
  const GstVideoInfo info = info_of (conversion->from);
  const GstVideoInfo output = info_of (conversion->to);
  const GstVideoRectangle crop = settings_of (conversion).crop;
  GstBuffer *buffer = random_buffer (info.size);
  Painter painter = { .content = conversion->content,
    .seed = seed,
    .crop = crop,
    .patch_width = 1 + 2 * crop.w / (3 * output.width),
    .patch_height = 1 + 2 * crop.h / (3 * output.height) };

  map_input (&painter.frame, conversion, buffer, GST_MAP_READWRITE);
  for (guint i = 0; i < GST_VIDEO_INFO_N_COMPONENTS (&info); i++) {
    for (gint y = 0; y < GST_VIDEO_FRAME_COMP_HEIGHT (&painter.frame, i); y++) {
      for (gint x = 0; x < GST_VIDEO_FRAME_COMP_WIDTH (&painter.frame, i); x++)
        paint_sample (&painter, i, x, y);
    }
  }
  gst_video_frame_unmap (&painter.frame);
  return buffer;
}

GstBuffer *
wrap_input (const Conversion *conversion, GstBuffer *plain)
{
  GstVideoInfo info = info_of (conversion->from);
  GstBuffer *buffer =
      gst_buffer_make_writable (lay_out (plain, &info, conversion->layout));

  if (conversion->is_interlaced)
    GST_BUFFER_FLAG_SET (buffer, GST_VIDEO_BUFFER_FLAG_INTERLACED);
  if (conversion->crop_meta.w == 0)
    return buffer;

  if (gst_buffer_get_video_meta (buffer) == NULL)
    gst_buffer_add_video_meta_full (buffer, GST_VIDEO_FRAME_FLAG_NONE,
        info.finfo->format, info.width, info.height, info.finfo->n_planes,
        info.offset, info.stride);

  GstVideoCropMeta *meta = gst_buffer_add_video_crop_meta (buffer);
  meta->x = conversion->crop_meta.x;
  meta->y = conversion->crop_meta.y;
  meta->width = conversion->crop_meta.w;
  meta->height = conversion->crop_meta.h;
  return buffer;
}

/* The output. */

typedef struct
{
  const Conversion *conversion;
  const gchar *name;
  GstVideoFrame frame;
} Result;

static gchar *
describe (const Conversion *conversion)
{
  const ConvertSettings settings = settings_of (conversion);

  return g_strdup_printf (
      "%s to %s, method=%s color-mode=%s crop=%s add-borders=%d "
      "border-color=%#x tile-size=%u, crop meta '%s', fields %d, content %d, "
      "layout %d",
      conversion->from, conversion->to, settings.method, settings.color_mode,
      text_of (conversion->crop), settings.add_borders, settings.border_color,
      conversion->tile_size, text_of (conversion->crop_meta),
      settings.has_fields, conversion->content, conversion->layout);
}

static void
assert_close (const Result *result, guint component,
    const ExpectedSample *expected)
{
  const GstVideoFrame *frame = &result->frame;
  const gint width = GST_VIDEO_FRAME_COMP_WIDTH (frame, component);
  const gint count = width * GST_VIDEO_FRAME_COMP_HEIGHT (frame, component);
  const gdouble bound = result->conversion->is_exact ? 1e-6 : 1;
  gdouble largest = 0;
  gint n_wrong = 0;
  gint worst = 0;

  for (gint i = 0; i < count; i++) {
    const gdouble value = read_sample (frame, component, i % width, i / width);
    const gdouble error =
        fmax (expected[i].low - value, value - expected[i].high);

    n_wrong += error > bound || isnan (expected[i].exact);
    if (error > largest) {
      largest = error;
      worst = i;
    }
  }
  fail_unless (n_wrong == 0,
      "%s: %d of %d samples of component %u are wrong; at %d,%d is %u, not "
      "%.3f",
      result->name, n_wrong, count, component, worst % width, worst / width,
      read_sample (frame, component, worst % width, worst / width),
      expected[worst].exact);
}

/* The mean difference from the rounded reference, in which a tie stays a half,
 * so that ties must go up as often as down. */
static void
assert_unbiased (const Result *result, guint component,
    const ExpectedSample *expected)
{
  const GstVideoFrame *frame = &result->frame;
  const GstVideoRectangle crop = settings_of (result->conversion).crop;
  const gint width = GST_VIDEO_FRAME_COMP_WIDTH (frame, component);
  const gint height = GST_VIDEO_FRAME_COMP_HEIGHT (frame, component);
  gdouble sum = 0;
  gdouble count = 0;

  for (gint i = 0; i < width * height; i++) {
    const gdouble exact = expected[i].exact;
    const gboolean is_tie = fabs (exact - floor (exact) - 0.5) < 1e-6;

    if (expected[i].is_border || expected[i].low != expected[i].high)
      continue;
    sum += read_sample (frame, component, i % width, i / width) -
        (is_tie ? exact : round (exact));
    count++;
  }

  /* An enlargement has no more independent samples than its input. */
  const gdouble independent =
      fmin (count, fmin (width, crop.w) * fmin (height, crop.h));
  fail_unless (count == 0 ||
          fabs (sum / count) <= MOST_BIAS + 2 / sqrt (independent),
      "%s: component %u has a bias of %.3f", result->name, component,
      sum / count);
}

static void
assert_flat (const Result *result, guint component,
    const ExpectedSample *expected)
{
  const GstVideoFrame *frame = &result->frame;
  const gint width = GST_VIDEO_FRAME_COMP_WIDTH (frame, component);
  const gint count = width * GST_VIDEO_FRAME_COMP_HEIGHT (frame, component);
  guint least = G_MAXUINT;
  guint most = 0;

  for (gint i = 0; i < count; i++) {
    const guint value = read_sample (frame, component, i % width, i / width);

    if (!expected[i].is_border) {
      least = MIN (least, value);
      most = MAX (most, value);
    }
  }
  fail_unless (least == most, "%s: component %u varies from %u to %u",
      result->name, component, least, most);
}

static void
assert_unused_bits_are_zero (const Result *result, guint component)
{
  const GstVideoFrame *frame = &result->frame;
  const guint shift = frame->info.finfo->shift[component];

  for (gint y = 0; y < GST_VIDEO_FRAME_COMP_HEIGHT (frame, component); y++) {
    for (gint x = 0; x < GST_VIDEO_FRAME_COMP_WIDTH (frame, component); x++) {
      if (read_word (frame, component, x, y) !=
          read_sample (frame, component, x, y) << shift)
        ck_abort_msg ("%s: component %u has unused bits set at %d,%d",
            result->name, component, x, y);
    }
  }
}

/* The x of RGBx, and the luma that completes a pair of YUY2. */
static void
assert_padding_is_filled (const Result *result)
{
  const GstVideoFrame *frame = &result->frame;
  const GstVideoFormatInfo *format = frame->info.finfo;
  const gint width = frame->info.width;
  const gboolean has_x =
      format->n_components == 3 && format->pixel_stride[0] == 4;
  const gboolean has_half_pair =
      format->n_planes == 1 && format->w_sub[1] > 0 && width % 2 == 1;
  /* The offsets of all four bytes add up to 6. */
  const gint from_red_to_x = 6 -
      (gint) (2 * format->poffset[0] + format->poffset[1] + format->poffset[2]);

  for (gint y = 0; y < frame->info.height; y++) {
    for (gint x = 0; x < width && has_x; x++) {
      if (sample_address (frame, 0, x, y)[from_red_to_x] != 255)
        ck_abort_msg ("%s: the padding at %d,%d is not 255", result->name, x,
            y);
    }
    if (has_half_pair &&
        read_word (frame, 0, width, y) != read_word (frame, 0, width - 1, y))
      ck_abort_msg ("%s: row %d does not repeat its last luma", result->name,
          y);
  }
}

static GstCaps *
output_caps_of (Rig *rig, const Conversion *conversion)
{
  g_autoptr (GstCaps) wanted = caps_of (conversion->to);
  GstCaps *caps = gst_pad_get_current_caps (rig->harness->sinkpad);

  fail_unless (gst_caps_is_subset (caps, wanted), "the output is not %s",
      conversion->to);
  return without_alias (caps);
}

ExpectedFrame *
expect_frame (const Conversion *conversion, GstBuffer *input,
    const GstCaps *output_caps)
{
  const ConvertSettings settings = settings_of (conversion);
  g_autoptr (GstCaps) input_caps = without_alias (input_caps_of (conversion));
  GstVideoFrame frame;

  map_input (&frame, conversion, input, GST_MAP_READ);
  ExpectedFrame *expected =
      convert_reference (&settings, &frame, input_caps, output_caps);
  gst_video_frame_unmap (&frame);
  return expected;
}

void
check_converted (Rig *rig, const Conversion *conversion)
{
  g_autofree gchar *description = describe (conversion);
  g_autoptr (GstBuffer) input =
      paint_input (conversion, g_str_hash (description));

  set_properties (rig, conversion);
  g_autoptr (GstBuffer) output =
      rig_process (rig, wrap_input (conversion, input));
  g_autoptr (GstCaps) caps = output_caps_of (rig, conversion);
  g_autoptr (ExpectedFrame) expected = expect_frame (conversion, input, caps);
  const GstVideoInfo info = info_of (conversion->to);
  const gboolean is_passthrough =
      gst_base_transform_is_passthrough (GST_BASE_TRANSFORM (rig->element));
  g_autofree gchar *name = g_strdup_printf ("%s, by %s", description,
      is_passthrough ? "passthrough" : plan_string (rig->element, "kernel"));
  Result result = { .conversion = conversion, .name = name };

  GST_INFO ("%s", name);
  fail_unless (
      gst_video_frame_map (&result.frame, &info, output, GST_MAP_READ));
  for (guint i = 0; i < GST_VIDEO_INFO_N_COMPONENTS (&info); i++) {
    assert_close (&result, i, expected->components[i]);
    if (conversion->content >= CONTENT_FLAT)
      assert_flat (&result, i, expected->components[i]);
    else
      assert_unbiased (&result, i, expected->components[i]);
    if (!is_passthrough)
      assert_unused_bits_are_zero (&result, i);
  }
  if (!is_passthrough)
    assert_padding_is_filled (&result);
  gst_video_frame_unmap (&result.frame);
}

const gchar *
check_conversion (const Conversion *conversion)
{
  g_autoptr (Rig) rig = convert_rig_new (conversion);

  check_converted (rig, conversion);
  return gst_base_transform_is_passthrough (GST_BASE_TRANSFORM (rig->element))
      ? "passthrough"
      : plan_string (rig->element, "kernel");
}

const gchar *
scaling_kernel (void)
{
  return is_gpu_family () ? "convert_tiled" : "convert_strips";
}
