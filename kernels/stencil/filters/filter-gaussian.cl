/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The blur itself, which as a mean needs no saturation.
 *
 * Like every separable filter it is macros: what a tap contributes, how two
 * contributions merge, the total of none, and what becomes of the total. As
 * macros, the first two contract to a multiply-add. A filter that averages also
 * says what a total's mean is, and gets the factors that unpremultiply that.
 */

#define WEIGH(value, weight) ((value) * (weight))
#define MERGE(a, b) ((a) + (b))
#define NOTHING ((Lanes) (-0.0f))
#define MEAN(total, gain) (total)
#define RESULT(total, factors, centre, gain) ((total) * (factors))
