/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What clmatmul does not do again while A's shape or the weights change,
 * counted in calls of the driver. */

#include <glib/gstdio.h>
#include <math.h>

#include "../faults/shim.h"
#include "mixed.h"

#define K 128

static guint
count_of (GHashTable *calls, const gchar *function)
{
  return GPOINTER_TO_UINT (g_hash_table_lookup (calls, function));
}

typedef struct
{
  guint rows;
  guint batch;
} Shape;

/* Multiplies a new A by @b, which is K by @n, and checks each row at a few
 * columns. */
static void
multiply (Rig *rig, Shape shape, const gdouble *b, gsize n)
{
  const gsize rows = (gsize) shape.rows * shape.batch;
  g_autofree gchar *caps = g_strdup_printf (TENSOR_CAPS ("float32", "%u:%u:%u"),
      K, shape.rows, shape.batch);
  g_autofree gdouble *a = normal_numbers (rows * K, 4);
  GstBuffer *input = buffer_of_floats (a, rows * K, 4);

  gst_harness_set_src_caps_str (rig->harness, caps);
  GST_BUFFER_PTS (input) = gst_harness_buffers_received (rig->harness);
  g_autoptr (GstBuffer) output = rig_process (rig, input);
  g_autofree gdouble *c = floats_of_buffer (output, rows * n, 4);
  for (gsize i = 0; i < rows * n; i += n / 20 + 1) {
    gdouble sum = 0;

    for (gsize j = 0; j < K; j++)
      sum += a[i / n * K + j] * b[j * n + i % n];
    if (!(fabs (c[i] - sum) < 1e-4))
      ck_abort_msg ("number %zu of %zu rows is %g, not %g", i, rows, c[i], sum);
  }
}

static void
send_b (Pair *pair, const gdouble *b, gsize n, guint size, GstClockTime time)
{
  g_autofree gchar *caps =
      g_strdup_printf (TENSOR_CAPS ("float%u", "%zu:%u"), 8 * size, n, K);
  GstBuffer *buffer = buffer_of_floats (b, K * n, size);

  gst_harness_set_src_caps_str (pair->b, caps);
  GST_BUFFER_PTS (buffer) = time;
  assert_equals_int (gst_harness_push (pair->b, buffer), GST_FLOW_OK);
}

static const struct
{
  Shape shapes[2];
  guint n;
  /* The bytes in a number of a still B on the pad, or 0 for the property. */
  guint size;
} alternations[] = {
  { { { 7, 1 }, { 8, 1 } }, 3000, 0 },
  { { { 7, 1 }, { 8, 1 } }, 3000, 4 },
  { { { 4, 2 }, { 4, 3 } }, 3000, 4 },
  /* A GPU has a kernel for each of these, and packs B for each. */
  { { { 1, 1 }, { 8, 1 } }, 3000, 0 },
  { { { 1, 1 }, { 8, 1 } }, 3000, 4 },
  { { { 8, 1 }, { 1, 1 } }, 3000, 8 },
  /* More than 64 MiB are uploaded in chunks. */
  { { { 1, 1 }, { 8, 1 } }, 132000, 4 },
};

GST_START_TEST (test_b_stays_packed_while_the_shape_of_a_alternates)
{
  const Shape *shapes = alternations[__i__].shapes;
  const gsize n = alternations[__i__].n;
  const guint size = alternations[__i__].size;
  g_autofree gdouble *b = normal_numbers (K * n, 4);
  g_autoptr (Pair) pair = g_new0 (Pair, 1);
  guint64 size_of_a = 0;

  /* Else each input in host memory would get a cl_mem, and none be counted. */
  lower_limits ("unified-memory=0");
  if (size == 0) {
    g_autofree gchar *shape = g_strdup_printf ("%u, %zu", K, n);
    g_autofree gchar *path = save_npy (b, K * n, shape);

    pair->a = rig_new ("clmatmul matrix-location=%s", path);
    g_unlink (path);
  } else {
    pair->a = rig_new ("clmatmul");
    pair->b = request_b (pair->a);
    send_b (pair, b, n, size, 0);
    gst_harness_push_event (pair->b, gst_event_new_eos ());
  }

  for (guint i = 0; i < 10; i++) {
    if (i == 4)
      shim_arm (NULL);
    multiply (pair->a, shapes[i % 2], b, n);
    size_of_a =
        MAX (size_of_a, 4UL * K * shapes[i % 2].rows * shapes[i % 2].batch);
  }

  g_autoptr (GHashTable) calls = shim_get_calls ();
  assert_equals_int (count_of (calls, "clEnqueueNDRangeKernel"), 6);
  assert_equals_int (count_of (calls, "clCreateBuffer"), 0);
  assert_equals_int (count_of (calls, "clCreateKernel"), 0);

  const guint64 size_of_b = size != 0 ? 4 * n * K : 0;
  const guint64 uploaded = stat_of (pair->a->element, "bytes-uploaded");
  fail_unless (uploaded > size_of_b && uploaded <= size_of_b + 10 * size_of_a,
      "%" G_GUINT64_FORMAT " bytes were uploaded", uploaded);
}
GST_END_TEST;

