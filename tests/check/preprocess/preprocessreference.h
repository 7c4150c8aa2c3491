/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What clpreprocess should give, from the manual's definitions. It builds on
 * the float64 reference of clconvertscale, and shares no code with the plugin.
 */
#pragma once

#include "converted.h"

/* The element's properties by name, as text. A new table has the defaults. */
typedef GHashTable Settings;
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Settings, g_hash_table_unref)

Settings *settings_new (void);
const gchar *setting_text (Settings *settings, const gchar *name);
gint setting_int (Settings *settings, const gchar *name);
gboolean setting_is (Settings *settings, const gchar *name, const gchar *value);

/* The mean or the std of one output channel. */
gdouble channel_setting (Settings *settings, const gchar *name, gint channel);

/* Whether `regions` or `roi-type` is set. */
gboolean cuts_regions (Settings *settings);

typedef struct
{
  const gchar *type;
  gint id;
  GstVideoRectangle box;
} Detection;

typedef struct
{
  gint index;
  gint id;
  const gchar *type;
  GstVideoRectangle in_frame;
  GstVideoRectangle in_tensor;
} Entry;

/* What one frame is to become. */
typedef struct
{
  GstVideoInfo video;
  gint width;
  gint height;
  gint channels;
  gint batch_size;
  /* Of Entry, for all the frame's buffers. */
  GArray *entries;
  gint left_out;
} ExpectedBatch;

/* @detections holds Detection. */
ExpectedBatch *expect_batch (Settings *settings, const Conversion *source,
    const GArray *detections);
void expected_batch_free (ExpectedBatch *batch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ExpectedBatch, expected_batch_free)

/* Returns one entry's values from 0 to 1, before they are normalised. There is
 * a plane for each output channel. @plain is from paint_input(). */
ExpectedSample *expect_entry (Settings *settings, const Conversion *source,
    GstBuffer *plain, const ExpectedBatch *batch, const Entry *entry);

/* Whether the colours go through linear light. */
gboolean converts_light (Settings *settings, const Conversion *source);
