/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "convertreference.h"

#include <math.h>

#include "colorreference.h"

#define ALPHA GST_VIDEO_COMP_A

/* Where sum(w*alpha) is under this share of sum(|w|*alpha), both sums of the
 * weighted mean may be off by SUM_ERROR of the latter. */
#define NEARLY_CANCELLED 0.25
#define SUM_ERROR 1e-6

guint8 *
sample_address (const GstVideoFrame *frame, guint component, gint x, gint y)
{
  /* GStreamer 1.22 gives the offset of P010's V in samples, not in bytes. */
  const guint offset = GST_VIDEO_FRAME_COMP_POFFSET (frame, component);
  const gboolean is_deep = GST_VIDEO_FRAME_COMP_DEPTH (frame, component) > 8;

  return GST_VIDEO_FRAME_COMP_DATA (frame, component) +
      (is_deep && offset == 1) +
      (gssize) y * GST_VIDEO_FRAME_COMP_STRIDE (frame, component) +
      (gssize) x * GST_VIDEO_FRAME_COMP_PSTRIDE (frame, component);
}

guint
read_word (const GstVideoFrame *frame, guint component, gint x, gint y)
{
  const guint8 *sample = sample_address (frame, component, x, y);

  if (GST_VIDEO_FRAME_COMP_DEPTH (frame, component) == 8)
    return *sample;
  return GST_VIDEO_FORMAT_INFO_IS_LE (frame->info.finfo)
      ? GST_READ_UINT16_LE (sample)
      : GST_READ_UINT16_BE (sample);
}

static guint
largest_code (const GstVideoFormatInfo *format)
{
  return (1U << format->depth[0]) - 1;
}

guint
read_sample (const GstVideoFrame *frame, guint component, gint x, gint y)
{
  const GstVideoFormatInfo *format = frame->info.finfo;

  return read_word (frame, component, x, y) >> format->shift[component] &
      largest_code (format);
}

/* Weights along one axis. */

/* The samples of one component along one axis. */
typedef struct
{
  /* The crop or the picture, in pixels. */
  gint start;
  gint length;
  /* The frame's length. Samples outside the frame do not exist. */
  gint size;
  gboolean is_subsampled;
  gboolean is_cosited;
  gboolean has_fields;
} Grid;

static gint
first_of (const Grid *grid)
{
  return MAX (grid->start, 0) >> grid->is_subsampled;
}

static gint
last_of (const Grid *grid)
{
  return (MIN (grid->start + grid->length, grid->size) - 1) >>
      grid->is_subsampled;
}

static gint64
step_of (const Grid *grid)
{
  return 1 << (grid->is_subsampled + grid->has_fields);
}

/* In half pixels from the start. @index may lie outside the frame. */
static gint64
position_of (const Grid *grid, gint64 index)
{
  const gint64 parity = index & 1;
  gint64 position = 4 * index + (grid->is_cosited ? 1 : 2);

  if (!grid->is_subsampled)
    position = 2 * index + 1;
  else if (grid->is_cosited && grid->has_fields)
    position = 4 * (index - parity) + 2 * parity + 1;
  return position - 2 * (gint64) grid->start;
}

/* Distances are integers, in units of 1 / (2 * to->length) input pixels. */
static gint64
distance_between (const Grid *from, gint64 input, const Grid *to, gint output)
{
  return position_of (from, input) * to->length -
      position_of (to, output) * from->length;
}

/* Mitchell and Netravali's family. */
static gdouble
cubic (gdouble x, gdouble b, gdouble c)
{
  if (x < 1)
    return ((12 - 9 * b - 6 * c) * x * x * x + (-18 + 12 * b + 6 * c) * x * x +
               6 - 2 * b) /
        6;
  if (x < 2)
    return ((-b - 6 * c) * x * x * x + (6 * b + 30 * c) * x * x +
               (-12 * b - 48 * c) * x + 8 * b + 24 * c) /
        6;
  return 0;
}

static gdouble
sinc (gdouble x)
{
  return x == 0 ? 1 : sin (G_PI * x) / (G_PI * x);
}