GST_START_TEST (test_new_b_replaces_every_packing_of_the_last)
{
  const gsize n = 3000;
  g_autoptr (Pair) pair = pair_new ("");
  g_autofree gdouble *first = normal_numbers (K * n, 4);
  g_autofree gdouble *second = normal_numbers (K * n, 4);

  send_b (pair, first, n, 4, 0);
  send_b (pair, second, n, 4, 3);
  gst_harness_push_event (pair->b, gst_event_new_eos ());
  for (guint i = 0; i < 6; i++)
    multiply (pair->a, (Shape){ i % 2 ? 1 : 8, 1 }, i < 3 ? first : second, n);
}
GST_END_TEST;

GST_START_TEST (test_packings_that_do_not_fit_together_take_turns)
{
  const gsize n = 3000;
  g_autofree gdouble *b = normal_numbers (K * n, 4);

  lower_limits ("max-alloc=2000000");
  g_autoptr (Pair) pair = pair_new ("");
  send_b (pair, b, n, 4, 0);
  gst_harness_push_event (pair->b, gst_event_new_eos ());
  for (guint i = 0; i < 4; i++)
    multiply (pair->a, (Shape){ i % 2 ? 1 : 8, 1 }, b, n);
}
GST_END_TEST;

GST_START_TEST (test_transfers_shrink_once_the_shape_of_a_has_settled)
{
  const gsize n = 3000;
  g_autofree gdouble *b = normal_numbers (K * n, 4);

  lower_limits ("unified-memory=0");
  g_autoptr (Pair) pair = pair_new ("");
  GstElement *element = pair->a->element;
  send_b (pair, b, n, 4, 0);
  gst_harness_push_event (pair->b, gst_event_new_eos ());
  for (guint i = 0; i < 24; i++)
    multiply (pair->a, (Shape){ i < 2 ? 8 : 1, 1 }, b, n);

  const guint64 up = stat_of (element, "bytes-uploaded");
  const guint64 down = stat_of (element, "bytes-downloaded");
  multiply (pair->a, (Shape){ 1, 1 }, b, n);
  assert_equals_uint64 (stat_of (element, "bytes-uploaded") - up, 4UL * K);
  assert_equals_uint64 (stat_of (element, "bytes-downloaded") - down, 4 * n);
}
GST_END_TEST;

GST_START_TEST (test_known_shape_follows_downstream_that_has_changed)
{
  static const gchar *const wanted[] = { "other/tensors",
    "other/tensors(memory:CLMemory)" };
  const gsize n = 3000;
  g_autoptr (Pair) pair = pair_new ("");
  g_autofree gdouble *b = normal_numbers (K * n, 4);

  send_b (pair, b, n, 4, 0);
  gst_harness_push_event (pair->b, gst_event_new_eos ());
  for (guint i = 0; i < 6; i++) {
    if (i % 3 == 0)
      gst_harness_set_sink_caps_str (pair->a->harness, wanted[i / 3]);
    multiply (pair->a, (Shape){ 7 + i % 2, 1 }, b, n);

    g_autoptr (GstCaps) caps =
        gst_pad_get_current_caps (pair->a->harness->sinkpad);
    assert_equals_int (gst_caps_features_contains (gst_caps_get_features (caps,
                                                       0),
                           "memory:CLMemory"),
        i / 3);
  }
}
GST_END_TEST;

/* Sends 20 buffers of 5 ms, and returns the calls for the last 10. */
static GHashTable *
play (Rig *rig, gboolean changes)
{
  const gsize count = 240;
  g_autofree gdouble *samples = normal_numbers (count, 4);

  for (guint i = 0; i < 20; i++) {
    if (i == 10)
      shim_arm (NULL);
    if (changes)
      g_object_set (rig->element, "matrix", i % 3 ? "2" : "3", "alpha",
          1.0 + i % 2, NULL);
    gst_buffer_unref (rig_process (rig, buffer_of_floats (samples, count, 4)));
  }
  return shim_get_calls ();
}

GST_START_TEST (test_fades_allocate_nothing_and_leave_nothing_to_do)
{
  lower_limits ("unified-memory=0");
  g_autoptr (Rig) rig = rig_new ("clmatmul matrix=1");

  set_audio_caps (rig, "F32", 48000, 1);
  g_autoptr (GHashTable) before = play (rig, FALSE);
  g_autoptr (GHashTable) fading = play (rig, TRUE);
  g_autoptr (GHashTable) after = play (rig, FALSE);

  assert_equals_int (count_of (fading, "clCreateBuffer"), 0);
  assert_equals_int (count_of (fading, "clCreateKernel"), 0);
  assert_equals_int (count_of (before, "clEnqueueNDRangeKernel"), 10);
  assert_equals_int (count_of (after, "clEnqueueNDRangeKernel"), 10);
  assert_equals_int (count_of (after, "clEnqueueWriteBuffer"),
      count_of (before, "clEnqueueWriteBuffer"));
}
GST_END_TEST;

static Suite *
matmulreuse_suite (void)
{
  Suite *suite;
  TCase *tcase = new_kernel_suite ("matmulreuse", &suite);

  add_table_test (tcase, test_b_stays_packed_while_the_shape_of_a_alternates,
      alternations);
  tcase_add_test (tcase, test_new_b_replaces_every_packing_of_the_last);
  tcase_add_test (tcase, test_known_shape_follows_downstream_that_has_changed);
  tcase_add_test (tcase, test_transfers_shrink_once_the_shape_of_a_has_settled);
  tcase_add_test (tcase, test_fades_allocate_nothing_and_leave_nothing_to_do);
  tcase_add_test (tcase, test_packings_that_do_not_fit_together_take_turns);
  return suite;
}

GST_CHECK_MAIN (matmulreuse)
