/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclrowcopy.h"

#include <stdatomic.h>
#include <string.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

/* A smaller copy may well stay in the cache, and is over before a helper wakes.
 */
#define LARGE_COPY ((gsize) 2 << 20)
/* Threads take the work in pieces, so that a late one holds up nobody. */
#define PIECE_SIZE ((gsize) 256 << 10)
#define BYTES_PER_THREAD ((gsize) 1 << 20)
/* More only wait for the memory. */
#define MAX_THREADS 8

#define LINE 64
/* Prefetchers follow a stream in each page, and one stream leaves them idle. */
#define STREAMS 8
#define PREFETCH_DISTANCE 512

typedef struct
{
  GstCLRowCopy copy;
  gsize size;
  atomic_size_t taken;

  GMutex lock;
  GCond finished;
  gsize copied;
} Job;

#ifdef __SSE2__
static inline void
stream_line (guint8 *to, const guint8 *from)
{
  __builtin_prefetch (from + PREFETCH_DISTANCE, 0, 2);
  for (guint i = 0; i < LINE / sizeof (__m128i); i++)
    _mm_stream_si128 ((__m128i *) to + i,
        _mm_loadu_si128 ((const __m128i *) from + i));
}

/* Writes past the cache, which spares reading each line before it is written.
 */
static void
copy_run (guint8 *to, const guint8 *from, gsize size)
{
  const gsize head = MIN (-(guintptr) to % LINE, size);
  const gsize part = (size - head) / STREAMS / LINE * LINE;
  const gsize tail = head + STREAMS * part;

  memcpy (to, from, head);
  for (gsize at = head; at < head + part; at += LINE) {
    for (guint i = 0; i < STREAMS; i++)
      stream_line (to + at + i * part, from + at + i * part);
  }
  memcpy (to + tail, from + tail, size - tail);
}

#define publish_writes _mm_sfence
#else
#define copy_run memcpy
#define publish_writes() \
  G_STMT_START \
  { \
  } \
  G_STMT_END
#endif

/* @start and @end count the bytes of all rows. */
static void
copy_piece (const GstCLRowCopy *copy, gsize start, gsize end)
{
  gssize row = (gssize) (start / copy->row_size);

  for (gsize skip = start % copy->row_size; start < end; row++, skip = 0) {
    const gsize size = MIN (copy->row_size - skip, end - start);

    copy_run (copy->to + row * copy->to_stride + skip,
        copy->from + row * copy->from_stride + skip, size);
    start += size;
  }
}

static void
work (Job *job)
{
  gsize copied = 0;
  gsize start;

  while ((start = atomic_fetch_add (&job->taken, PIECE_SIZE)) < job->size) {
    const gsize end = MIN (start + PIECE_SIZE, job->size);

    copy_piece (&job->copy, start, end);
    copied += end - start;
  }
  publish_writes ();

  g_mutex_lock (&job->lock);
  job->copied += copied;
  if (job->copied == job->size)
    g_cond_signal (&job->finished);
  g_mutex_unlock (&job->lock);
}

static void
job_clear (gpointer data)
{
  Job *job = data;

  g_mutex_clear (&job->lock);
  g_cond_clear (&job->finished);
}

static void
help (gpointer job, gpointer unused)
{
  work (job);
  g_atomic_rc_box_release_full (job, job_clear);
}

/* One set for the process, however many pipelines it has. */
static GThreadPool *
get_helpers (void)
{
  static GThreadPool *helpers;

  if (g_once_init_enter (&helpers))
    g_once_init_leave (&helpers,
        g_thread_pool_new (help, NULL,
            (gint) MIN (g_get_num_processors (), MAX_THREADS) - 1, FALSE,
            NULL));
  return helpers;
}

static void
copy_together (const GstCLRowCopy *copy, gsize size)
{
  GThreadPool *helpers = get_helpers ();
  const gsize n_helpers = MIN (size / BYTES_PER_THREAD - 1,
      (gsize) g_thread_pool_get_max_threads (helpers));
  Job *job = g_atomic_rc_box_new0 (Job);

  job->copy = *copy;
  job->size = size;
  g_mutex_init (&job->lock);
  g_cond_init (&job->finished);
  for (gsize i = 0; i < n_helpers; i++)
    g_thread_pool_push (helpers, g_atomic_rc_box_acquire (job), NULL);
  work (job);

  g_mutex_lock (&job->lock);
  while (job->copied < size)
    g_cond_wait (&job->finished, &job->lock);
  g_mutex_unlock (&job->lock);
  g_atomic_rc_box_release_full (job, job_clear);
}

void
gst_cl_copy_rows (GstCLRowCopy copy)
{
  const gsize size = copy.row_size * copy.rows;

  if (copy.to_stride == (gssize) copy.row_size &&
      copy.from_stride == copy.to_stride) {
    copy.row_size = size;
    copy.rows = 1;
  }
  if (size >= LARGE_COPY) {
    copy_together (&copy, size);
    return;
  }
  for (gssize row = 0; row < (gssize) copy.rows; row++)
    memcpy (copy.to + row * copy.to_stride, copy.from + row * copy.from_stride,
        copy.row_size);
}
