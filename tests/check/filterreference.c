#include "filterreference.h"

#include <math.h>

/* Half a code for rounding, and a little for float32. This is tighter than the
 * promise of one code, so that a bias would show. */
#define TOLERANCE 0.52

/* One component of one field, as values from 0 (black) to 1 (white). */
typedef struct
{
  gint width;
  gint height;
  gint step_x;
  gint step_y;
  gdouble *values;
} Image;

static Filter
with_defaults (Filter filter)
{
  filter.name = filter.name != NULL ? filter.name : "gaussian";
  filter.components = filter.components != NULL ? filter.components : "auto";
  filter.sigma = filter.sigma != 0 ? filter.sigma : 2;
  filter.amount = filter.amount != 0 ? filter.amount : 1;
  filter.scale = filter.scale != 0 ? filter.scale : 1;
  return filter;
}

void
set_filter (GstElement *element, const Filter *filter)
{
  const Filter full = with_defaults (*filter);
  g_autoptr (GString) mask = g_string_new (NULL);

  for (guint i = 0; i < full.mask_width * full.mask_height; i++) {
    gchar number[G_ASCII_DTOSTR_BUF_SIZE];

    g_string_append (mask,
        g_ascii_dtostr (number, sizeof number, full.mask[i]));
    g_string_append_c (mask, (i + 1) % full.mask_width == 0 ? ';' : ',');
  }
  gst_util_set_object_arg (G_OBJECT (element), "filter", full.name);
  gst_util_set_object_arg (G_OBJECT (element), "components", full.components);
  g_object_set (element, "sigma", full.sigma, "radius", full.radius, "amount",
      full.amount, "scale", full.scale, "offset", full.offset, "normalize",
      !full.unnormalized, "mask", mask->str, NULL);
}

static gdouble
at (const Image *image, gint x, gint y)
{
  return image->values[CLAMP (y, 0, image->height - 1) * image->width +
      CLAMP (x, 0, image->width - 1)];
}

/* Returns @image blurred along one axis. */
static Image
blur (const Image *image, const Filter *filter, gboolean across)
{
  const gdouble step = across ? image->step_x : image->step_y;
  const gdouble sigma = filter->sigma / step;
  const gint radius = (gint) ceil (
      (filter->radius ? filter->radius : ceil (3 * filter->sigma)) / step);
  g_autofree gdouble *weights = g_new0 (gdouble, radius + 1);
  Image blurred = *image;
  gdouble total = 0;

  for (gint d = -radius; d <= radius; d++)
    total += weights[ABS (d)] = exp (-d * d / (2 * sigma * sigma));

  blurred.values = g_new0 (gdouble, (gsize) image->width * image->height);
  for (gint i = 0; i < image->width * image->height; i++) {
    for (gint d = -radius; d <= radius; d++)
      blurred.values[i] += weights[ABS (d)] / total *
          at (image, i % image->width + (across ? d : 0),
              i / image->width + (across ? 0 : d));
  }
  return blurred;
}

static gdouble
correlate (const Image *image, gint x, gint y, const gdouble *mask, gint width,
    gint height)
{
  gdouble sum = 0;

  for (gint i = 0; i < width * height; i++)
    sum += mask[i] *
        at (image, x + i % width - width / 2, y + i / width - height / 2);
  return sum;
}

static gdouble
divisor_of (const Filter *filter)
{
  gdouble sum = 0;
  gdouble magnitude = 0;

  for (guint i = 0; i < filter->mask_width * filter->mask_height; i++) {
    sum += filter->mask[i];
    magnitude += fabs (filter->mask[i]);
  }
  return !filter->unnormalized && fabs (sum) > 1e-6 * magnitude ? sum : 1;
}

static gdouble *
apply (const Image *image, const Filter *filter, gdouble offset)
{
  static const gdouble sobel_x[] = { -1, 0, 1, -2, 0, 2, -1, 0, 1 };
  static const gdouble sobel_y[] = { -1, -2, -1, 0, 0, 0, 1, 2, 1 };
  const Image across = blur (image, filter, TRUE);
  gdouble *result = blur (&across, filter, FALSE).values;
  const gdouble divisor = divisor_of (filter);

  g_free (across.values);
  for (gint i = 0; i < image->width * image->height; i++) {
    const gint x = i % image->width;
    const gint y = i / image->width;

    if (g_str_equal (filter->name, "sharpen"))
      result[i] =
          image->values[i] + filter->amount * (image->values[i] - result[i]);
    else if (g_str_equal (filter->name, "sobel"))
      result[i] = offset +
          filter->scale *
              hypot (correlate (image, x, y, sobel_x, 3, 3),
                  correlate (image, x, y, sobel_y, 3, 3));
    else if (g_str_equal (filter->name, "convolve"))
      result[i] = offset +
          filter->scale / divisor *
              correlate (image, x, y, filter->mask, (gint) filter->mask_width,
                  (gint) filter->mask_height);
  }
  return result;
}

