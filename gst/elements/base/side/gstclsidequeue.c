/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclsidequeue.h"

/* How far a side input may run ahead. Many of its buffers can fall between two
 * of a live main input. */
#define MAX_ENTRIES 256
#define MAX_BYTES ((gsize) 32 << 20)

typedef struct
{
  /* NULL for a gap. */
  GstSample *sample;
  GstClockTime start;
  GstClockTime end;
} Entry;

static gsize
size_of (GstSample *sample)
{
  return sample != NULL ? gst_buffer_get_size (gst_sample_get_buffer (sample))
                        : 0;
}

static void
entry_free (gpointer entry)
{
  g_clear_pointer (&((Entry *) entry)->sample, gst_sample_unref);
  g_free (entry);
}

void
gst_cl_side_queue_flush (GstCLSideQueue *queue)
{
  g_queue_clear_full (&queue->entries, entry_free);
  *queue = (GstCLSideQueue){ .current = queue->current, .is_stale = TRUE };
}

void
gst_cl_side_queue_clear (GstCLSideQueue *queue)
{
  gst_cl_side_queue_flush (queue);
  g_clear_pointer (&queue->current, gst_sample_unref);
}

gboolean
gst_cl_side_queue_is_full (const GstCLSideQueue *queue)
{
  return queue->entries.length >= MAX_ENTRIES || queue->bytes >= MAX_BYTES;
}

static void
set_current (GstCLSideQueue *queue, GstSample *sample)
{
  gst_mini_object_replace ((GstMiniObject **) &queue->current,
      GST_MINI_OBJECT_CAST (sample));
}

static void
take_next (GstCLSideQueue *queue)
{
  Entry *next = g_queue_pop_head (&queue->entries);

  if (next->sample != NULL) {
    set_current (queue, next->sample);
    queue->current_start = next->start;
    queue->is_stale = FALSE;
  }
  queue->known_until = GST_CLOCK_TIME_IS_VALID (next->start) ? next->end : 0;
  queue->bytes -= size_of (next->sample);
  entry_free (next);
}

void
gst_cl_side_queue_push (GstCLSideQueue *queue, GstSample *sample,
    GstClockTime start, GstClockTime end)
{
  /* A gap without a duration still speaks for its own moment. */
  const Entry entry = { sample, start, end + (sample == NULL && end == start) };

  while (gst_cl_side_queue_is_full (queue))
    take_next (queue);
  g_queue_push_tail (&queue->entries, g_memdup2 (&entry, sizeof entry));
  queue->bytes += size_of (sample);
  queue->n_pushed++;
  queue->last_start = start;
  queue->is_untimed |= sample != NULL && !GST_CLOCK_TIME_IS_VALID (start);
}

void
gst_cl_side_queue_skip (GstCLSideQueue *queue)
{
  while (queue->entries.length > 0)
    take_next (queue);
  queue->known_until = 0;
}

static gboolean
has_partner (const GstCLSideQueue *queue)
{
  return queue->current != NULL && !queue->is_stale;
}

gboolean
gst_cl_side_queue_advance (GstCLSideQueue *queue, GstClockTime time,
    gboolean is_gap, gboolean has_default)
{
  const gboolean is_timed = GST_CLOCK_TIME_IS_VALID (time);
  const Entry *next;

  while ((next = g_queue_peek_head (&queue->entries)) != NULL) {
    const gboolean by_time = is_timed && GST_CLOCK_TIME_IS_VALID (next->start);

    if (by_time && next->start > time &&
        (has_partner (queue) || (next->sample == NULL && has_default)))
      return TRUE;
    if (!by_time && next->sample != NULL && is_gap) {
      /* The gap may need its caps, but leaves the buffer for the next one. */
      if (!has_partner (queue))
        set_current (queue, next->sample);
      return TRUE;
    }

    take_next (queue);
    if (!by_time && (has_partner (queue) || has_default))
      return TRUE;
  }
  return (has_partner (queue) || has_default) &&
      (is_gap || (is_timed && time < queue->known_until));
}

gboolean
gst_cl_side_queue_step (GstCLSideQueue *queue, GstClockTime time,
    gboolean *is_certain)
{
  const Entry *next;

  while ((next = g_queue_peek_head (&queue->entries)) != NULL &&
      next->start <= time) {
    const gboolean is_buffer = next->sample != NULL;

    take_next (queue);
    if (is_buffer)
      return TRUE;
  }
  *is_certain = next != NULL || queue->is_untimed || time < queue->known_until;
  return FALSE;
}

gboolean
gst_cl_side_queue_reaches_back_to (const GstCLSideQueue *queue,
    GstClockTime time, gboolean is_from_start)
{
  const guint64 n_taken = queue->n_pushed - queue->entries.length;
  const Entry *next =
      queue->entries.head != NULL ? queue->entries.head->data : NULL;

  /* Without times, only the one buffer of a still is known to be right. */
  if (queue->is_untimed)
    return queue->n_pushed == 1;
  if (has_partner (queue))
    return queue->current_start <= time || (is_from_start && n_taken == 1);
  return is_from_start ||
      (next != NULL && next->sample != NULL && next->start <= time);
}
