/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The mean of the window, as a separable filter: see filter-gaussian.cl for the
 * macros. The gain is the reciprocal of the window's area. */

#define WEIGH(value, weight) (value)
#define MERGE(a, b) ((a) + (b))
#define NOTHING ((Lanes) (-0.0f))
#define MEAN(total, gain) ((total) * (gain))
#define RESULT(total, factors, centre, gain) ((total) * ((gain) * (factors)))
