/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The window's maximum. Separable, on ranks. */

#define WEIGH(value, weight) (value)
#define MERGE(a, b) greater (a, b)
#define NOTHING ((Lanes) (0))
#define RESULT(total, factors, centre, gain) (total)
