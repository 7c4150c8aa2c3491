/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "filterreference.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

Filter
with_defaults (Filter filter)
{
  filter.name = filter.name != NULL ? filter.name : "gaussian";
  filter.components = filter.components != NULL ? filter.components : "auto";
  filter.border = filter.border != NULL ? filter.border : "clamp";
  filter.shape = filter.shape != NULL ? filter.shape : "rectangle";
  filter.sigma = filter.sigma != 0 ? filter.sigma : 2;
  filter.sigma_color = filter.sigma_color != 0 ? filter.sigma_color : 0.1;
  filter.amount = filter.amount != 0 ? filter.amount : 1;
  filter.scale = filter.scale != 0 ? filter.scale : 1;
  return filter;
}

gboolean
is_one_of (const Filter *filter, const gchar *names)
{
  return strstr (names, filter->name) != NULL;
}

static gint
count_of (const Image *image)
{
  return image->width * image->height;
}

/* -1 is black. */
static gint
bordered (const Filter *filter, gint index, gint count)
{
  if (index >= 0 && index < count)
    return index;
  if (g_str_equal (filter->border, "black"))
    return -1;
  if (g_str_equal (filter->border, "clamp") || count == 1)
    return CLAMP (index, 0, count - 1);

  const gboolean wraps = g_str_equal (filter->border, "wrap");
  while (index < 0 || index >= count) {
    if (wraps)
      index += index < 0 ? count : -count;
    else
      index = index < 0 ? -index : 2 * (count - 1) - index;
  }
  return index;
}

/* The sample @dx and @dy from the one at @index. */
static gdouble
near (const Filter *filter, const Image *image, gint index, gint dx, gint dy)
{
  const gint x = bordered (filter, index % image->width + dx, image->width);
  const gint y = bordered (filter, index / image->width + dy, image->height);

  return x < 0 || y < 0 ? 0 : image->values[y * image->width + x];
}

/* A black border has the alpha of the nearest edge pixel. */
static gdouble
alpha_near (const Filter *filter, const Image *image, gint index, gint dx,
    gint dy)
{
  const gint x = index % image->width + dx;
  const gint y = index / image->width + dy;

  if (g_str_equal (filter->border, "black"))
    return image->alpha[CLAMP (y, 0, image->height - 1) * image->width +
        CLAMP (x, 0, image->width - 1)];
  return image->alpha[bordered (filter, y, image->height) * image->width +
      bordered (filter, x, image->width)];
}

static gint
radius_of (const Filter *filter, gint step)
{
  const gdouble radius = filter->radius != 0 ? filter->radius
      : is_one_of (filter, "gaussian sharpen bilateral")
      ? ceil (3 * filter->sigma)
      : 1;

  return (gint) ceil (radius / step);
}

static gdouble
bell (gdouble distance, gdouble sigma)
{
  return exp (-distance * distance / (2 * sigma * sigma));
}

typedef enum
{
  GAUSSIAN,
  MEAN,
  LEAST,
  GREATEST,
} Kind;

static void
along_axis (const Filter *filter, Kind kind, const Image *image,
    gboolean across, gdouble *result)
{
  const gint step = across ? image->step_x : image->step_y;
  const gint radius = radius_of (filter, step);
  g_autofree gdouble *weights = g_new0 (gdouble, radius + 1);
  gdouble total = 0;

  for (gint d = -radius; d <= radius; d++)
    total += weights[ABS (d)] =
        kind == GAUSSIAN ? bell (d, filter->sigma / step) : 1;

  for (gint i = 0; i < count_of (image); i++) {
    gdouble value = kind < LEAST ? 0 : image->values[i];

    for (gint d = -radius; d <= radius; d++) {
      const gdouble tap =
          near (filter, image, i, across ? d : 0, across ? 0 : d);

      value = kind == LEAST  ? MIN (value, tap)
          : kind == GREATEST ? MAX (value, tap)
                             : value + tap * weights[ABS (d)] / total;
    }
    result[i] = value;
  }
}

/* @result may be the image's own values. */
static void
over_square (const Filter *filter, Kind kind, const Image *image,
    gdouble *result)
{
  Image across = *image;

  across.values = g_new0 (gdouble, count_of (image));
  along_axis (filter, kind, image, TRUE, across.values);
  along_axis (filter, kind, &across, FALSE, result);
  g_free (across.values);
}

static void
blur (const Filter *filter, const Image *image, gdouble *result)
{
  const Kind kind = is_one_of (filter, "box") ? MEAN : GAUSSIAN;

  over_square (filter, kind, image, result);
  if (image->alpha == NULL)
    return;

  g_autofree gdouble *sums = g_new0 (gdouble, count_of (image));
  g_autofree gdouble *totals = g_new0 (gdouble, count_of (image));
  Filter for_alpha = *filter;
  Image other = *image;

  for (gint i = 0; i < count_of (image); i++)
    sums[i] = image->values[i] * image->alpha[i];
  other.values = sums;
  over_square (filter, kind, &other, sums);

  if (g_str_equal (filter->border, "black"))
    for_alpha.border = "clamp";
  other.values = image->alpha;
  over_square (&for_alpha, kind, &other, totals);

  for (gint i = 0; i < count_of (image); i++)
    result[i] = totals[i] > 0 ? sums[i] / totals[i] : result[i];
}

