/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Where samples lie along one axis, and what weight each has in another.
 *
 * This file is both C and OpenCL C. gstclweights.c makes the tables of a frame
 * with it, in float64, and convert-batch-tables.cl those of a batch, in
 * float32. Distances are exact integers in both.
 */
#pragma once

#ifdef __OPENCL_VERSION__
typedef float Real;
/* The products in scaled_offset() may wrap, but for samples within reach their
 * difference fits. A GPU converts 64-bit integers very slowly. */
typedef uint Product;
typedef int Offset;
#define SHARED INLINE
#define MIN LESSER
#define MAX GREATER
#define CLAMP clamp
#define SIN_PI sinpi
#else
#include <glib.h>
#include <math.h>

#include "gstclscalemethod.h"

typedef gdouble Real;
typedef guint64 Product;
typedef gint64 Offset;
#define SHARED static inline
#define SIN_PI(x) sin (G_PI *(x))
#endif

/* One grid of one frame, along one axis. Samples are counted from the edge of
 * the whole frame. */
typedef struct
{
  int shift;
  int is_cosited;
  int has_fields;
  /* The samples that the kernel is given. */
  int origin;
  int size;
  /* The picture in pixels, and the samples that cover any of it. */
  int start;
  int length;
  int first;
  int end;
} Grid;

typedef struct
{
  Grid source;
  Grid target;
  GstCLScaleMethod method;
  Real scale;
  /* The source pixels for a distance of 1 in the method's function, and those
   * to either side within which a sample has weight. */
  Real unit;
  Real radius;
} Filter;

SHARED Grid
with_picture (Grid grid, int start, int length)
{
  grid.start = start;
  grid.length = length;
  grid.first = start >> grid.shift;
  grid.end = (start + length + grid.shift) >> grid.shift;
  return grid;
}

SHARED int
is_in_picture (const Grid *grid, int index)
{
  return index >= grid->first && index < grid->end;
}

/* The pixels from one sample to the next of the same field. */
SHARED int
step_of (const Grid *grid)
{
  return 1 << (grid->shift + grid->has_fields);
}

/* Where sample @index lies, in half pixels from the start of the picture. */
SHARED int
place_of (const Grid *grid, int index)
{
  const int place = grid->shift == 0 ? 2 * index + 1
      : !grid->is_cosited            ? 4 * index + 2
      : grid->has_fields             ? 4 * index + 1 - 2 * (index & 1)
                                     : 4 * index + 1;

  return place - 2 * grid->start;
}

SHARED Filter
filter_between (Grid source, Grid target, GstCLScaleMethod wanted)
{
  const GstCLScaleMethod method =
      source.length == target.length ? GST_CL_SCALE_BILINEAR2 : wanted;
  const Real scale = (Real) source.length / target.length;
  const Real source_step = step_of (&source);
  const Real target_step = step_of (&target) * scale;
  const Real unit = gst_cl_scale_method_widens (method)
      ? MAX (source_step, target_step)
      : source_step;
  const Real radius = method == GST_CL_SCALE_AREA
      ? (source_step + target_step) / 2
      : method == GST_CL_SCALE_NEAREST         ? unit / 2
      : method == GST_CL_SCALE_LANCZOS         ? 3 * unit
      : gst_cl_scale_method_has_lobes (method) ? 2 * unit
                                               : unit;

  return (Filter){ source, target, method, scale, unit, radius };
}

/* Mitchell and Netravali's family of cubics. */
SHARED Real
cubic (Real x, Real b, Real c)
{
  if (x < 1)
    return ((12 - 9 * b - 6 * c) * x + 12 * b + 6 * c - 18) * x * x + 6 - 2 * b;
  return (2 - x) * (2 - x) * (b * (2 - x) + 6 * c * (1 - x));
}

/* In any unit, for a sample at @distance pixels. */
SHARED Real
weigh (const Filter *filter, Real distance)
{
  const Real x = distance / filter->unit;
  const Real pi_squared = 9.8696044F;

  if (distance >= filter->radius)
    return 0;

  switch (filter->method) {
    case GST_CL_SCALE_BILINEAR:
    case GST_CL_SCALE_BILINEAR2:
      return 1 - x;
    case GST_CL_SCALE_CATROM:
      return cubic (x, 0, (Real) 1 / 2);
    case GST_CL_SCALE_MITCHELL:
      return cubic (x, (Real) 1 / 3, (Real) 1 / 3);
    case GST_CL_SCALE_LANCZOS:
      return x == 0 ? pi_squared : 3 * SIN_PI (x) * SIN_PI (x / 3) / (x * x);
    case GST_CL_SCALE_AREA:
      /* The overlap of two cells is at most the smaller one. */
      return MIN (filter->radius - distance, 2 * filter->radius - filter->unit);
    default:
      return 0;
  }
}

/* How far sample @source lies after sample @target is this integer over twice
 * the length of the target's picture, so that ties are exact. */
SHARED Offset
scaled_offset (const Filter *filter, int source, int target)
{
  return (Offset) ((Product) place_of (&filter->source, source) *
          filter->target.length -
      (Product) place_of (&filter->target, target) * filter->source.length);
}

/* The same in pixels of the source. */
SHARED Real
offset_of (const Filter *filter, int source, int target)
{
  return (Real) scaled_offset (filter, source, target) /
      (2 * filter->target.length);
}

SHARED int
is_in_field (const Filter *filter, int source, int target)
{
  return !filter->source.has_fields || ((source ^ target) & 1) == 0;
}

/* The weight of sample @source in sample @target, before it is normalised. */
SHARED Real
weight_between (const Filter *filter, int source, int target)
{
  return is_in_field (filter, source, target)
      ? weigh (filter, fabs (offset_of (filter, source, target)))
      : 0;
}

/* Returns the source sample that covers the position of @target. */
SHARED int
locate (const Filter *filter, int target)
{
  return (int) floor (filter->source.start +
             place_of (&filter->target, target) * filter->scale / 2) >>
      filter->source.shift;
}

/* No sample with a weight is further than this from the one of locate(). */
SHARED int
reach_of (const Filter *filter)
{
  return ((int) filter->radius >> filter->source.shift) + 2;
}

/* Whether so little of the @total weight is @kept within the picture that
 * renormalising it would amplify noise. The nearest sample is then taken. */
SHARED int
keeps_too_little (Real kept, Real total)
{
  return kept == 0 || 10 * kept < total;
}

SHARED int
find_nearest (const Filter *filter, int target)
{
  const Grid *source = &filter->source;
  const int near =
      CLAMP (locate (filter, target), source->first, source->end - 1);
  Offset least = -1;
  int nearest = near;

  for (int i = MAX (near - 2, source->first); i < MIN (near + 3, source->end);
       i++) {
    const Offset offset = scaled_offset (filter, i, target);
    const Offset distance = MAX (offset, -offset);

    if (is_in_field (filter, i, target) && (least < 0 || distance <= least)) {
      least = distance;
      nearest = i;
    }
  }
  return nearest;
}

/* A bound on the source samples that @n_targets in a row have weights for,
 * after the last that lies a radius or more before the first. */
SHARED int
count_taps (const Filter *filter, int n_targets)
{
  const Real span = 2 * filter->radius + (n_targets - 1) * filter->scale;

  return (int) ceil (span / (1 << filter->source.shift));
}

/* The taps to add at either end of those. A tie for the nearest sample may fall
 * either way, and the chroma of fields is spaced unevenly. */
SHARED int
spare_taps (const Filter *filter)
{
  return filter->method == GST_CL_SCALE_NEAREST || filter->source.has_fields;
}
