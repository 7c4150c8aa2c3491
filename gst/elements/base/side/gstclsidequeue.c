/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclsidequeue.h"

/* Many side buffers can fall between two of a live main input. */
#define MAX_ENTRIES 256

typedef struct
{
  /* NULL for a gap. */
  GstSample *sample;
  GstCLTimes times;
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
gst_cl_side_queue_is_full (const GstCLSideQueue *queue, gsize max_bytes)
{
  return queue->entries.length >= MAX_ENTRIES || queue->bytes >= max_bytes;
}

static void
set_current (GstCLSideQueue *queue, GstSample *sample)
{
  gst_mini_object_replace ((GstMiniObject **) &queue->current,
      GST_MINI_OBJECT_CAST (sample));
}

static gboolean
is_outdated (const GstCLSideQueue *queue, GstCLTimes times)
{
  return times.clipped < queue->valid_from;
}

static void
take_next (GstCLSideQueue *queue)
{
  Entry *next = g_queue_pop_head (&queue->entries);
  const gboolean is_valid = !is_outdated (queue, next->times);

  if (next->sample != NULL) {
    set_current (queue, next->sample);
    queue->current_times = next->times;
    queue->is_stale = !is_valid;
    queue->is_unused = TRUE;
  }
  queue->known_until = is_valid && GST_CLOCK_TIME_IS_VALID (next->times.end)
      ? next->times.end
      : 0;
  queue->n_taken += is_valid;
  queue->bytes -= size_of (next->sample);
  entry_free (next);
}

void
gst_cl_side_queue_make_room (GstCLSideQueue *queue, gsize max_bytes)
{
  while (gst_cl_side_queue_is_full (queue, max_bytes))
    take_next (queue);
}

void
gst_cl_side_queue_push (GstCLSideQueue *queue, GstSample *sample,
    GstCLTimes times)
{
  Entry entry = { sample, times };

  /* A gap without a duration still speaks for its own moment. */
  entry.times.end += sample == NULL && times.end == times.start;
  g_queue_push_tail (&queue->entries, g_memdup2 (&entry, sizeof entry));
  queue->bytes += size_of (sample);
  queue->n_pushed++;
  queue->last_times = times;
  queue->is_counted |= sample != NULL && !GST_CLOCK_TIME_IS_VALID (times.start);
}

void
gst_cl_side_queue_skip (GstCLSideQueue *queue)
{
  while (queue->entries.length > 0)
    take_next (queue);
  queue->known_until = queue->valid_from = 0;
}

void
gst_cl_side_queue_start_segment (GstCLSideQueue *queue, GstClockTime time)
{
  queue->valid_from = time;
  if (is_outdated (queue, queue->current_times)) {
    queue->is_stale = TRUE;
    queue->known_until = queue->n_taken = 0;
  }
}

static gboolean
has_partner (const GstCLSideQueue *queue)
{
  return queue->current != NULL && !queue->is_stale;
}

/* Whether @entry starts after @time, which is within @times. */
static gboolean
is_after (const Entry *entry, GstClockTime time, GstCLTimes times)
{
  return entry->times.start > time ||
      entry->times.clipped > MAX (time, times.clipped);
}

/* The next two functions look at the oldest entry, and take it if it is due.
 * They return whether the partner is then known. */
static gboolean
advance_by_time (GstCLSideQueue *queue, const Entry *next, GstCLTimes times,
    gboolean has_default)
{
  const gboolean starts_with_gap = next->sample == NULL || queue->n_taken > 0;

  if (!is_outdated (queue, next->times) &&
      is_after (next, times.start, times) &&
      (has_partner (queue) || (has_default && starts_with_gap)))
    return TRUE;
  take_next (queue);
  queue->n_owed = 0;
  return FALSE;
}

static gboolean
advance_by_count (GstCLSideQueue *queue, const Entry *next, gboolean is_gap,
    gboolean has_default)
{
  if (next->sample != NULL && is_gap) {
    /* The gap may need its caps, but leaves the buffer for the next one. */
    if (!has_partner (queue))
      set_current (queue, next->sample);
    return TRUE;
  }
  /* Sources of untimed buffers give the first one the time 0. */
  if (has_partner (queue) && queue->is_unused)
    return TRUE;

  queue->is_counted |= next->sample != NULL;
  take_next (queue);
  if (queue->n_owed == 0)
    return has_partner (queue) || has_default;
  queue->n_owed--;
  queue->is_unused = FALSE;
  return FALSE;
}

gboolean
gst_cl_side_queue_advance (GstCLSideQueue *queue, GstCLTimes times,
    gboolean is_gap, gboolean has_default)
{
  const gboolean is_timed = GST_CLOCK_TIME_IS_VALID (times.start);
  const Entry *next;

  while ((next = g_queue_peek_head (&queue->entries)) != NULL) {
    if (is_timed && GST_CLOCK_TIME_IS_VALID (next->times.start)
            ? advance_by_time (queue, next, times, has_default)
            : advance_by_count (queue, next, is_gap, has_default))
      return TRUE;
  }
  if (!is_timed && has_partner (queue) && queue->is_unused)
    return TRUE;
  return (has_partner (queue) || has_default) &&
      (is_gap || times.start < queue->known_until);
}

gboolean
gst_cl_side_queue_step (GstCLSideQueue *queue, GstCLTimes times,
    gboolean *is_certain)
{
  const Entry *next;

  while ((next = g_queue_peek_head (&queue->entries)) != NULL &&
      !is_after (next, times.end, times)) {
    const gboolean is_buffer = next->sample != NULL;

    take_next (queue);
    if (is_buffer)
      return TRUE;
  }
  *is_certain = next != NULL || times.end < queue->known_until ||
      !GST_CLOCK_TIME_IS_VALID (queue->last_times.start);
  return FALSE;
}

gboolean
gst_cl_side_queue_reaches_back_to (const GstCLSideQueue *queue,
    GstClockTime time, gboolean is_from_start)
{
  const Entry *next =
      queue->entries.head != NULL ? queue->entries.head->data : NULL;

  /* Without times, only the one buffer of a still is known to be right. */
  if (queue->is_counted)
    return queue->n_pushed == 1;
  if (has_partner (queue))
    return queue->current_times.start <= time ||
        (is_from_start && queue->n_taken == 1);
  return is_from_start ||
      (next != NULL && next->sample != NULL && next->times.start <= time);
}
