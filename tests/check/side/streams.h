/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Random streams of 1x1 matrices, and a plain model of the partner that each
 * main buffer has in straight play. Times are in milliseconds. */
#pragma once

#include "scalars.h"

/* The value of the matrix property, which serves where there is no partner. */
#define NO_PARTNER (-1)

typedef struct
{
  /* Either may be UNTIMED. */
  gint time;
  gint duration;
  gboolean is_gap;
  gboolean is_keyframe;
  gboolean is_side;
  /* Its place in its stream, and the number in its matrix. */
  guint number;
  gfloat value;
} Item;

#define ITEM(items, i) (&g_array_index (items, Item, i))

typedef struct
{
  guint count;
  /* The usual distance between two items. */
  gint step;
  gboolean has_gaps;
  /* Each lasts until the next. Otherwise some have no duration, or less. */
  gboolean is_seamless;
  /* The value of the first buffer of a side stream. 0 makes a main stream. */
  guint first_value;
} StreamShape;

/* Returns Items in the order of their times. At least the last is a buffer. */
GArray *draw_stream (GRand *random, StreamShape shape);
GstBuffer *buffer_of_item (const Item *item);
GstClockTime milliseconds (gint time);

/* The value of the partner for a main buffer at @time, of those among the first
 * @count items of @side. With @has_default, that may be NO_PARTNER. */
gfloat partner_at (const GArray *side, guint count, gint time,
    gboolean has_default);
/* The same for the main item @number, if @side has no times. */
gfloat partner_by_count (const GArray *side, const GArray *main, guint number);
