/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclrowcopy.h"

#include <stdatomic.h>
#include <string.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

/* Smaller copies use one thread: they may well stay in the cache, and finish
 * before a worker would wake. */
#define MIN_PARALLEL_SIZE ((gsize) 2 << 20)
/* Threads take the work in chunks, so that a late thread delays no other. */
#define CHUNK_SIZE ((gsize) 256 << 10)
#define BYTES_PER_THREAD ((gsize) 1 << 20)
/* More threads would only wait for memory. */
#define MAX_THREADS 8

#define CACHE_LINE 64
/* Hardware prefetchers follow one stream in each page, so several are read at
 * once to keep them busy. */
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
  for (guint i = 0; i < CACHE_LINE / sizeof (__m128i); i++)
    _mm_stream_si128 ((__m128i *) to + i,
        _mm_loadu_si128 ((const __m128i *) from + i));
}

/* Uses non-temporal stores, which avoid reading each cache line before it is
 * written. */
static void
copy_streaming (guint8 *to, const guint8 *from, gsize size)
{
  const gsize head = MIN (-(guintptr) to % CACHE_LINE, size);
  const gsize part = (size - head) / STREAMS / CACHE_LINE * CACHE_LINE;
  const gsize tail = head + STREAMS * part;

  memcpy (to, from, head);
  for (gsize at = head; at < head + part; at += CACHE_LINE) {
    for (guint i = 0; i < STREAMS; i++)
      stream_line (to + at + i * part, from + at + i * part);
  }
  memcpy (to + tail, from + tail, size - tail);
}

#define store_fence _mm_sfence
#else
#define copy_streaming memcpy
#define store_fence() ((void) 0)
#endif

/* @start and @end are byte positions in the concatenation of all rows. */
static void
copy_chunk (const GstCLRowCopy *copy, gsize start, gsize end)
{
  gssize row = (gssize) (start / copy->row_size);

  for (gsize skip = start % copy->row_size; start < end; row++, skip = 0) {
    const gsize size = MIN (copy->row_size - skip, end - start);

    copy_streaming (copy->to + row * copy->to_stride + skip,
        copy->from + row * copy->from_stride + skip, size);
    start += size;
  }
}

static void
copy_chunks (Job *job)
{
  gsize copied = 0;
  gsize start;

  while ((start = atomic_fetch_add (&job->taken, CHUNK_SIZE)) < job->size) {
    const gsize end = MIN (start + CHUNK_SIZE, job->size);

    copy_chunk (&job->copy, start, end);
    copied += end - start;
  }
  store_fence ();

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
worker_func (gpointer job, gpointer unused)
{
  copy_chunks (job);
  g_atomic_rc_box_release_full (job, job_clear);
}

/* All pipelines of the process share one thread pool. */
static GThreadPool *
get_workers (void)
{
  static GThreadPool *workers;

  if (g_once_init_enter (&workers))
    g_once_init_leave (&workers,
        g_thread_pool_new (worker_func, NULL,
            (gint) MIN (g_get_num_processors (), MAX_THREADS) - 1, FALSE,
            NULL));
  return workers;
}

static void
copy_in_parallel (const GstCLRowCopy *copy, gsize size)
{
  GThreadPool *workers = get_workers ();
  const gsize n_workers = MIN (size / BYTES_PER_THREAD - 1,
      (gsize) g_thread_pool_get_max_threads (workers));
  Job *job = g_atomic_rc_box_new0 (Job);

  job->copy = *copy;
  job->size = size;
  g_mutex_init (&job->lock);
  g_cond_init (&job->finished);
  for (gsize i = 0; i < n_workers; i++)
    g_thread_pool_push (workers, g_atomic_rc_box_acquire (job), NULL);
  copy_chunks (job);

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
  if (size >= MIN_PARALLEL_SIZE) {
    copy_in_parallel (&copy, size);
    return;
  }
  for (gssize row = 0; row < (gssize) copy.rows; row++)
    memcpy (copy.to + row * copy.to_stride, copy.from + row * copy.from_stride,
        copy.row_size);
}
