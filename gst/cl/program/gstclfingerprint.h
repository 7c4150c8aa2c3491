/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A 64-bit FNV-1a hash that grows piece by piece from 0. It tells programs and
 * plans apart, and is quick enough for an operation that changes with every
 * buffer. */
#pragma once

#include <glib.h>
#include <string.h>

/* @data must have no padding. */
static inline void
gst_cl_fingerprint_add (guint64 *fingerprint, gconstpointer data, gsize size)
{
  guint64 hash = *fingerprint ^ G_GUINT64_CONSTANT (0xcbf29ce484222325);

  for (gsize i = 0; i < size; i++)
    hash = (hash ^ ((const guint8 *) data)[i]) *
        G_GUINT64_CONSTANT (0x100000001b3);
  *fingerprint = hash;
}

static inline void
gst_cl_fingerprint_add_text (guint64 *fingerprint, const gchar *text)
{
  gst_cl_fingerprint_add (fingerprint, text, strlen (text));
}
