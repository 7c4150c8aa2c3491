/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A 64-bit hash, in the manner of FNV-1a, that grows piece by piece from 0. It
 * tells programs and plans apart, and is quick enough for an operation that
 * changes with every buffer. */
#pragma once

#include <glib.h>

static inline void
gst_cl_fingerprint_add_byte (guint64 *fingerprint, guint8 byte)
{
  *fingerprint = (*fingerprint ^ byte) * G_GUINT64_CONSTANT (0x100000001b3);
}

static inline void
gst_cl_fingerprint_add_numbers (guint64 *fingerprint, const guint64 *numbers,
    gsize count)
{
  for (gsize i = 0; i < count; i++) {
    for (guint shift = 0; shift < 64; shift += 8)
      gst_cl_fingerprint_add_byte (fingerprint, (guint8) (numbers[i] >> shift));
  }
}

static inline void
gst_cl_fingerprint_add_text (guint64 *fingerprint, const gchar *text)
{
  guint64 hash = *fingerprint;

  for (; *text != '\0'; text++)
    gst_cl_fingerprint_add_byte (&hash, *text);
  *fingerprint = hash;
}
