/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "checksum.h"

#include <string.h>

/* One stream leaves the prefetchers idle. */
#define STREAMS 8

typedef guint64 Line __attribute__ ((vector_size (16)));

typedef struct
{
  const guint8 *data;
  gsize size;
  guint64 sum;
  GAsyncQueue *finished;
} Part;

static guint64
sum_of (const guint8 *data, gsize size)
{
  const gsize part = size / STREAMS / sizeof (Line) * sizeof (Line);
  Line sums = { 0 };
  guint64 sum = 0;

  for (gsize at = 0; at < part; at += sizeof (Line)) {
    for (guint i = 0; i < STREAMS; i++) {
      Line line;

      memcpy (&line, data + at + i * part, sizeof line);
      sums += line;
    }
  }
  for (guint i = 0; i < sizeof sums / sizeof sum; i++)
    sum += sums[i];
  for (gsize at = STREAMS * part; at < size; at++)
    sum += data[at];
  return sum;
}

static void
sum_part (gpointer data, gpointer unused)
{
  Part *part = data;

  part->sum = sum_of (part->data, part->size);
  g_async_queue_push (part->finished, part);
}

guint64
checksum (const guint8 *data, gsize size, guint n_threads)
{
  static GThreadPool *helpers;

  if (n_threads <= 1)
    return sum_of (data, size);
  if (g_once_init_enter (&helpers))
    g_once_init_leave (&helpers,
        g_thread_pool_new (sum_part, NULL, (gint) n_threads - 1, TRUE, NULL));

  g_autoptr (GAsyncQueue) finished = g_async_queue_new ();
  g_autofree Part *parts = g_new (Part, n_threads);
  const gsize each = size / n_threads / sizeof (Line) * sizeof (Line);
  const gsize given = each * (n_threads - 1);

  for (guint i = 0; i + 1 < n_threads; i++) {
    parts[i] = (Part){ data + i * each, each, 0, finished };
    g_thread_pool_push (helpers, &parts[i], NULL);
  }

  guint64 sum = sum_of (data + given, size - given);
  for (guint i = 0; i + 1 < n_threads; i++)
    sum += ((const Part *) g_async_queue_pop (finished))->sum;
  return sum;
}
