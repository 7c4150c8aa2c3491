#include "filtered.h"

#include <math.h>

/* Half a code for rounding, and a little for float32. This is tighter than the
 * promise of one code, so that a bias would show. */
#define TOLERANCE 0.52
/* On 16 bits float32 takes more of the code, and bias is measured apart. */
#define MOST_BIAS 0.1
#define SAMPLES_FOR_BIAS 2000

const gchar *const filter_formats[28] = { "RGBA", "BGRA", "ARGB", "ABGR",
  "RGBx", "BGRx", "xRGB", "xBGR", "GRAY8", "I420", "NV12", "YV12", "NV21",
  "Y42B", "Y444", "AYUV", "YUY2", "UYVY", "RGB", "BGR", "P010_10LE",
  "I420_10LE", "I422_10LE", "Y444_10LE", "ARGB64", "RGBA64_LE", "GRAY16_LE",
  "GRAY16_BE" };
const gchar *const samplings[2] = { "buffer", "image" };
const gchar *const borders[4] = { "clamp", "mirror", "wrap", "black" };
const gdouble lopsided[12] = { 1, 0.5, -1, 0, 2, 3, 0, -0.25, 0, 1, 0.75, 1 };

void
set_filter (GstElement *element, const Filter *filter)
{
  const Filter full = with_defaults (*filter);
  g_autoptr (GString) mask = g_string_new (NULL);
  g_autoptr (GString) regions = g_string_new (NULL);

  for (guint i = 0; i < full.mask_width * full.mask_height; i++) {
    gchar number[G_ASCII_DTOSTR_BUF_SIZE];

    g_string_append (mask,
        g_ascii_dtostr (number, sizeof number, full.mask[i]));
    g_string_append_c (mask, (i + 1) % full.mask_width == 0 ? ';' : ',');
  }
  for (guint i = 0; full.roi_type == NULL && i < full.n_regions; i++)
    g_string_append_printf (regions, "%s%d,%d,%d,%d", i > 0 ? ";" : "",
        full.regions[i].x, full.regions[i].y, full.regions[i].width,
        full.regions[i].height);

  gst_util_set_object_arg (G_OBJECT (element), "filter", full.name);
  gst_util_set_object_arg (G_OBJECT (element), "components", full.components);
  gst_util_set_object_arg (G_OBJECT (element), "border", full.border);
  g_object_set (element, "sigma", full.sigma, "sigma-color", full.sigma_color,
      "radius", full.radius, "block-size", full.block_size, "amount",
      full.amount, "scale", full.scale, "offset", full.offset, "normalize",
      !full.unnormalized, "mask", mask->str, "regions", regions->str,
      "roi-type", full.roi_type, "region-margin", full.margin, "invert-regions",
      full.invert, NULL);
}

/* The frame's size, and that of its chroma samples, in luma pixels. */
typedef struct
{
  gint size[2];
  gint grain[2];
} Canvas;

static void
fit_span (gint *start, gint *length, gdouble margin, gint size, gint grain)
{
  const gint more = (gint) ceil (*length * margin - 1e-9);
  const gint from = CLAMP (*start - more, 0, size);
  const gint to = CLAMP (*start + *length + more, 0, size);

  *start = from / grain * grain;
  *length =
      from < to ? MIN ((to + grain - 1) / grain * grain, size) - *start : 0;
}

static Area
fitted (const Filter *filter, const Canvas *canvas, guint index)
{
  Area area = filter->regions[index];

  fit_span (&area.x, &area.width, filter->margin, canvas->size[0],
      canvas->grain[0]);
  fit_span (&area.y, &area.height, filter->margin, canvas->size[1],
      canvas->grain[1]);
  return area;
}

static gboolean
has_regions (const Filter *filter)
{
  return filter->n_regions > 0 || filter->roi_type != NULL;
}

