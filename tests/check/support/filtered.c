/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "filtered.h"

#include <math.h>

#include "regionreference.h"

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
  gst_util_set_object_arg (G_OBJECT (element), "region-shape", full.shape);
  g_object_set (element, "sigma", full.sigma, "sigma-color", full.sigma_color,
      "radius", full.radius, "block-size", full.block_size, "amount",
      full.amount, "scale", full.scale, "offset", full.offset, "normalize",
      !full.unnormalized, "mask", mask->str, "regions", regions->str,
      "roi-type", full.roi_type, "region-margin", full.margin, "invert-regions",
      full.invert, "region-feather", full.feather, NULL);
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

  if (!part->alpha)
    return !(part->chroma && luma_only);
  return g_str_equal (filter->components, "all") ||
      (g_str_equal (filter->components, "auto") &&
          is_one_of (filter, "gaussian box pixelate"));
}

static gdouble
tolerance_of (const Filter *filter, const Part *part)
{
  if (filter->tolerance != 0)
    return filter->tolerance;
  if (part->largest < 65535 || !is_filtered (filter, part) ||
      is_one_of (filter, "median " MORPHOLOGY))
    return TOLERANCE;
  return window_of (filter) > 31 || gain_of (filter) > 4
      ? MAX (1, 65536 / 16384.0 * gain_of (filter))
      : 1;
}

static Canvas
canvas_of (const GstVideoFrame *frame)
{
  const GstVideoFormatInfo *format = frame->info.finfo;
  const gint fields = GST_VIDEO_FRAME_IS_INTERLACED (frame) ? 2 : 1;

  return (Canvas){ { frame->info.width, frame->info.height },
    { 1 << format->w_sub[1], format->h_sub[1] != 0 ? 2 * fields : 1 }, fields };
}

/* The saturated values that the part has wherever the filter has a share. */
static gdouble *
filter_part (const GstVideoFrame *frame, const Part *part, const Image *images,
    Filter filter)
{
  const Canvas canvas = canvas_of (frame);
  const Image *image = &images[part->component];
  const gint count = image->width * image->height;
  const gdouble offset = part->chroma || part->alpha ? 0 : offset_of (&filter);
  gdouble *result = g_new0 (gdouble, count);

  /* Only components=all lets a black border make a frame transparent. */
  if (part->alpha && g_str_equal (filter.components, "auto") &&
      g_str_equal (filter.border, "black"))
    filter.border = "clamp";

  if (!is_filtered (&filter, part)) {
    if (!(part->chroma && is_one_of (&filter, EDGE_FILTERS)))
      memcpy (result, image->values, count * sizeof *result);
    return result;
  }
  apply_in_regions (&filter, &canvas, image,
      GST_VIDEO_INFO_IS_RGB (&frame->info) && !part->alpha ? images : NULL,
      result);
  for (gint i = 0; i < count; i++)
    result[i] = CLAMP (result[i] + offset, -part->black / part->range,
        (part->largest - part->black) / part->range);
  return result;
}

/* The code of a sample that gets @share of the @filtered image, whose alpha is
 * also the filtered one, and is off by @alpha_error. */
static gdouble
mixed_code (const Part *part, const Image *image, const Image *filtered,
    gint index, gdouble share, gdouble alpha_error)
{
  const gdouble from = image->values[index];

  if (image->alpha != NULL && filtered->alpha != NULL && share > 0 &&
      share < 1) {
    const gdouble weight =
        share * MAX (filtered->alpha[index] + alpha_error, 0);
    const gdouble total = weight + (1 - share) * image->alpha[index];

    share = total > 0 ? weight / total : share;
  }
  return part->black +
      part->range * (from + share * (filtered->values[index] - from));
}

typedef struct
{
  gdouble least;
  gdouble exact;
  gdouble most;
} Bounds;

/* A feather mixes results that are already rounded, by distances that are known
 * to a fiftieth of a pixel. A matte's mix is within one code, but except for
 * the blurs it too weights by the rounded alpha. */
