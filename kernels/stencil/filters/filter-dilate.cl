/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The maximum of the window, as a separable filter: see filter-gaussian.cl for
 * the macros. It is built with RANKS. */

#define WEIGH(value, weight) (value)
#define MERGE(a, b) greater (a, b)
#define NOTHING ((Lanes) (0))
#define RESULT(total, factors, centre, gain) (total)
