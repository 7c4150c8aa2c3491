/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Tells ThreadSanitizer of the ways in which GLib and GStreamer order threads.
 * They use futexes and atomics, which it cannot see in libraries that were not
 * built for it. In a test program, these functions come before theirs. */

#include <dlfcn.h>
#include <gst/gst.h>
#include <sanitizer/tsan_interface.h>

#define VISIBLE __attribute__ ((visibility ("default")))
#define REAL(function) \
  ({ \
    static void *_Atomic found; \
    if (found == NULL) \
      found = dlsym (RTLD_NEXT, #function); \
    (__typeof__ (&(function))) found; \
  })

VISIBLE void
g_mutex_lock (GMutex *mutex)
{
  REAL (g_mutex_lock) (mutex);
  __tsan_acquire (mutex);
}

VISIBLE gboolean
g_mutex_trylock (GMutex *mutex)
{
  const gboolean locked = REAL (g_mutex_trylock) (mutex);

  if (locked)
    __tsan_acquire (mutex);
  return locked;
}

VISIBLE void
g_mutex_unlock (GMutex *mutex)
{
  __tsan_release (mutex);
  REAL (g_mutex_unlock) (mutex);
}

VISIBLE void
g_cond_wait (GCond *cond, GMutex *mutex)
{
  __tsan_release (mutex);
  REAL (g_cond_wait) (cond, mutex);
  __tsan_acquire (mutex);
}

VISIBLE gboolean
g_cond_wait_until (GCond *cond, GMutex *mutex, gint64 end_time)
{
  __tsan_release (mutex);
  const gboolean signalled = REAL (g_cond_wait_until) (cond, mutex, end_time);
  __tsan_acquire (mutex);
  return signalled;
}

/* Whoever drops the last reference comes after all who dropped one before. The
 * object may be gone after the call, but its address serves as a name. */
#define DROPPING(object, call) \
  __tsan_release (object); \
  __tsan_acquire (object); \
  call

VISIBLE void
g_object_unref (gpointer object)
{
  DROPPING (object, REAL (g_object_unref) (object));
}

VISIBLE void
gst_mini_object_unref (GstMiniObject *mini_object)
{
  DROPPING (mini_object, REAL (gst_mini_object_unref) (mini_object));
}

VISIBLE void
g_atomic_rc_box_release_full (gpointer mem_block, GDestroyNotify clear_func)
{
  DROPPING (mem_block,
      REAL (g_atomic_rc_box_release_full) (mem_block, clear_func));
}

VISIBLE
gboolean (g_once_init_enter) (volatile void *location)
{
  const gboolean is_first = REAL (g_once_init_enter) (location);

  __tsan_acquire ((void *) location);
  return is_first;
}

VISIBLE void (g_once_init_leave) (volatile void *location, gsize result)
{
  __tsan_release ((void *) location);
  REAL (g_once_init_leave) (location, result);
}

/* GstHarness hands buffers over through these. */
VISIBLE void
g_async_queue_push (GAsyncQueue *queue, gpointer data)
{
  __tsan_release (data);
  REAL (g_async_queue_push) (queue, data);
}

VISIBLE gpointer
g_async_queue_timeout_pop (GAsyncQueue *queue, guint64 timeout)
{
  gpointer data = REAL (g_async_queue_timeout_pop) (queue, timeout);

  if (data != NULL)
    __tsan_acquire (data);
  return data;
}

typedef struct
{
  GFunc func;
  gpointer user_data;
} Worker;

static void
work (gpointer data, gpointer user_data)
{
  Worker *worker = user_data;

  __tsan_acquire (data);
  worker->func (data, worker->user_data);
  __tsan_release (worker);
}

/* The worker is never freed, since a pool may outlast its own freeing. */
VISIBLE GThreadPool *
g_thread_pool_new (GFunc func, gpointer user_data, gint max_threads,
    gboolean exclusive, GError **error)
{
  const Worker worker = { func, user_data };

  return REAL (g_thread_pool_new) (work, g_memdup2 (&worker, sizeof worker),
      max_threads, exclusive, error);
}

VISIBLE gboolean
g_thread_pool_push (GThreadPool *pool, gpointer data, GError **error)
{
  __tsan_release (data);
  return REAL (g_thread_pool_push) (pool, data, error);
}

VISIBLE void
g_thread_pool_free (GThreadPool *pool, gboolean immediate, gboolean wait_)
{
  gpointer worker = pool->user_data;

  REAL (g_thread_pool_free) (pool, immediate, wait_);
  __tsan_acquire (worker);
}
