/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "streams.h"

#include "seeded.h"

GArray *
draw_stream (GRand *random, StreamShape shape)
{
  const gboolean is_regular = g_rand_boolean (random);
  const gint keyframe_odds = g_rand_int_range (random, 1, 9);
  GArray *items = g_array_new (FALSE, FALSE, sizeof (Item));
  gint time =
      one_in (random, 3) ? g_rand_int_range (random, 0, 3 * shape.step) : 0;

  for (guint i = 0; i < shape.count; i++) {
    const gint step = is_regular
        ? shape.step
        : 10 * g_rand_int_range (random, 1, shape.step / 5 + 1);
    const gint durations[] = { step, step, step / 2, UNTIMED };
    const Item item = {
      .time = time,
      .duration = shape.is_seamless ? step : PICK (random, durations),
      .is_gap = shape.has_gaps && i + 1 < shape.count && one_in (random, 4),
      .is_keyframe = i == 0 || one_in (random, keyframe_odds),
      .is_side = shape.first_value != 0,
      .number = i,
      .value = shape.first_value != 0 ? (gfloat) (shape.first_value + i) : 1,
    };

    g_array_append_val (items, item);
    time += step;
  }
  return items;
}

GstClockTime
milliseconds (gint time)
{
  return time == UNTIMED ? GST_CLOCK_TIME_NONE : (guint64) time * GST_MSECOND;
}

GstBuffer *
buffer_of_item (const Item *item)
{
  GstBuffer *buffer = gst_buffer_new_memdup (&item->value, sizeof item->value);

  GST_BUFFER_PTS (buffer) = milliseconds (item->time);
  GST_BUFFER_DURATION (buffer) = milliseconds (item->duration);
  GST_BUFFER_OFFSET (buffer) = item->number;
  return buffer;
}

gfloat
partner_at (const GArray *side, guint count, gint time, gboolean has_default)
{
  gfloat partner = NO_PARTNER;

  for (guint i = 0; i < count; i++) {
    const Item *item = ITEM (side, i);
    const gboolean serves_earlier =
        partner == NO_PARTNER && (i == 0 || !has_default);

    if (!item->is_gap && (item->time <= time || serves_earlier))
      partner = item->value;
  }
  return partner;
}

gfloat
partner_by_count (const GArray *side, const GArray *main, guint number)
{
  guint consumed = 0;

  for (guint i = 0; i < number; i++)
    consumed += !ITEM (main, i)->is_gap;
  return ITEM (side, MIN (consumed, side->len - 1))->value;
}