static gdouble
correlate (const Filter *filter, const Image *image, gint index,
    const gdouble *mask, gint width, gint height)
{
  gdouble sum = 0;

  for (gint i = 0; i < width * height; i++) {
    if (mask[i] != 0)
      sum += mask[i] *
          near (filter, image, index, i % width - width / 2,
              i / width - height / 2);
  }
  return sum;
}

static gdouble
edge (const Filter *filter, const Image *image, gint index)
{
  static const struct
  {
    const gchar *name;
    gdouble masks[2][9];
  } edges[] = {
    { "sobel",
        { { -1, 0, 1, -2, 0, 2, -1, 0, 1 },
            { -1, -2, -1, 0, 0, 0, 1, 2, 1 } } },
    { "scharr",
        { { -3, 0, 3, -10, 0, 10, -3, 0, 3 },
            { -3, -10, -3, 0, 0, 0, 3, 10, 3 } } },
    { "prewitt",
        { { -1, 0, 1, -1, 0, 1, -1, 0, 1 },
            { -1, -1, -1, 0, 0, 0, 1, 1, 1 } } },
    { "roberts",
        { { 0, 0, 0, 0, 1, 0, 0, 0, -1 }, { 0, 0, 0, 0, 0, 1, 0, -1, 0 } } },
    { "laplacian", { { 0, 1, 0, 1, -4, 1, 0, 1, 0 }, { 0 } } },
  };
  guint i = 0;

  while (!g_str_equal (edges[i].name, filter->name))
    i++;
  return hypot (correlate (filter, image, index, edges[i].masks[0], 3, 3),
      correlate (filter, image, index, edges[i].masks[1], 3, 3));
}

static gdouble
mask_magnitude (const Filter *filter)
{
  gdouble magnitude = 0;

  for (guint i = 0; i < filter->mask_width * filter->mask_height; i++)
    magnitude += fabs (filter->mask[i]);
  return magnitude;
}

static gdouble
divisor_of (const Filter *filter)
{
  gdouble sum = 0;

  for (guint i = 0; i < filter->mask_width * filter->mask_height; i++)
    sum += filter->mask[i];
  return !filter->unnormalized && fabs (sum) > 1e-6 * mask_magnitude (filter)
      ? sum
      : 1;
}

static gint
compare (gconstpointer a, gconstpointer b)
{
  const gdouble difference = *(const gdouble *) a - *(const gdouble *) b;

  return (difference > 0) - (difference < 0);
}

/* The samples under the mask's non-zero entries, sorted. A @sign of -1 reflects
 * the mask. Returns how many there are. */
static gint
sort_shape (const Filter *filter, const Image *image, gint index, gint sign,
    gdouble window[63 * 63])
{
  const gint width = (gint) filter->mask_width;
  const gint height = (gint) filter->mask_height;
  gint count = 0;

  for (gint i = 0; i < width * height; i++) {
    if (filter->mask[i] != 0)
      window[count++] = near (filter, image, index,
          sign * (i % width - width / 2), sign * (i / width - height / 2));
  }
  qsort (window, count, sizeof *window, compare);
  return count;
}

static gdouble
median (const Filter *filter, const Image *image, gint index)
{
  const gint rx = radius_of (filter, image->step_x);
  const gint ry = radius_of (filter, image->step_y);
  gdouble window[63 * 63];
  gint count = 0;

  if (filter->mask != NULL)
    return window[sort_shape (filter, image, index, 1, window) / 2];

  for (gint dy = -ry; dy <= ry; dy++) {
    for (gint dx = -rx; dx <= rx; dx++)
      window[count++] = near (filter, image, index, dx, dy);
  }
  qsort (window, count, sizeof *window, compare);
  return window[count / 2];
}

/* @result may be the image's own values. */
static void
morph (const Filter *filter, Kind kind, gint sign, const Image *image,
    gdouble *result)
{
  if (filter->mask == NULL) {
    over_square (filter, kind, image, result);
    return;
  }

  g_autofree gdouble *extremes = g_new0 (gdouble, count_of (image));
  gdouble window[63 * 63];

  for (gint i = 0; i < count_of (image); i++) {
    const gint count = sort_shape (filter, image, i, sign, window);

    extremes[i] = window[kind == LEAST ? 0 : count - 1];
  }
  memcpy (result, extremes, count_of (image) * sizeof *result);
}

