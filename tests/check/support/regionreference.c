/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "regionreference.h"

#include <math.h>

#define LEAST_SQUARE 8

static Area
grown (Area area, gint across, gint down)
{
  return (Area){ area.x - across, area.y - down, area.width + 2 * across,
    area.height + 2 * down };
}

static Area
with_margin (const Filter *filter, guint index)
{
  const Area area = filter->regions[index];

  return grown (area, (gint) ceil (area.width * filter->margin - 1e-9),
      (gint) ceil (area.height * filter->margin - 1e-9));
}

static void
fit_span (gint *start, gint *length, gint size, gint grain)
{
  const gint from = CLAMP (*start, 0, size);
  const gint to = CLAMP (*start + *length, 0, size);

  *start = from / grain * grain;
  *length =
      from < to ? MIN ((to + grain - 1) / grain * grain, size) - *start : 0;
}

/* Clipped, and grown to whole chroma samples. */
static Area
fitted (const Canvas *canvas, Area area)
{
  fit_span (&area.x, &area.width, canvas->size[0], canvas->grain[0]);
  fit_span (&area.y, &area.height, canvas->size[1], canvas->grain[1]);
  return area;
}

static Area
with_feather (const Filter *filter, const Canvas *canvas, Area area)
{
  if (area.width == 0 || area.height == 0)
    return (Area){ 0 };
  return fitted (canvas,
      grown (area, (gint) filter->feather, (gint) filter->feather));
}

static gboolean
has_regions (const Filter *filter)
{
  return filter->n_regions > 0 || filter->roi_type != NULL;
}

static gdouble
gap_to_rectangle (Area area, gint x, gint y)
{
  return hypot (x - CLAMP (x, area.x, area.x + area.width - 1),
      y - CLAMP (y, area.y, area.y + area.height - 1));
}

/* Seen from outside, the distance has one minimum on the nearer quarter. */
static gdouble
gap_to_ellipse (Area area, gint x, gint y, gdouble slack)
{
  const gdouble a = area.width / 2.0;
  const gdouble b = area.height / 2.0;
  const gdouble u = fabs (x + 0.5 - area.x - a);
  const gdouble v = fabs (y + 0.5 - area.y - b);
  gdouble angles[2] = { 0, G_PI_2 };
  gdouble distances[2];

  if (hypot (u / a, v / b) <= 1)
    return 0;
  for (guint round = 0; round < 40; round++) {
    const gdouble third = (angles[1] - angles[0]) / 3;
    const gdouble tried[2] = { angles[0] + third, angles[1] - third };

    for (guint i = 0; i < 2; i++)
      distances[i] = hypot (u - a * cos (tried[i]), v - b * sin (tried[i]));

    const guint worse = distances[1] > distances[0];
    angles[worse] = tried[worse];
  }
  return MAX (distances[0] + 0.5 + slack, 1);
}

/* From the nearest luma pixel that the sample stands for. */
static gdouble
gap_to_region (const Filter *filter, const Canvas *canvas, guint region,
    const Image *image, gint index, gdouble slack)
{
  const Area whole = with_margin (filter, region);
  const Area area = fitted (canvas, whole);
  const gboolean is_ellipse = g_strcmp0 (filter->shape, "ellipse") == 0;
  gdouble gap = INFINITY;

  if (!is_in_area (image, index, with_feather (filter, canvas, area)))
    return gap;
  if (!is_ellipse && filter->feather == 0)
    return 0;

  for (gint i = 0; i < image->step_x * image->step_y; i++) {
    const gint x = index % image->width * image->step_x + i % image->step_x;
    const gint y = index / image->width * image->step_y + i / image->step_x;

    gap = fmin (gap,
        is_ellipse ? gap_to_ellipse (whole, x, y, slack)
                   : gap_to_rectangle (area, x, y));
  }
  return gap;
}

static gdouble
matte_value (const Filter *filter, gint x, gint y)
{
  const Matte *matte = filter->matte;
  const gdouble value =
      matte->values[CLAMP (y, 0, matte->height - 1) * matte->width +
          CLAMP (x, 0, matte->width - 1)];

  return isnan (value) ? !filter->invert : CLAMP (value, 0, 1);
}

static gdouble
between (gdouble from, gdouble to, gdouble fraction)
{
  return from + fraction * (to - from);
}

/* Before invert-regions. */
static gdouble
matte_at (const Filter *filter, const Canvas *canvas, const Image *image,
    gint index)
{
  const gint left = index % image->width * image->step_x;
  const gint top = index / image->width * image->step_y + (image->first_y > 0);
  /* The last luma pixel that the sample covers, in its own field. */
  const gint right = left + image->step_x - 1;
  const gint bottom = top + image->step_y - canvas->fields;
  const gdouble u =
      (left + right + 1) / 2.0 / canvas->size[0] * filter->matte->width - 0.5;
  const gdouble v =
      (top + bottom + 1) / 2.0 / canvas->size[1] * filter->matte->height - 0.5;
  const gint x = (gint) floor (u);
  const gint y = (gint) floor (v);
  gdouble rows[2];

  for (gint i = 0; i < 2; i++)
    rows[i] = between (matte_value (filter, x, y + i),
        matte_value (filter, x + 1, y + i), u - x);
  return between (rows[0], rows[1], v - y);
}

