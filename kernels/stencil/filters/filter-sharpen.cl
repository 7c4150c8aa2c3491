/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Unsharp masking, as a separable filter: see filter-gaussian.cl for the
 * macros. The gain is the amount of sharpening. */

#define WEIGH(value, weight) ((value) * (weight))
#define MERGE(a, b) ((a) + (b))
#define NOTHING ((Lanes) (-0.0f))
#define MEAN(total, gain) (total)
#define RESULT(total, factors, centre, gain) \
  saturated ((centre) + (gain) * ((centre) - (total) * (factors)))