static void
apply_anywhere (const Filter *filter, const Canvas *canvas, const Image *image,
    const Image *rgb, gdouble *result)
{
  const gint block = (gint) MIN (filter->block_size, G_MAXINT);

  if (!is_one_of (filter, "pixelate")) {
    apply_filter (filter, image, rgb, result);
  } else if (!has_regions (filter) || filter->invert) {
    pixelate (image, &(Area){ 0, 0, canvas->size[0], canvas->size[1] },
        block != 0 ? block : 16, result);
  } else {
    for (guint i = 0; i < filter->n_regions; i++) {
      const Area area = fitted (filter, canvas, i);
      const gint eighth = (MAX (area.width, area.height) + 7) / 8;

      pixelate (image, &area, block != 0 ? block : MAX (eighth, 1), result);
    }
  }
}

static gboolean
is_selected (const Filter *filter, const Canvas *canvas, const Image *image,
    gint index)
{
  gboolean inside = FALSE;

  for (guint i = 0; i < filter->n_regions && !inside; i++)
    inside = is_in_area (image, index, fitted (filter, canvas, i));
  return !has_regions (filter) || inside != filter->invert;
}

static gdouble
offset_of (const Filter *filter)
{
  return is_one_of (filter, EDGE_FILTERS " convolve") ? filter->offset : 0;
}

/* One component of one field of a frame. */
typedef struct
{
  guint component;
  gint field;
  gint fields;
  gboolean chroma;
  gboolean alpha;
  gdouble largest;
  gdouble black;
  gdouble range;
} Part;

static Part
part_of (const GstVideoFrame *frame, guint component, gint field)
{
  const gint depth = (gint) GST_VIDEO_FRAME_COMP_DEPTH (frame, component);
  const gdouble unit = 1 << (depth - 8);
  Part part = {
    .component = component,
    .field = field,
    .fields = GST_VIDEO_FRAME_IS_INTERLACED (frame) ? 2 : 1,
    .alpha = component == 3,
    .chroma = GST_VIDEO_INFO_IS_YUV (&frame->info) && component % 3 != 0,
    .largest = (1 << depth) - 1,
  };
  const gboolean limited = !part.alpha &&
      frame->info.colorimetry.range == GST_VIDEO_COLOR_RANGE_16_235;

  part.black = unit * (part.chroma ? 128 : limited ? 16 : 0);
  part.range = limited ? unit * (part.chroma ? 224 : 219) : part.largest;
  return part;
}

static gint
code_at (const GstVideoFrame *frame, const Part *part, gssize x, gssize y)
{
  const GstVideoFormatInfo *format = frame->info.finfo;
  const guint component = part->component;
  /* GStreamer has P010's V at an odd offset. */
  const guint8 *at = GST_VIDEO_FRAME_COMP_DATA (frame, component) +
      (format->depth[component] > 8 ? format->poffset[component] % 2 : 0) +
      (y * part->fields + part->field) *
          GST_VIDEO_FRAME_COMP_STRIDE (frame, component) +
      x * GST_VIDEO_FRAME_COMP_PSTRIDE (frame, component);

  if (format->depth[component] == 8)
    return *at;
  return (GST_VIDEO_FORMAT_INFO_IS_LE (format) ? GST_READ_UINT16_LE (at)
                                               : GST_READ_UINT16_BE (at)) >>
      format->shift[component] &
      (gint) part->largest;
}

static Image
image_of (const GstVideoFrame *frame, const Part *part)
{
  const GstVideoFormatInfo *format = frame->info.finfo;
  const gint rows = GST_VIDEO_FRAME_COMP_HEIGHT (frame, part->component);
  Image image = {
    .width = GST_VIDEO_FRAME_COMP_WIDTH (frame, part->component),
    .height = (rows - part->field + part->fields - 1) / part->fields,
    .step_x = 1 << format->w_sub[part->component],
    .step_y = part->fields << format->h_sub[part->component],
    .first_y = part->field << format->h_sub[part->component],
  };

  image.values = g_new0 (gdouble, (gsize) image.width * image.height);
  for (gint i = 0; i < image.width * image.height; i++)
    image.values[i] = (code_at (frame, part, i % image.width, i / image.width) -
                          part->black) /
        part->range;
  return image;
}

