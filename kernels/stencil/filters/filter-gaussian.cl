/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The Gaussian blur. Its result is a mean, so it needs no saturation.
 *
 * Every separable filter is defined by these macros:
 *   WEIGH    the contribution of one tap
 *   MERGE    how two contributions are combined
 *   NOTHING  the identity of MERGE
 *   MEAN     the mean of a total, only in filters that average
 *   RESULT   the output for a total, given the factors that unpremultiply it
 *
 * They are macros so that WEIGH and MERGE contract to a multiply-add.
 */

#define WEIGH(value, weight) ((value) * (weight))
#define MERGE(a, b) ((a) + (b))
#define NOTHING ((Lanes) (-0.0f))
#define MEAN(total, gain) (total)
#define RESULT(total, factors, centre, gain) ((total) * (factors))
