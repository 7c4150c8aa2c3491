/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Memory stays flat, on the host and on the device, however long a pipeline
 * runs. */

#include <malloc.h>

#include "shim.h"
#include "stamped.h"

/* Pools may still grow by a few frames. A leak of 32 bytes a buffer, the least
 * that malloc() gives, comes to more than this in the long form. */
#define SLACK ((guint64) 1 << 20)
#define SLACK_OBJECTS 100

typedef struct
{
  guint64 heap;
  guint64 resident;
  Holdings device;
} Usage;

static Usage
measure (void)
{
  const struct mallinfo2 heap = mallinfo2 ();
  g_autofree gchar *pages = NULL;

  fail_unless (g_file_get_contents ("/proc/self/statm", &pages, NULL, NULL));
  return (Usage){
    .heap = heap.uordblks + heap.hblkhd,
    .resident = g_ascii_strtoull (strchr (pages, ' '), NULL, 10) *
        (guint64) sysconf (_SC_PAGESIZE),
    .device = shim_get_holdings (),
  };
}

static Usage
measure_after (Stamped *stamped, guint frames)
{
  await_frames (stamped, frames);
  const Usage usage = measure ();

  g_print ("after %u buffers: heap %" G_GUINT64_FORMAT
           ", resident %" G_GUINT64_FORMAT ", device %" G_GUINT64_FORMAT
           " bytes in %u objects\n",
      stamped->right, usage.heap, usage.resident, usage.device.bytes,
      usage.device.objects);
  return usage;
}

static const gchar *const middles[] = {
  CHAIN " ! queue max-size-buffers=3",
  "identity drop-allocation=true ! " CHAIN " ! cldownload",
};

GST_START_TEST (test_memory_stays_flat)
{
  Stamped *stamped = stamped_new (middles[__i__], 0, G_MAXINT);

  gst_element_set_state (stamped->pipeline, GST_STATE_PLAYING);
  const Usage early = measure_after (stamped, 500);
  const Usage late = measure_after (stamped, is_long_form () ? 100000 : 2000);

  fail_unless (late.heap < early.heap + SLACK);
  fail_unless (late.resident < early.resident + 4 * SLACK);
  fail_unless (late.device.bytes < early.device.bytes + SLACK);
  fail_unless (late.device.objects < early.device.objects + SLACK_OBJECTS);

  stamped_free (stamped);
  let_device_close ();
  assert_equals_int (shim_get_holdings ().objects, 0);
}
GST_END_TEST;

static Suite *
endurance_suite (void)
{
  Suite *suite;
  TCase *tcase = new_suite ("endurance", &suite);

  add_table_test (tcase, test_memory_stays_flat, middles);
  return suite;
}

GST_CHECK_MAIN (endurance)
