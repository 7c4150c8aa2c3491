/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Runs clpreprocess, and compares all that it gives with the reference. */
#pragma once

#include "detected.h"
#include "preprocessreference.h"

/* Properties are written as in a launch line, with one space between them.
 * Most cases have this size, so that they share their programs. */
#define USUAL_SIZE "width=75 height=52"
#define IMAGENET "mean=0.485,0.456,0.406 std=0.229,0.224,0.225"

#define PLACEMENT_META "GstCLPlacementMeta"

typedef struct
{
  /* Only the members that describe the input count. */
  Conversion source;
  const gchar *properties;
  /* It needs programs of its own, so it runs only with LONG_TESTS. */
  gboolean is_long;
} Preprocessing;

/* The element, beside the settings that it should be working with. */
typedef struct
{
  Rig *rig;
  Conversion source;
  Settings *settings;
  /* The Detections that each frame carries, and in which kind of meta. */
  GArray *detections;
  MetaKind meta_kind;
  /* The latest frame's buffers. */
  GPtrArray *outputs;
  guint frames;
} Preprocessor;

/* The stream starts with the first frame. */
Preprocessor *preprocessor_new (const Conversion *source,
    const gchar *properties);
void preprocessor_free (Preprocessor *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Preprocessor, preprocessor_free)

/* The first sets properties that the element must follow. The second sets some
 * that it must not, and the third only expects what the element works out. */
void change_settings (Preprocessor *self, const gchar *properties);
void set_on_element (Preprocessor *self, const gchar *properties);
void expect_settings (Preprocessor *self, const gchar *properties);

void detect (Preprocessor *self, const gchar *type, GstVideoRectangle box);

/* Puts a new frame of `source` through. Fails unless the caps, the number of
 * buffers, their times, metas and values are all right. */
void check_preprocessed (Preprocessor *self);

/* The frame whole, whose weights come from the host. */
void check_whole (const Preprocessing *preprocessing);
/* The frame and two parts of it, whose weights come from the device. */
void check_batch (const Preprocessing *preprocessing);
/* The properties that check_batch() adds. */
const gchar *batch_properties (const Conversion *source);

/* A field of a buffer's placement meta, and an entry's tensor-x and so on. */
gint placement_field (GstBuffer *buffer, const gchar *field);
GstVideoRectangle placed_in_tensor (GstBuffer *buffer, guint entry);
GstVideoRectangle placed_in_frame (GstBuffer *buffer, guint entry);
const GstStructure *placement_of (GstBuffer *buffer);

void assert_rectangle (GstVideoRectangle got, GstVideoRectangle expected);

/* Adds the rows of @table, of which some have is_long set. */
#define add_short_or_long_test(tcase, test, table) \
  for (gint row = 0; row < (gint) G_N_ELEMENTS (table); row++) { \
    if (is_long_form () || !(table)[row].is_long) \
      tcase_add_loop_test (tcase, test, row, row + 1); \
  }
