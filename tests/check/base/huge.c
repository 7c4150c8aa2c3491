/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Huge matrices through cltranspose, and the host memory that they take. With
 * LARGE_TESTS set, the cases are those that need up to 16 GB. */

#include "permuted.h"

#define MIB ((guint64) 1 << 20)
/* Four staged bands, and as much again where the host plays the device. */
#define CONSTANT_MEMORY (256 * MIB)

typedef struct
{
  const gchar *limits;
  guint element_size;
  guint rows;
  guint columns;
  /* In place of the transpose. */
  gboolean rotates_180;
  gboolean in_two_memories;
} Case;

static const Case usual[] = {
  { "", 4, 10000, 10000, FALSE, FALSE },
  { "max-alloc=16777216", 4, 2000, 50000, FALSE, FALSE },
  { "", 4, 10000, 10000, FALSE, TRUE },
  { "", 1, 1, 100000000, FALSE, FALSE },
};

static const Case large[] = {
  { "", 4, 2000, 50000, FALSE, FALSE },
  { "", 4, 1, 100000000, FALSE, FALSE },
  { "", 1, 46341, 46349, FALSE, FALSE },
  { "", 1, 65540, 65600, FALSE, FALSE },
  { "", 1, 65541, 65599, TRUE, FALSE },
  { "", 1, 1432000000, 3, FALSE, FALSE },
  { "", 1, 2, 2200000000, FALSE, FALSE },
  { "max-alloc=1073741824", 1, 65541, 65599, FALSE, FALSE },
};

static const Case *cases;

typedef struct
{
  const Case *shape;
  guint8 *data;
  gboolean is_output;
  guint64 first;
  guint64 end;
} Share;

/* Every bit of the index counts, so an offset that wraps round shows. */
static guint32
value_of (guint64 index)
{
  index *= G_GUINT64_CONSTANT (0x9e3779b97f4a7c15);
  return (index ^ index >> 29) * G_GUINT64_CONSTANT (0xbf58476d1ce4e5b9) >> 32;
}

/* Fills the input, or returns non-NULL if the output is wrong. */
static gpointer
visit (gpointer data)
{
  const Share *share = data;
  const Case *shape = share->shape;
  const guint64 last = (guint64) shape->rows * shape->columns - 1;
  guint64 row = share->first % shape->rows;
  guint64 column = share->first / shape->rows;

  for (guint64 i = share->first; i < share->end; i++) {
    const guint32 value = value_of (!share->is_output ? i
            : shape->rotates_180                      ? last - i
                                 : row * shape->columns + column);

    if (!share->is_output && shape->element_size == 1)
      share->data[i] = value;
    else if (!share->is_output)
      ((guint32 *) share->data)[i] = value;
    else if (shape->element_size == 1 ? share->data[i] != (guint8) value
                                      : ((guint32 *) share->data)[i] != value)
      return data;
    if (++row == shape->rows) {
      row = 0;
      column++;
    }
  }
  return NULL;
}

static void
visit_all (const Case *shape, GstBuffer *buffer, gboolean is_output)
{
  const guint64 count = (guint64) shape->rows * shape->columns;
  GThread *threads[8];
  Share shares[G_N_ELEMENTS (threads)];
  GstMapInfo map;

  fail_unless (
      gst_buffer_map (buffer, &map, is_output ? GST_MAP_READ : GST_MAP_WRITE));
  assert_equals_uint64 (map.size, count * shape->element_size);
  for (guint i = 0; i < G_N_ELEMENTS (threads); i++) {
    shares[i] =
        (Share){ shape, map.data, is_output, count * i / G_N_ELEMENTS (threads),
          count * (i + 1) / G_N_ELEMENTS (threads) };
    threads[i] = g_thread_new (NULL, visit, &shares[i]);
  }
  for (guint i = 0; i < G_N_ELEMENTS (threads); i++)
    fail_unless (g_thread_join (threads[i]) == NULL, "part %u differs", i);
  gst_buffer_unmap (buffer, &map);
}

