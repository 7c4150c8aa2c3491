/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Driving clmatmul with both of its streams, and plain products to compare. */
#pragma once

#include "rig.h"

typedef struct
{
  Rig *a;
  /* NULL once the pad is released. */
  GstHarness *b;
} Pair;

/* clmatmul with @properties, and with a stream to sink_b. Neither is live. */
Pair *pair_new (const gchar *properties);
void pair_free (Pair *pair);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Pair, pair_free)

GstHarness *request_b (Rig *rig);

/* Numbers that @size bytes of floating point hold exactly. */
gdouble *normal_numbers (gsize count, guint size);
GstBuffer *buffer_of_floats (const gdouble *numbers, gsize count, guint size);
gdouble *floats_of_buffer (GstBuffer *buffer, gsize count, guint size);

/* Returns the path of a new .npy file of float64, which the test removes. */
gchar *save_npy (const gdouble *numbers, gsize count, const gchar *shape);

typedef struct
{
  gsize m;
  gsize k;
  gsize n;
  /* Of a number in bytes; 0 is 4. */
  guint size;
  /* 0 is no batch. */
  gsize batch;
  gboolean b_is_batch;
  gboolean transpose_a;
  gboolean transpose_b;
  /* With an alpha and a bias. */
  gboolean scaled;
  /* NULL is full. */
  const gchar *precision;
} Product;

/* Changes the random operands, as they are stored, before they are sent. */
typedef void (*Spoiler) (const Product *product, gdouble *a, gdouble *b);

/* Sets the properties, sends both operands and compares the result, which it
 * returns. @spoil may be NULL. */
GstBuffer *run_product (Pair *pair, Product product, Spoiler spoil);

static inline void
check_product (Pair *pair, Product product)
{
  gst_buffer_unref (run_product (pair, product, NULL));
}