static gdouble
bilateral (const Filter *filter, const Image *image, const Image *rgb,
    gint index)
{
  const gint rx = radius_of (filter, image->step_x);
  const gint ry = radius_of (filter, image->step_y);
  /* Plain, and weighted by alpha. */
  gdouble sums[2] = { 0 };
  gdouble totals[2] = { 0 };

  for (gint dy = -ry; dy <= ry; dy++) {
    for (gint dx = -rx; dx <= rx; dx++) {
      gdouble weight =
          bell (hypot (dx * image->step_x, dy * image->step_y), filter->sigma);

      for (gint i = 0; i < (rgb != NULL ? 3 : 1); i++) {
        const Image *other = rgb != NULL ? &rgb[i] : image;

        weight *=
            bell (near (filter, other, index, dx, dy) - other->values[index],
                filter->sigma_color);
      }

      const gdouble weights[2] = { image->alpha != NULL ? MAX (weight, 0x1p-60)
                                                        : weight,
        image->alpha != NULL
            ? MAX (weight, 0x1p-60) * alpha_near (filter, image, index, dx, dy)
            : 0 };
      for (guint i = 0; i < 2; i++) {
        sums[i] += weights[i] * near (filter, image, index, dx, dy);
        totals[i] += weights[i];
      }
    }
  }
  return totals[1] > 0 ? sums[1] / totals[1] : sums[0] / totals[0];
}

static gdouble
at_sample (const Filter *filter, const Image *image, const Image *rgb,
    gint index)
{
  if (is_one_of (filter, "median"))
    return median (filter, image, index);
  if (is_one_of (filter, "bilateral"))
    return bilateral (filter, image, rgb, index);
  return filter->scale * edge (filter, image, index);
}

void
apply_filter (const Filter *filter, const Image *image, const Image *rgb,
    gdouble *result)
{
  Image again = *image;

  again.values = result;
  if (is_one_of (filter, MORPHOLOGY)) {
    const gboolean erodes = is_one_of (filter, "erode open");

    morph (filter, erodes ? LEAST : GREATEST, 1, image, result);
    if (is_one_of (filter, "open close"))
      morph (filter, erodes ? GREATEST : LEAST, -1, &again, result);
  } else if (is_one_of (filter, "gaussian box sharpen")) {
    blur (filter, image, result);
    for (gint i = 0; is_one_of (filter, "sharpen") && i < count_of (image); i++)
      result[i] =
          image->values[i] + filter->amount * (image->values[i] - result[i]);
  } else if (is_one_of (filter, "convolve")) {
    const gdouble factor = filter->scale / divisor_of (filter);

    for (gint i = 0; i < count_of (image); i++)
      result[i] = factor *
          correlate (filter, image, i, filter->mask, (gint) filter->mask_width,
              (gint) filter->mask_height);
  } else {
    for (gint i = 0; i < count_of (image); i++)
      result[i] = at_sample (filter, image, rgb, i);
  }
}

gdouble
gain_of (const Filter *filter)
{
  if (is_one_of (filter, "sharpen"))
    return 1 + fabs (filter->amount);
  if (is_one_of (filter, "convolve"))
    return fabs (filter->scale / divisor_of (filter)) * mask_magnitude (filter);
  if (is_one_of (filter, EDGE_FILTERS))
    return fabs (filter->scale) * (is_one_of (filter, "scharr") ? 16 : 4);
  return 1;
}

guint
window_of (const Filter *filter)
{
  return filter->mask != NULL &&
          is_one_of (filter, "convolve median " MORPHOLOGY)
      ? MAX (filter->mask_width, filter->mask_height)
      : 2 * (guint) radius_of (filter, 1) + 1;
}

static void
from_corner (const Image *image, gint index, Area area, gint *x, gint *y)
{
  *x = index % image->width * image->step_x - area.x;
  *y = image->first_y + index / image->width * image->step_y - area.y;
}

gboolean
is_in_area (const Image *image, gint index, Area area)
{
  gint x;
  gint y;

  from_corner (image, index, area, &x, &y);
  return x >= 0 && x < area.width && y >= 0 && y < area.height;
}

static gint
count_squares (const Squares *squares, gint length)
{
  return MAX (length - squares->least_side, 0) / squares->side + 1;
}

void
pixelate (const Image *image, const Squares *squares, gdouble *result)
{
  const gint across = count_squares (squares, squares->grid.width);
  const gint down = count_squares (squares, squares->grid.height);
  g_autofree struct
  {
    gdouble sum, count, weighted_sum, weight;
  } *all = g_malloc0_n ((gsize) across * down, sizeof *all);

  for (gint round = 0; round < 2; round++) {
    for (gint i = 0; i < count_of (image); i++) {
      const gdouble alpha = image->alpha != NULL ? image->alpha[i] : 0;
      gint x;
      gint y;

      if (!is_in_area (image, i, round == 0 ? squares->grid : squares->painted))
        continue;
      from_corner (image, i, squares->grid, &x, &y);

      const gint at = MIN (y / squares->side, down - 1) * across +
          MIN (x / squares->side, across - 1);
      if (round == 0) {
        all[at].sum += image->values[i];
        all[at].count++;
        all[at].weighted_sum += alpha * image->values[i];
        all[at].weight += alpha;
      } else {
        result[i] = all[at].weight > 0 ? all[at].weighted_sum / all[at].weight
                                       : all[at].sum / all[at].count;
      }
    }
  }
}