static guint64
resident_bytes (void)
{
  g_autofree gchar *status = NULL;

  fail_unless (g_file_get_contents ("/proc/self/status", &status, NULL, NULL));
  return g_ascii_strtoull (strstr (status, "VmRSS:") + strlen ("VmRSS:"), NULL,
             10) *
      1024;
}

static void
split_in_place (GstBuffer *buffer)
{
  GstMemory *whole = gst_buffer_get_memory (buffer, 0);
  GstMapInfo map;

  fail_unless (gst_memory_map (whole, &map, GST_MAP_READ));
  gst_buffer_remove_all_memory (buffer);
  const gsize cuts[] = { 0, map.size / 3, map.size };
  for (guint i = 0; i < 2; i++)
    gst_buffer_append_memory (buffer,
        gst_memory_new_wrapped (GST_MEMORY_FLAG_READONLY, map.data, map.size,
            cuts[i], cuts[i + 1] - cuts[i], gst_memory_ref (whole),
            (GDestroyNotify) gst_memory_unref));
  gst_memory_unmap (whole, &map);
  gst_memory_unref (whole);
}

static gint watching;

/* The kernel's own high-water mark cannot be reset everywhere. */
static gpointer
watch_memory (gpointer peak)
{
  do {
    g_usleep (1000);
    const guint64 now = resident_bytes ();
    *(guint64 *) peak = MAX (*(guint64 *) peak, now);
  } while (g_atomic_int_get (&watching));
  return NULL;
}

/* Its buffers are the host's memory too, where a CPU plays a device that
 * has memory of its own. */
static gboolean
device_memory_is_the_hosts (void)
{
  g_autofree gchar *limits = g_strdup (g_getenv ("GST_CL_LIMITS"));

  g_setenv ("GST_CL_LIMITS", "", TRUE);
  const gboolean is_cpu = !is_gpu_family ();
  g_setenv ("GST_CL_LIMITS", limits, TRUE);
  return is_cpu && strstr (limits, "unified-memory=0") != NULL &&
      strstr (limits, "max-alloc") == NULL;
}

GST_START_TEST (test_exact_within_the_memory_of_input_and_output)
{
  const Case *shape = &cases[__i__];
  const gsize size = (gsize) shape->rows * shape->columns * shape->element_size;
  guint64 peak = 0;

  lower_limits (shape->limits);
  g_autoptr (Rig) rig = rig_new ("cltranspose video-direction=%s",
      shape->rotates_180 ? "180" : "ul-lr");
  const guint64 allowed = 2.2 * size + CONSTANT_MEMORY +
      (device_memory_is_the_hosts () ? 2 * size : 0);
  set_tensor_caps (rig, shape->element_size == 1 ? "uint8" : "float32",
      (Shape){ { shape->rows, shape->columns } });

  const guint64 before = resident_bytes ();
  g_atomic_int_set (&watching, TRUE);
  GThread *watcher = g_thread_new (NULL, watch_memory, &peak);
  g_autoptr (GstBuffer) input = gst_buffer_new_allocate (NULL, size, NULL);
  visit_all (shape, input, FALSE);
  if (shape->in_two_memories)
    split_in_place (input);
  g_autoptr (GstBuffer) output = rig_process (rig, gst_buffer_ref (input));
  visit_all (shape, output, TRUE);
  g_atomic_int_set (&watching, FALSE);
  g_thread_join (watcher);

  g_print ("%ux%u %s: input and output %" G_GUINT64_FORMAT
           " MiB, peak %" G_GUINT64_FORMAT "\n",
      shape->rows, shape->columns, shape->limits, 2 * size / MIB,
      (peak - before) / MIB);
  fail_unless (peak - before >= size && peak - before <= allowed);
}
GST_END_TEST;

static Suite *
huge_suite (void)
{
  Suite *suite;
  TCase *tcase = new_suite ("huge", &suite);
  const gboolean is_large = g_getenv ("LARGE_TESTS") != NULL;

  cases = is_large ? large : usual;
  tcase_add_loop_test (tcase, test_exact_within_the_memory_of_input_and_output,
      0, is_large ? G_N_ELEMENTS (large) : G_N_ELEMENTS (usual));
  return suite;
}

GST_CHECK_MAIN (huge)