/* The radii are half a step of each side, in the units of @distance. */
static gdouble
weight_of (const gchar *method, gint64 distance, gint64 input_radius,
    gint64 output_radius)
{
  const gint64 radius = g_str_equal (method, "bilinear")
      ? input_radius
      : MAX (input_radius, output_radius);
  const gdouble x = fabs ((gdouble) distance / (gdouble) (2 * radius));
  gdouble weight = fmax (1 - x, 0);

  if (g_str_equal (method, "area"))
    weight = fmax (0,
        (gdouble) (MIN (distance + input_radius, output_radius) -
            MAX (distance - input_radius, -output_radius)));
  else if (g_str_equal (method, "catrom"))
    weight = cubic (x, 0, 0.5);
  else if (g_str_equal (method, "mitchell"))
    weight = cubic (x, 1.0 / 3, 1.0 / 3);
  else if (g_str_equal (method, "lanczos"))
    weight = x < 3 ? sinc (x) * sinc (x / 3) : 0;

  /* Beside transparent samples, it matters that a root gives exactly 0. */
  return fabs (weight) < 1e-14 ? 0 : weight;
}

typedef struct
{
  gint index;
  gdouble weight;
} Tap;

static gboolean
is_in_field (const Grid *from, gint64 input, gint output)
{
  return !from->has_fields || (input & 1) == (output & 1);
}

/* @centre is within two samples of where @output lies. */
static gint
nearest_usable (const Grid *from, gint centre, const Grid *to, gint output)
{
  const gint middle = CLAMP (centre, first_of (from), last_of (from));
  const gint last = MIN (middle + 4, last_of (from));
  gint nearest = first_of (from);
  gint64 least = G_MAXINT64;

  for (gint i = MAX (middle - 4, first_of (from)); i <= last; i++) {
    const gint64 distance = ABS (distance_between (from, i, to, output));

    if (is_in_field (from, i, output) && distance <= least) {
      nearest = i;
      least = distance;
    }
  }
  return nearest;
}

/* Returns the Taps of the sample @output. */
static GArray *
taps_of (const gchar *method, const Grid *from, const Grid *to, gint output)
{
  const gint64 input_radius = step_of (from) * to->length;
  const gint64 output_radius = step_of (to) * from->length;
  const gint64 spacing = (gint64) to->length * (from->is_subsampled ? 4 : 2);
  const gint64 centre = -distance_between (from, 0, to, output) / spacing;
  const gint64 reach = 6 * MAX (input_radius, output_radius) / spacing + 4;
  GArray *taps = g_array_new (FALSE, FALSE, sizeof (Tap));
  gdouble all = 0;
  gdouble usable = 0;

  if (from->length == to->length)
    method = "bilinear2";
  for (gint64 i = centre - reach; i <= centre + reach; i++) {
    const Tap tap = { (gint) i,
      weight_of (method, distance_between (from, i, to, output), input_radius,
          output_radius) };

    if (!is_in_field (from, i, output) || tap.weight == 0)
      continue;
    all += tap.weight;
    if (i >= first_of (from) && i <= last_of (from)) {
      usable += tap.weight;
      g_array_append_val (taps, tap);
    }
  }

  for (guint i = 0; i < taps->len; i++)
    g_array_index (taps, Tap, i).weight /= usable;
  if (g_str_equal (method, "nearest-neighbour") || usable < all / 10) {
    const Tap tap = { nearest_usable (from, (gint) centre, to, output), 1 };

    g_array_set_size (taps, 0);
    g_array_append_val (taps, tap);
  }
  return taps;
}

static GPtrArray *
weigh_axis (const gchar *method, const Grid *from, const Grid *to)
{
  GPtrArray *axis =
      g_ptr_array_new_with_free_func ((GDestroyNotify) g_array_unref);

  for (gint i = first_of (to); i <= last_of (to); i++)
    g_ptr_array_add (axis, taps_of (method, from, to, i));
  return axis;
}

/* Resampling a component. */

typedef struct
{
  GstVideoInfo info;
  GstVideoRectangle picture;
} Side;