static Bounds
bounds_of (const Filter *filter, const Canvas *canvas, const Part *part,
    const Image *image, const Image *filtered, gint index)
{
  const gdouble tolerance = tolerance_of (filter, part);
  const gboolean is_feathered = filter->feather > 0;
  const gboolean has_rounded_alpha = is_feathered ||
      (filter->matte != NULL && !is_one_of (filter, "gaussian box"));
  const gdouble alpha_error = has_rounded_alpha ? tolerance / part->largest : 0;
  gdouble share = share_of_filter (filter, canvas, image, index, 0);
  Bounds bounds = { INFINITY,
    mixed_code (part, image, filtered, index, share, 0), -INFINITY };

  for (guint i = 0; i < (has_rounded_alpha ? 4 : 1); i++) {
    if (is_feathered)
      share =
          share_of_filter (filter, canvas, image, index, i % 2 ? -0.02 : 0.02);

    const gdouble slack =
        fmin ((share > 0 ? tolerance : 0) + (share < 1 ? TOLERANCE : 0),
            is_feathered ? INFINITY : MAX (tolerance, 1));
    const gdouble code = mixed_code (part, image, filtered, index, share,
        i < 2 ? alpha_error : -alpha_error);

    bounds.least = MIN (bounds.least, code - slack);
    bounds.most = MAX (bounds.most, code + slack);
  }
  return bounds;
}

static void
assert_part (const GstVideoFrame *to, const Part *part, const Image *image,
    const Image *filtered, const Filter *filter)
{
  const GstVideoFormatInfo *format = to->info.finfo;
  const Canvas canvas = canvas_of (to);
  const gint count = image->width * image->height;
  gdouble bias = 0;

  for (gint i = 0; i < count; i++) {
    const Bounds bounds = bounds_of (filter, &canvas, part, image, filtered, i);
    const gint got = code_at (to, part, i % image->width, i / image->width);

    bias += (got - bounds.exact) / count;
    if (got < bounds.least || got > bounds.most)
      ck_abort_msg ("%s (window %u, %s, %u regions) on %s %dx%d: component %u "
                    "is %d at %d,%d, not %g",
          filter->name, window_of (filter), filter->border, filter->n_regions,
          format->name, to->info.width, to->info.height, part->component, got,
          i % image->width, i / image->width * part->fields + part->field,
          bounds.exact);
  }
  /* Larger windows and blocks give a few values, each many times. */
  if (count >= SAMPLES_FOR_BIAS && window_of (filter) <= 31 &&
      filter->feather == 0 && !is_one_of (filter, "pixelate"))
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
    Image filtered[GST_VIDEO_MAX_COMPONENTS] = { 0 };
    Part parts[GST_VIDEO_MAX_COMPONENTS];

    /* Backwards, so that alpha is there for the colours. */
    for (guint i = n_components; i-- > 0;) {
      parts[i] = part_of (&from, i, field);
      images[i] = image_of (&from, &parts[i]);
      images[i].alpha = parts[i].alpha ? NULL : images[3].values;
    }
    for (guint i = n_components; i-- > 0;) {
      filtered[i].alpha = filtered[3].values;
      filtered[i].values = filter_part (&from, &parts[i], images, full);
      assert_part (&to, &parts[i], &images[i], &filtered[i], &full);
    }
    for (guint i = 0; i < n_components; i++) {
      g_free (images[i].values);
      g_free (filtered[i].values);
    }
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
  const Canvas canvas = { { (gint) shape.width, (gint) shape.height }, { 1, 1 },
    1 };
  const gdouble tolerance = 1e-5 * largest * gain_of (&full);
  const gboolean is_exact = is_one_of (&full, "median " MORPHOLOGY);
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
      values + first, NULL };

    apply_in_regions (&full, &canvas, &image, NULL, result);
    for (gint i = 0; i < area; i++) {
      const gdouble share = share_of_filter (&full, &canvas, &image, i, 0);
      const gdouble change = result[i] + offset_of (&full) - image.values[i];
      const gdouble expected = share == 1
          ? result[i] + offset_of (&full)
          : image.values[i] + (share > 0 ? share * change : 0);
      const gdouble slack = full.feather == 0
          ? 0
          : fabs (change) * 0.02 / (full.feather + 1) + 1e-6 * largest;

      /* An exact result stays so unless a matte mixes it. */
      const gboolean is_rounded =
          share > 0 && (!is_exact || (share < 1 && full.matte != NULL));

      if (!(fabs (got[first + i] - expected) <=
              (is_rounded ? tolerance : 0) + slack))
        ck_abort_msg ("%s (window %u, %s) on %ux%ux%u floats: %g at "
                      "%" G_GSIZE_FORMAT ", not %g",
            full.name, window_of (&full), full.border, shape.batch,
            shape.height, shape.width, got[first + i], first + i, expected);
    }
  }
}