static gboolean
is_filtered (const Filter *filter, const Part *part)
{
  const gboolean luma_only = g_str_equal (filter->components, "luma") ||
      (g_str_equal (filter->components, "auto") &&
          is_one_of (filter, "sharpen " MORPHOLOGY " " EDGE_FILTERS));

  return part->alpha ? g_str_equal (filter->components, "all")
                     : !(part->chroma && luma_only);
}

static gdouble
tolerance_of (const Filter *filter, const Part *part)
{
  if (part->largest < 65535 || is_one_of (filter, "median " MORPHOLOGY))
    return TOLERANCE;
  return window_of (filter) > 31 || gain_of (filter) > 4
      ? MAX (1, 65536 / 16384.0 * gain_of (filter))
      : 1;
}

static void
assert_part (const GstVideoFrame *to, const Part *part, const Image *images,
    const Filter *filter)
{
  const GstVideoFormatInfo *format = to->info.finfo;
  const Canvas canvas = { { to->info.width, to->info.height },
    { 1 << format->w_sub[1], format->h_sub[1] != 0 ? 2 * part->fields : 1 } };
  const Image *image = &images[part->component];
  const gboolean filtered = is_filtered (filter, part);
  const gboolean neutral = part->chroma && is_one_of (filter, EDGE_FILTERS);
  const gdouble offset = part->chroma || part->alpha ? 0 : offset_of (filter);
  const gdouble tolerance = tolerance_of (filter, part);
  const gint count = image->width * image->height;
  g_autofree gdouble *result = g_new0 (gdouble, count);
  gdouble bias = 0;

  if (filtered)
    apply_anywhere (filter, &canvas, image,
        GST_VIDEO_FORMAT_INFO_IS_RGB (format) && !part->alpha ? images : NULL,
        result);
  for (gint i = 0; i < count; i++) {
    const gboolean changes =
        (filtered || neutral) && is_selected (filter, &canvas, image, i);
    const gdouble value = changes ? result[i] + offset : image->values[i];
    const gdouble expected =
        CLAMP (part->black + value * part->range, 0, part->largest);
    const gint got = code_at (to, part, i % image->width, i / image->width);

    bias += (got - expected) / count;
    if (fabs (got - expected) > (changes ? tolerance : TOLERANCE))
      ck_abort_msg ("%s (window %u, %s, %u regions) on %s %dx%d: component %u "
                    "is %d at %d,%d, not %g",
          filter->name, window_of (filter), filter->border, filter->n_regions,
          format->name, to->info.width, to->info.height, part->component, got,
          i % image->width, i / image->width * part->fields + part->field,
          expected);
  }
  /* Larger windows and blocks give a few values, each many times. */
  if (count >= SAMPLES_FOR_BIAS && window_of (filter) <= 31 &&
      !is_one_of (filter, "pixelate"))
    fail_unless (fabs (bias) < MOST_BIAS, "%s on %s has a bias of %g",
        filter->name, format->name, bias);
}

void
assert_filtered (GstBuffer *input, const GstVideoInfo *info, GstBuffer *output,
    const Filter *filter)
{
  const guint n_components = GST_VIDEO_INFO_N_COMPONENTS (info);
  const Filter full = with_defaults (*filter);
  GstVideoFrame from;
  GstVideoFrame to;

  fail_unless (gst_video_frame_map (&from, info, input, GST_MAP_READ));
  fail_unless (gst_video_frame_map (&to, info, output, GST_MAP_READ));

  for (gint field = 0; field < part_of (&from, 0, 0).fields; field++) {
    Image images[GST_VIDEO_MAX_COMPONENTS] = { 0 };
    Part parts[GST_VIDEO_MAX_COMPONENTS];

    for (guint i = 0; i < n_components; i++) {
      parts[i] = part_of (&from, i, field);
      images[i] = image_of (&from, &parts[i]);
    }
    for (guint i = 0; i < n_components; i++)
      assert_part (&to, &parts[i], images, &full);
    for (guint i = 0; i < n_components; i++)
      g_free (images[i].values);
  }
  gst_video_frame_unmap (&to);
  gst_video_frame_unmap (&from);
}

