/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The window's minimum. Separable, on ranks. */

#define WEIGH(value, weight) (value)
#define MERGE(a, b) lesser (a, b)
#define NOTHING (~(Lanes) (0))
#define RESULT(total, factors, centre, gain) (total)
