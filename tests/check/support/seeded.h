/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* For tests that draw their cases from a seed. */
#pragma once

#include <glib.h>

#define PICK(random, table) \
  (table)[g_rand_int_range (random, 0, G_N_ELEMENTS (table))]

static inline gboolean
one_in (GRand *random, gint odds)
{
  return g_rand_int_range (random, 0, odds) == 0;
}

/* The first case and the number of cases can be set in the environment. */
static inline gint
from_environment (const gchar *name, gint otherwise)
{
  const gchar *text = g_getenv (name);

  return text != NULL ? (gint) g_ascii_strtoll (text, NULL, 10) : otherwise;
}