void
check_frame (Rig *rig, const GstVideoInfo *info, Layout layout,
    const Filter *filter)
{
  g_autoptr (GstBuffer) input = random_buffer (info->size);

  g_autoptr (GstBuffer) output =
      rig_process (rig, lay_out (input, info, layout));
  assert_filtered (input, info, output, filter);
}

void
check_filter (Rig *rig, const Filter *filter, const gchar *format, guint width,
    guint height)
{
  set_filter (rig->element, filter);

  const GstVideoInfo info = set_video_caps (rig, format, width, height);
  check_frame (rig, &info, LAYOUT_PLAIN, filter);
}

void
check_fields (Rig *rig, const Filter *filter, const gchar *format, guint width,
    guint height)
{
  GstVideoInfo info;

  gst_video_info_set_interlaced_format (&info,
      gst_video_format_from_string (format),
      GST_VIDEO_INTERLACE_MODE_INTERLEAVED, width, height);
  set_filter (rig->element, filter);
  gst_harness_set_src_caps (rig->harness, gst_video_info_to_caps (&info));
  check_frame (rig, &info, LAYOUT_PLAIN, filter);
}

gfloat *
filter_tensor (Rig *rig, const Filter *filter, Shape shape,
    const gfloat *values)
{
  const gsize size = sizeof *values * shape.width * shape.height * shape.batch;
  g_autofree gchar *caps = g_strdup_printf (TENSOR_CAPS ("float32", "%u:%u:%u"),
      shape.width, shape.height, shape.batch);
  gfloat *result = g_malloc0 (size);

  set_filter (rig->element, filter);
  gst_harness_set_src_caps_str (rig->harness, caps);

  g_autoptr (GstBuffer) output =
      rig_process (rig, gst_buffer_new_memdup (values, size));
  assert_equals_uint64 (gst_buffer_get_size (output), size);
  gst_buffer_extract (output, 0, result, size);
  return result;
}

void
check_tensor (Rig *rig, const Filter *filter, Shape shape, gdouble largest)
{
  const Filter full = with_defaults (*filter);
  const gint area = (gint) (shape.width * shape.height);
  const gsize count = (gsize) area * shape.batch;
  const Canvas canvas = { { (gint) shape.width, (gint) shape.height },
    { 1, 1 } };
  const gdouble tolerance = is_one_of (&full, "median " MORPHOLOGY)
      ? 0
      : 1e-5 * largest * gain_of (&full);
  g_autoptr (GRand) random = g_rand_new_with_seed (count);
  g_autofree gfloat *given = g_new0 (gfloat, count);
  g_autofree gdouble *values = g_new0 (gdouble, count);
  g_autofree gdouble *result = g_new0 (gdouble, area);

  for (gsize i = 0; i < count; i++)
    values[i] = given[i] =
        (gfloat) g_rand_double_range (random, -largest, largest);

  g_autofree gfloat *got = filter_tensor (rig, filter, shape, given);
  for (gsize first = 0; first < count; first += area) {
    const Image image = { canvas.size[0], canvas.size[1], 1, 1, 0,
      values + first };

    apply_anywhere (&full, &canvas, &image, NULL, result);
    for (gint i = 0; i < area; i++) {
      const gboolean changes = is_selected (&full, &canvas, &image, i);
      const gdouble expected =
          changes ? result[i] + offset_of (&full) : image.values[i];

      if (!(fabs (got[first + i] - expected) <= (changes ? tolerance : 0)))
        ck_abort_msg ("%s (window %u, %s) on %ux%ux%u floats: %g at "
                      "%" G_GSIZE_FORMAT ", not %g",
            full.name, window_of (&full), full.border, shape.batch,
            shape.height, shape.width, got[first + i], first + i, expected);
    }
  }
}
