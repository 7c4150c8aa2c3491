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

static gdouble
median (const Filter *filter, const Image *image, gint index)
{
  const gint rx = radius_of (filter, image->step_x);
  const gint ry = radius_of (filter, image->step_y);
  gdouble window[31 * 31];
  gint count = 0;

  for (gint dy = -ry; dy <= ry; dy++) {
    for (gint dx = -rx; dx <= rx; dx++)
      window[count++] = near (filter, image, index, dx, dy);
  }
  qsort (window, count, sizeof *window, compare);
  return window[count / 2];
}

static gdouble
bilateral (const Filter *filter, const Image *image, const Image *rgb,
    gint index)
{
  const gint rx = radius_of (filter, image->step_x);
  const gint ry = radius_of (filter, image->step_y);
  gdouble sum = 0;
  gdouble total = 0;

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
      sum += weight * near (filter, image, index, dx, dy);
      total += weight;
    }
  }
  return sum / total;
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

    over_square (filter, erodes ? LEAST : GREATEST, image, result);
    if (is_one_of (filter, "open close"))
      over_square (filter, erodes ? GREATEST : LEAST, &again, result);
  } else if (is_one_of (filter, "gaussian box sharpen")) {
    over_square (filter, is_one_of (filter, "box") ? MEAN : GAUSSIAN, image,
        result);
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
  return is_one_of (filter, "convolve")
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

void
pixelate (const Image *image, const Area *area, gint block_size,
    gdouble *result)
{
  const gint across = area->width / block_size + 1;
  const gint blocks = across * (area->height / block_size + 1);
  g_autofree gdouble *sums = g_new0 (gdouble, blocks);
  g_autofree gint *counts = g_new0 (gint, blocks);

  for (gint round = 0; round < 2; round++) {
    for (gint i = 0; i < count_of (image); i++) {
      gint x;
      gint y;

      if (!is_in_area (image, i, *area))
        continue;
      from_corner (image, i, *area, &x, &y);

      const gint block = y / block_size * across + x / block_size;
      if (round == 0) {
        sums[block] += image->values[i];
        counts[block]++;
      } else {
        result[i] = sums[block] / counts[block];
      }
    }
  }
}