typedef struct
{
  const ConvertSettings *settings;
  const GstVideoFrame *frame;
  Side input;
  Side output;
  ColorConversion color;
  gboolean weighs_by_alpha;
} Job;

static Grid
columns_of (const Side *side, guint component)
{
  return (Grid){ side->picture.x, side->picture.w, side->info.width,
    side->info.finfo->w_sub[component] > 0,
    (side->info.chroma_site & GST_VIDEO_CHROMA_SITE_H_COSITED) != 0, FALSE };
}

static Grid
rows_of (const Job *job, const Side *side, guint component)
{
  return (Grid){ side->picture.y, side->picture.h, side->info.height,
    side->info.finfo->h_sub[component] > 0,
    (side->info.chroma_site & GST_VIDEO_CHROMA_SITE_V_COSITED) != 0,
    job->settings->has_fields != FALSE };
}

static gdouble
alpha_at (const Job *job, guint component, gint x, gint y)
{
  const GstVideoInfo *info = &job->frame->info;
  const gboolean has_fields = job->settings->has_fields;
  const gint top = has_fields ? 4 * (y / 2) + y % 2 : 2 * y;
  gdouble sum = 0;

  if (info->finfo->w_sub[component] == 0)
    return read_sample (job->frame, ALPHA, x, y);
  for (gint i = 0; i < 4; i++)
    sum += read_sample (job->frame, ALPHA, MIN (2 * x + i % 2, info->width - 1),
        MIN (top + i / 2 * (has_fields ? 2 : 1), info->height - 1));
  return sum / 4;
}

/* Of w*c, w*alpha*c, w*alpha and |w|*alpha. */
typedef struct
{
  gdouble plain;
  gdouble weighted;
  gdouble alpha;
  gdouble magnitude;
} Sums;

static Sums
apply_taps (const GArray *taps, const Sums *values, gsize stride)
{
  Sums sums = { 0 };

  for (guint i = 0; i < taps->len; i++) {
    const Tap *tap = &g_array_index (taps, Tap, i);
    const Sums *value = &values[tap->index * stride];

    sums.plain += tap->weight * value->plain;
    sums.weighted += tap->weight * value->weighted;
    sums.alpha += tap->weight * value->alpha;
    sums.magnitude += fabs (tap->weight) * value->magnitude;
  }
  return sums;
}

/* Returns the input's @component at each sample that the output's component
 * @target has in the picture. */
static Sums *
resample (const Job *job, guint component, guint target)
{
  const gchar *method = job->settings->method;
  const Grid from_x = columns_of (&job->input, component);
  const Grid from_y = rows_of (job, &job->input, component);
  const Grid to_x = columns_of (&job->output, target);
  const Grid to_y = rows_of (job, &job->output, target);
  g_autoptr (GPtrArray) across = weigh_axis (method, &from_x, &to_x);
  g_autoptr (GPtrArray) down = weigh_axis (method, &from_y, &to_y);
  const gsize width = across->len;
  g_autofree Sums *row = g_new0 (Sums, last_of (&from_x) + 1);
  g_autofree Sums *rows = g_new0 (Sums, width * (last_of (&from_y) + 1));
  Sums *result = g_new0 (Sums, width * down->len);

  for (gint y = first_of (&from_y); y <= last_of (&from_y); y++) {
    for (gint x = first_of (&from_x); x <= last_of (&from_x); x++) {
      const gdouble value = read_sample (job->frame, component, x, y);
      const gdouble alpha = job->weighs_by_alpha && component != ALPHA
          ? alpha_at (job, component, x, y)
          : 0;

      row[x] = (Sums){ value, alpha * value, alpha, alpha };
    }
    for (gsize x = 0; x < width; x++)
      rows[y * width + x] = apply_taps (across->pdata[x], row, 1);
  }
  for (gsize y = 0; y < down->len; y++) {
    for (gsize x = 0; x < width; x++)
      result[y * width + x] = apply_taps (down->pdata[y], rows + x, width);
  }
  return result;
}

