/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Each of these tests has a flaw that a sanitizer or the leaks tracer must
 * report, with the settings and suppressions that the real suites run with. */

#include "rig.h"

static void *volatile latest;
static volatile gint number = G_MAXINT;

GST_START_TEST (test_lost_memory)
{
  for (guint i = 0; i < 100; i++)
    latest = g_malloc (100);
}
GST_END_TEST;

GST_START_TEST (test_kept_buffer)
{
  latest = gst_buffer_new ();
}
GST_END_TEST;

GST_START_TEST (test_overflow)
{
  number++;
}
GST_END_TEST;

static gpointer
write_under_own_lock (gpointer unused)
{
  GMutex lock;

  g_mutex_init (&lock);
  for (gint i = 0; i < 100; i++) {
    g_mutex_lock (&lock);
    number = i;
    g_mutex_unlock (&lock);
    g_usleep (1000);
  }
  g_mutex_clear (&lock);
  return NULL;
}

GST_START_TEST (test_race)
{
  GThread *other = g_thread_new (NULL, write_under_own_lock, NULL);

  write_under_own_lock (NULL);
  g_thread_join (other);
}
GST_END_TEST;

static Suite *
flaws_suite (void)
{
  Suite *suite;
  TCase *tcase = new_suite ("flaws", &suite);

  tcase_add_test (tcase, test_lost_memory);
  tcase_add_test (tcase, test_kept_buffer);
  tcase_add_test (tcase, test_overflow);
  tcase_add_test (tcase, test_race);
  return suite;
}

GST_CHECK_MAIN (flaws)
