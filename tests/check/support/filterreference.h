/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The filters as the manual defines them, in float64, a sample at a time.
 * test_reference.py checks this against SciPy. */
#pragma once

#include <glib.h>

/* In luma pixels. */
typedef struct
{
  gint x;
  gint y;
  gint width;
  gint height;
} Area;

/* Rows of values on the scale of m, which may lie beyond it or be NaN. */
typedef struct
{
  gint width;
  gint height;
  gdouble *values;
} Matte;

/* climagefilter's properties. Members left at zero have their defaults. */
typedef struct
{
  const gchar *name;
  const gchar *components;
  const gchar *border;
  gdouble sigma;
  gdouble sigma_color;
  gdouble amount;
  gdouble scale;
  gdouble offset;
  guint radius;
  guint block_size;
  gboolean unnormalized;
  guint mask_width;
  guint mask_height;
  const gdouble *mask;

  const Area *regions;
  guint n_regions;
  gdouble margin;
  gboolean invert;
  const gchar *shape;
  guint feather;
  /* The regions are on the buffers, as metas of this type. */
  const gchar *roi_type;
  /* The frame's partner on sink_matte, or NULL. */
  const Matte *matte;
  /* For a test of the worst case, the error allowed, in code values. */
  gdouble tolerance;
} Filter;

/* One component of one field, as values from 0 (black) to 1 (white). */
typedef struct
{
  gint width;
  gint height;
  /* Sample (x, y) is at the luma pixel (x * step_x, first_y + y * step_y). */
  gint step_x;
  gint step_y;
  gint first_y;
  gdouble *values;
  /* For the colours of a frame with alpha, its values, and otherwise NULL. */
  gdouble *alpha;
} Image;

Filter with_defaults (Filter filter);

/* Whether the filter's name is one of @names, which spaces separate. */
gboolean is_one_of (const Filter *filter, const gchar *names);

#define EDGE_FILTERS "sobel scharr prewitt roberts laplacian"
#define MORPHOLOGY "erode dilate open close"

/* The most by which the filter multiplies an error, and its window's side. */
gdouble gain_of (const Filter *filter);
guint window_of (const Filter *filter);

/* Any filter but pixelate, without its offset. @rgb is NULL, or the three
 * images of which @image is one. */
void apply_filter (const Filter *filter, const Image *image, const Image *rgb,
    gdouble *result);

gboolean is_in_area (const Image *image, gint index, Area area);

/* Squares from the corner of @grid. A last row or column that is narrower than
 * @least_side joins the one before it. */
typedef struct
{
  Area painted;
  Area grid;
  gint side;
  gint least_side;
} Squares;

/* Writes only the painted samples. */
void pixelate (const Image *image, const Squares *squares, gdouble *result);