/* Returns the colour, and in @error how far float32 may be from it. */
static gdouble
mean_of (const Sums *sums, gdouble largest, gdouble *error)
{
  const gdouble slack = SUM_ERROR * sums->magnitude;

  *error = 0;
  if (sums->magnitude == 0)
    return sums->plain;
  if (fabs (sums->alpha) <= slack) {
    *error = INFINITY;
    return sums->plain;
  }

  const gdouble mean = sums->weighted / sums->alpha;
  if (fabs (sums->alpha) < NEARLY_CANCELLED * sums->magnitude)
    *error = slack * (largest + fabs (mean)) / (fabs (sums->alpha) - slack);
  return mean;
}

static ExpectedSample
expect_color (const Job *job, Sums *const sums[3], gsize at, guint component)
{
  const GstVideoFormatInfo *format = job->input.info.finfo;
  ColorBounds bounds = { { INFINITY, INFINITY, INFINITY },
    { -INFINITY, -INFINITY, -INFINITY } };
  gdouble codes[3] = { 0 };
  gdouble errors[3] = { 0 };
  gdouble result[3];

  for (guint i = 0; i < 3 && sums[i] != NULL; i++)
    codes[i] = mean_of (&sums[i][at], largest_code (format), &errors[i]);
  convert_color (&job->color, codes, result, &bounds);

  const gdouble exact = result[component];
  const gdouble error = errors[0] + errors[1] + errors[2];
  if (isinf (error))
    return (ExpectedSample){ exact, -INFINITY, INFINITY, FALSE };
  for (guint corner = 0; corner < 8 && error > 0; corner++) {
    gdouble moved[3];

    for (guint i = 0; i < 3; i++)
      moved[i] = codes[i] + (corner >> i & 1 ? errors[i] : -errors[i]);
    convert_color (&job->color, moved, result, &bounds);
  }
  return (ExpectedSample){ exact, bounds.low[component], bounds.high[component],
    FALSE };
}

static ExpectedSample
expect_alpha (const Job *job, const Sums *sums, gsize at)
{
  const gdouble opacity =
      sums != NULL ? sums[at].plain / largest_code (job->input.info.finfo) : 1;
  const gdouble alpha = opacity * largest_code (job->output.info.finfo);

  return (ExpectedSample){ alpha, alpha, alpha, FALSE };
}

static ExpectedSample
expect_border (const Job *job, guint component)
{
  const guint32 argb = job->settings->border_color;
  gdouble codes[4];

  convert_border_color (&job->color.to, argb, codes);
  codes[ALPHA] = (argb >> 24) / 255.0 * largest_code (job->output.info.finfo);
  return (ExpectedSample){ codes[component], codes[component], codes[component],
    TRUE };
}

static ExpectedSample *
expect_component (const Job *job, guint component)
{
  const GstVideoInfo *info = &job->output.info;
  const gint width = GST_VIDEO_INFO_COMP_WIDTH (info, component);
  const gint height = GST_VIDEO_INFO_COMP_HEIGHT (info, component);
  const gdouble largest = largest_code (info->finfo);
  const Grid columns = columns_of (&job->output, component);
  const Grid rows = rows_of (job, &job->output, component);
  const ExpectedSample border = expect_border (job, component);
  ExpectedSample *samples = g_new (ExpectedSample, (gsize) width * height);
  Sums *sums[GST_VIDEO_MAX_COMPONENTS] = { NULL };
  gsize at = 0;

  for (guint i = 0; i < job->input.info.finfo->n_components; i++) {
    if ((i == ALPHA) == (component == ALPHA))
      sums[i] = resample (job, i, component);
  }
  for (gint y = 0; y < height; y++) {
    for (gint x = 0; x < width; x++) {
      ExpectedSample sample = border;

      if (x >= first_of (&columns) && x <= last_of (&columns) &&
          y >= first_of (&rows) && y <= last_of (&rows))
        sample = component == ALPHA ? expect_alpha (job, sums[ALPHA], at++)
                                    : expect_color (job, sums, at++, component);
      sample.exact = CLAMP (sample.exact, 0, largest);
      sample.low = CLAMP (sample.low, 0, largest);
      sample.high = CLAMP (sample.high, 0, largest);
      samples[(gsize) y * width + x] = sample;
    }
  }
  for (guint i = 0; i < GST_VIDEO_MAX_COMPONENTS; i++)
    g_free (sums[i]);
  return samples;
}

