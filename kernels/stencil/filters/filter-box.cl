/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The window's mean, with one over its area as the gain. Separable. */

#define WEIGH(value, weight) (value)
#define MERGE(a, b) ((a) + (b))
#define NOTHING ((Lanes) (-0.0f))
#define MEAN(total, gain) ((total) * (gain))
#define RESULT(total, factors, centre, gain) ((total) * ((gain) * (factors)))