static gint
sample_at (const GstVideoFrame *frame, guint component, gssize x, gssize y)
{
  return GST_VIDEO_FRAME_COMP_DATA (frame,
      component)[y * GST_VIDEO_FRAME_COMP_STRIDE (frame, component) +
      x * GST_VIDEO_FRAME_COMP_PSTRIDE (frame, component)];
}

static void
assert_field (const GstVideoFrame *from, const GstVideoFrame *to,
    guint component, gint field, gint fields, const Filter *filter)
{
  const gboolean yuv = GST_VIDEO_INFO_IS_YUV (&from->info);
  const gboolean limited =
      from->info.colorimetry.range == GST_VIDEO_COLOR_RANGE_16_235;
  const gboolean chroma = yuv && component > 0;
  const gboolean alpha = component == 3;
  const gboolean is_sobel = g_str_equal (filter->name, "sobel");
  const gboolean luma_only = g_str_equal (filter->components, "luma") ||
      (g_str_equal (filter->components, "auto") &&
          (is_sobel || g_str_equal (filter->name, "sharpen")));
  const gboolean filtered =
      alpha ? g_str_equal (filter->components, "all") : !(chroma && luma_only);
  const gdouble black = chroma ? 128 : limited && !alpha ? 16 : 0;
  const gdouble range = limited && !alpha ? (chroma ? 224 : 219) : 255;
  Image image = {
    .width = GST_VIDEO_FRAME_COMP_WIDTH (from, component),
    .height =
        (GST_VIDEO_FRAME_COMP_HEIGHT (from, component) - field + fields - 1) /
        fields,
    .step_x = chroma ? 2 : 1,
    .step_y = (chroma ? 2 : 1) * fields,
  };
  g_autofree gdouble *values =
      g_new0 (gdouble, (gsize) image.width * image.height);

  image.values = values;
  for (gint i = 0; i < image.width * image.height; i++)
    values[i] = (sample_at (from, component, i % image.width,
                     i / image.width * fields + field) -
                    black) /
        range;

  g_autofree gdouble *result =
      apply (&image, filter, chroma || alpha ? 0 : filter->offset);
  for (gint i = 0; i < image.width * image.height; i++) {
    const gint y = i / image.width * fields + field;
    const gdouble value = filtered ? result[i]
        : chroma && is_sobel       ? 0
                                   : values[i];
    const gdouble expected = CLAMP (black + value * range, 0, 255);
    const gint got = sample_at (to, component, i % image.width, y);

    if (fabs (got - expected) > TOLERANCE)
      ck_abort_msg ("%s (sigma %g, mask %ux%u) on %s %dx%d: component %u is %d "
                    "at %d,%d, not %g",
          filter->name, filter->sigma, filter->mask_width, filter->mask_height,
          GST_VIDEO_INFO_NAME (&from->info), from->info.width,
          from->info.height, component, got, i % image.width, y, expected);
  }
}

void
assert_filtered (GstBuffer *input, const GstVideoInfo *info, GstBuffer *output,
    const Filter *filter)
{
  const Filter full = with_defaults (*filter);
  GstVideoFrame from;
  GstVideoFrame to;

  fail_unless (gst_video_frame_map (&from, info, input, GST_MAP_READ));
  fail_unless (gst_video_frame_map (&to, info, output, GST_MAP_READ));

  const gint fields = GST_VIDEO_FRAME_IS_INTERLACED (&from) ? 2 : 1;
  for (guint component = 0; component < GST_VIDEO_INFO_N_COMPONENTS (info);
       component++) {
    for (gint field = 0; field < fields; field++)
      assert_field (&from, &to, component, field, fields, &full);
  }
  gst_video_frame_unmap (&to);
  gst_video_frame_unmap (&from);
}