gdouble
share_of_filter (const Filter *filter, const Canvas *canvas, const Image *image,
    gint index, gdouble slack)
{
  gdouble gap = filter->feather + 1;

  if (!has_regions (filter) && filter->matte == NULL)
    return 1;
  for (guint i = 0; i < filter->n_regions && gap > 0; i++)
    gap = fmin (gap, gap_to_region (filter, canvas, i, image, index, slack));

  const gdouble outside = fmin (gap / (filter->feather + 1),
      filter->matte != NULL ? 1 - matte_at (filter, canvas, image, index) : 1);
  return filter->invert ? outside : 1 - outside;
}

static Squares
squares_of (const Filter *filter, const Canvas *canvas, Area area)
{
  const gint longest = MAX (canvas->size[0], canvas->size[1]);
  const gint eighth = (MAX (area.width, area.height) + 7) / 8;
  Squares squares = { area, area,
    (gint) MIN (filter->block_size, (guint) longest), 1 };

  if (filter->block_size != 0)
    return squares;

  squares.side = MIN (MAX (eighth, LEAST_SQUARE), longest);
  squares.least_side = LEAST_SQUARE;
  squares.grid.x = MIN (area.x, canvas->size[0] - LEAST_SQUARE);
  squares.grid.y = MIN (area.y, canvas->size[1] - LEAST_SQUARE);
  squares.grid.width = MAX (area.x + area.width - squares.grid.x, LEAST_SQUARE);
  squares.grid.height =
      MAX (area.y + area.height - squares.grid.y, LEAST_SQUARE);
  squares.grid = fitted (canvas, squares.grid);
  return squares;
}

static void
extend_grid (gint *start, gint *length, gint from, gint to, gint side)
{
  const gint end = MAX (*start + *length, to);

  while (*start > from)
    *start -= side;
  *length = end - *start;
}

/* The region's grid goes on into its feather. */
static Squares
into_feather (const Filter *filter, const Canvas *canvas, Squares squares)
{
  const Area outer = with_feather (filter, canvas, squares.painted);

  squares.painted = outer;
  extend_grid (&squares.grid.x, &squares.grid.width, outer.x,
      outer.x + outer.width, squares.side);
  extend_grid (&squares.grid.y, &squares.grid.height, outer.y,
      outer.y + outer.height, squares.side);
  return squares;
}

static gint
compare_sides (gconstpointer a, gconstpointer b)
{
  return ((const Squares *) a)->side - ((const Squares *) b)->side;
}

static void
pixelate_regions (const Filter *filter, const Canvas *canvas,
    const Image *image, gdouble *result)
{
  g_autoptr (GArray) all = g_array_new (FALSE, FALSE, sizeof (Squares));

  for (guint i = 0; i < filter->n_regions; i++) {
    const Area area = fitted (canvas, with_margin (filter, i));
    const Squares squares = squares_of (filter, canvas, area);

    if (area.width > 0 && area.height > 0)
      g_array_append_val (all, squares);
  }
  g_array_sort (all, compare_sides);

  for (guint i = 0; filter->feather > 0 && i < all->len; i++) {
    const Squares squares =
        into_feather (filter, canvas, g_array_index (all, Squares, i));

    pixelate (image, &squares, result);
  }
  for (guint i = 0; i < all->len; i++)
    pixelate (image, &g_array_index (all, Squares, i), result);
}

/* The share weights a sample just as its alpha does. */
static void
blur_by_share (const Filter *filter, const Canvas *canvas, const Image *image,
    gdouble *result)
{
  const gint count = image->width * image->height;
  g_autofree gdouble *weights = g_new0 (gdouble, count);
  Image weighted = *image;

  for (gint i = 0; i < count; i++)
    weights[i] = share_of_filter (filter, canvas, image, i, 0) *
        (image->alpha != NULL ? image->alpha[i] : 1);
  weighted.alpha = weights;
  apply_filter (filter, &weighted, NULL, result);
}

void
apply_in_regions (const Filter *filter, const Canvas *canvas,
    const Image *image, const Image *rgb, gdouble *result)
{
  const Area frame = { 0, 0, canvas->size[0], canvas->size[1] };
  const gint side = (gint) MIN (filter->block_size, G_MAXINT);

  if (filter->matte != NULL && is_one_of (filter, "gaussian box")) {
    blur_by_share (filter, canvas, image, result);
  } else if (!is_one_of (filter, "pixelate")) {
    apply_filter (filter, image, rgb, result);
  } else {
    pixelate (image, &(Squares){ frame, frame, side != 0 ? side : 16, 1 },
        result);
    if (!filter->invert)
      pixelate_regions (filter, canvas, image, result);
  }
}
