/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Unsharp masking, with the amount as its gain. Separable. */

#define WEIGH(value, weight) ((value) * (weight))
#define MERGE(a, b) ((a) + (b))
#define NOTHING ((Lanes) (-0.0f))
#define MEAN(total, gain) (total)
#define RESULT(total, factors, centre, gain) \
  saturated ((centre) + (gain) * ((centre) - (total) * (factors)))