/* Geometry. */

/* gst_video_info_from_caps() ignores a chroma-site without a colorimetry. */
static Side
side_of (const GstCaps *caps)
{
  const gchar *site =
      gst_structure_get_string (gst_caps_get_structure (caps, 0),
          "chroma-site");
  GstVideoInfo usual;
  Side side;

  gst_video_info_from_caps (&side.info, caps);
  gst_video_info_set_format (&usual, side.info.finfo->format, side.info.width,
      side.info.height);
  side.info.chroma_site = site != NULL
      ? gst_video_chroma_site_from_string (site)
      : usual.chroma_site;
  side.picture = (GstVideoRectangle){ 0, 0, side.info.width, side.info.height };
  return side;
}

/* Shrinks @length to the fraction @numerator / @denominator of it. */
static void
shrink (gint *start, gint *length, gint64 numerator, gint64 denominator,
    gint unit)
{
  const gint64 size = *length;
  const gint64 twice = 2 * size * numerator;
  const gint64 units = (twice + unit * denominator) / (2 * denominator * unit);

  if ((twice + denominator) / (2 * denominator) == size)
    return;
  *length = (gint) MIN (MAX (units, 1) * unit, size);
  *start = (gint) ((size - *length) / 2 / unit * unit);
}

static void
add_borders (const Side *input, Side *output)
{
  const GstVideoInfo *info = &output->info;
  GstVideoRectangle *picture = &output->picture;
  /* The display aspect ratios, over a common denominator. */
  const gint64 crop = (gint64) input->picture.w * input->info.par_n *
      info->height * info->par_d;
  const gint64 frame =
      (gint64) info->width * info->par_n * input->picture.h * input->info.par_d;
  const gint row_unit = GST_VIDEO_INFO_IS_INTERLACED (info) ? 4 : 2;

  if ((2 * frame * info->height + crop) / (2 * crop) == info->height ||
      (2 * crop * info->width + frame) / (2 * frame) == info->width)
    return;
  if (crop > frame)
    shrink (&picture->y, &picture->h, frame, crop,
        info->finfo->h_sub[1] > 0 ? row_unit : 1);
  else
    shrink (&picture->x, &picture->w, crop, frame,
        info->finfo->w_sub[1] > 0 ? 2 : 1);
}

static gboolean
weighs_by_alpha (const Job *job)
{
  static const gchar *const with_lobes[] = { "catrom", "mitchell", "lanczos",
    NULL };

  return GST_VIDEO_INFO_HAS_ALPHA (&job->input.info) &&
      (GST_VIDEO_INFO_HAS_ALPHA (&job->output.info) ||
          !g_strv_contains (with_lobes, job->settings->method));
}

ExpectedFrame *
convert_reference (const ConvertSettings *settings, const GstVideoFrame *input,
    const GstCaps *input_caps, const GstCaps *output_caps)
{
  ExpectedFrame *expected = g_new0 (ExpectedFrame, 1);
  Job job = { settings, input, side_of (input_caps), side_of (output_caps),
    describe_color_conversion (input_caps, output_caps, settings->color_mode),
    FALSE };

  job.input.picture = settings->crop;
  if (settings->picture.w > 0)
    job.output.picture = settings->picture;
  if (settings->add_borders)
    add_borders (&job.input, &job.output);
  job.weighs_by_alpha = weighs_by_alpha (&job);
  for (guint i = 0; i < job.output.info.finfo->n_components; i++)
    expected->components[i] = expect_component (&job, i);
  return expected;
}

void
expected_frame_free (ExpectedFrame *frame)
{
  for (guint i = 0; i < GST_VIDEO_MAX_COMPONENTS; i++)
    g_free (frame->components[i]);
  g_free (frame);
}
