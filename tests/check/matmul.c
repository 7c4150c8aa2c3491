/* clmatmul. */

#include <glib/gstdio.h>
#include <math.h>

#include "rig.h"

#define ERROR_BOUND 2e-6

typedef struct
{
  gsize m;
  gsize k;
  gsize n;
} Shape;

static gfloat *
normal_numbers (gsize count)
{
  static guint32 seed;
  g_autoptr (GRand) random = g_rand_new_with_seed (seed++);
  gfloat *numbers = g_new (gfloat, count);

  for (gsize i = 0; i < count; i++)
    numbers[i] = (gfloat) (sqrt (-2 * log (1 - g_rand_double (random))) *
        cos (2 * G_PI * g_rand_double (random)));
  return numbers;
}

static gchar *
save_npy (const gfloat *numbers, gsize count, const gchar *shape)
{
  g_autoptr (GString) file = g_string_new_len ("\x93NUMPY\1\0\x76\0", 10);
  g_autofree gchar *header = g_strdup_printf (
      "{'descr': '=f4', 'fortran_order': False, 'shape': (%s)}", shape);

  g_string_append_printf (file, "%-117s\n", header);
  g_string_append_len (file, (const gchar *) numbers,
      (gssize) (count * sizeof (gfloat)));
  return write_temporary (file->str, (gssize) file->len);
}

static gfloat *
multiply (Rig *rig, const gfloat *a, Shape shape)
{
  g_autofree gchar *caps =
      g_strdup_printf (TENSOR_CAPS ("float32", "%zu:%zu"), shape.k, shape.m);
  gpointer product;
  gsize size;

  gst_harness_set_src_caps_str (rig->harness, caps);
  g_autoptr (GstBuffer) output = rig_process (rig,
      gst_buffer_new_memdup (a, shape.m * shape.k * sizeof (gfloat)));
  gst_buffer_extract_dup (output, 0, gst_buffer_get_size (output), &product,
      &size);
  assert_equals_uint64 (size, shape.m * shape.n * sizeof (gfloat));
  return product;
}

static void
assert_product (const gfloat *a, const gfloat *b, const gfloat *product,
    Shape shape)
{
  gdouble error = 0;
  gdouble norm = 0;

  for (gsize i = 0; i < shape.m * shape.n; i++) {
    gdouble sum = 0;
    gdouble magnitude = 0;

    for (gsize j = 0; j < shape.k; j++) {
      const gdouble term =
          (gdouble) a[i / shape.n * shape.k + j] * b[j * shape.n + i % shape.n];

      sum += term;
      magnitude += fabs (term);
    }
    if (isfinite (sum) ? !(fabs (product[i] - sum) <= ERROR_BOUND * magnitude)
                       : isfinite (product[i]))
      ck_abort_msg ("%zux%zux%zu: element %zu is %g, not %g", shape.m, shape.k,
          shape.n, i, product[i], sum);
    if (isfinite (sum)) {
      error += (product[i] - sum) * (product[i] - sum);
      norm += sum * sum;
    }
  }
  if (shape.m * shape.n >= 1024)
    fail_unless (sqrt (error / norm) <= ERROR_BOUND, "the error is %g",
        sqrt (error / norm));
}

/* With @poison, one number of each operand is not finite. */
static void
check_shape (Rig *rig, Shape shape, gboolean poison)
{
  g_autofree gfloat *a = normal_numbers (shape.m * shape.k);
  g_autofree gfloat *b = normal_numbers (shape.k * shape.n);
  g_autofree gchar *b_shape = g_strdup_printf ("%zu, %zu", shape.k, shape.n);

  if (poison) {
    a[shape.m / 2 * shape.k] = NAN;
    b[shape.k * shape.n - 1] = INFINITY;
  }
  g_autofree gchar *path = save_npy (b, shape.k * shape.n, b_shape);
  g_object_set (rig->element, "matrix-location", path, NULL);
  g_unlink (path);

  g_autofree gfloat *product = multiply (rig, a, shape);
  assert_product (a, b, product, shape);
}

GST_START_TEST (test_any_shape)
{
  static const Shape shapes[] = { { 1, 1, 1 }, { 1, 300, 1 }, { 300, 1, 257 },
    { 1, 129, 500 }, { 500, 64, 1 }, { 3, 2048, 1000 }, { 127, 131, 137 },
    { 256, 256, 256 }, { 130, 7, 260 }, { 132, 260, 131 }, { 40, 4096, 40 },
    { 70000, 3, 2 }, { 1540, 300, 1540 } };
  g_autoptr (Rig) rig = rig_new ("clmatmul matrix=1");

  for (guint i = 0; i < G_N_ELEMENTS (shapes); i++)
    check_shape (rig, shapes[i], FALSE);
}
GST_END_TEST;

/* The second product lands in the buffer that held the first. */
GST_START_TEST (test_nan_reaches_only_what_depends_on_it)
{
  static const Shape shape = { 127, 131, 137 };
  g_autoptr (Rig) rig = rig_new ("clmatmul matrix=1");

  check_shape (rig, shape, TRUE);
  check_shape (rig, shape, FALSE);
}
GST_END_TEST;

static const gchar *const small_devices[] = { "local-memory=1024",
  "local-memory=16384,work-group-size=12", "work-group-size=64",
  "local-memory=0,work-group-size=1" };

GST_START_TEST (test_small_device_gives_the_same_result)
{
  lower_limits (small_devices[__i__]);
  g_autoptr (Rig) rig = rig_new ("clmatmul matrix=1");

  check_shape (rig, (Shape){ 261, 75, 270 }, FALSE);
  fail_unless (plan_uint (rig->element, "local-memory") <=
      plan_uint (rig->element, "local-memory-limit"));
}
GST_END_TEST;

GST_START_TEST (test_forced_tiles_give_the_same_result)
{
  const guint largest = is_gpu_family () ? 128 : 64;
  g_autoptr (Rig) rig = rig_new ("clmatmul matrix=1");

  for (guint size = 1; size <= largest; size *= 2) {
    g_object_set (rig->element, "tile-size", size, NULL);
    check_shape (rig, (Shape){ 141, 77, 135 }, FALSE);
    assert_equals_int (plan_uint (rig->element, "tile-width"), size);
    assert_equals_int (plan_uint (rig->element, "tile-height"), size);
  }
}
GST_END_TEST;

static void
assert_output_dimensions (Rig *rig, const gchar *dimensions)
{
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (rig->harness->sinkpad);

  assert_equals_string (gst_structure_get_string (gst_caps_get_structure (caps,
                                                      0),
                            "dimensions"),
      dimensions);
}

GST_START_TEST (test_b_changes_while_playing)
{
  static const gfloat a[] = { 1, 2, 3, 4 };
  g_autoptr (Rig) rig = rig_new ("clmatmul matrix=\"1,0;0,1\"");

  g_autofree gfloat *same = multiply (rig, a, (Shape){ 2, 2, 2 });
  assert_product (a, (const gfloat[]){ 1, 0, 0, 1 }, same, (Shape){ 2, 2, 2 });
  const guint64 built = stat_of (rig->element, "programs-built");

  g_object_set (rig->element, "matrix", "[[0,2],[1,0]]", NULL);
  g_object_set (rig->element, "matrix", "1,2;x", NULL);
  expect_message (rig->bus, GST_MESSAGE_WARNING, "\"x\" is not a number");
  g_autofree gfloat *swapped = multiply (rig, a, (Shape){ 2, 2, 2 });
  assert_product (a, (const gfloat[]){ 0, 2, 1, 0 }, swapped,
      (Shape){ 2, 2, 2 });
  assert_equals_uint64 (stat_of (rig->element, "programs-built"), built);

  g_object_set (rig->element, "matrix", "1 2 3; 4 5 6", NULL);
  g_object_set (rig->element, "matrix", NULL, NULL);
  g_autofree gfloat *wider = multiply (rig, a, (Shape){ 2, 2, 3 });
  assert_product (a, (const gfloat[]){ 1, 2, 3, 4, 5, 6 }, wider,
      (Shape){ 2, 2, 3 });
  assert_output_dimensions (rig, "3:2");
}
GST_END_TEST;

GST_START_TEST (test_batch_times_a_vector_file)
{
  static const gfloat a[] = { 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12 };
  static const gfloat b[] = { 1, 10, 100 };
  static const gfloat expected[] = { 321, 654, 987, 1320 };
  g_autofree gchar *path = save_npy (b, 3, "3,");
  g_autoptr (Rig) rig = rig_new ("clmatmul matrix-location=%s", path);

  g_unlink (path);
  gst_harness_set_src_caps_str (rig->harness,
      TENSOR_CAPS ("float32", "3:2:2:1"));
  g_autoptr (GstBuffer) output =
      rig_process (rig, gst_buffer_new_memdup (a, sizeof a));
  gst_check_buffer_data (output, expected, sizeof expected);
  assert_output_dimensions (rig, "1:2:2");
}
GST_END_TEST;

static GstEvent *
pull_event_of_type (Rig *rig, GstEventType type)
{
  for (;;) {
    GstEvent *event = gst_harness_pull_event (rig->harness);

    fail_unless (event != NULL, "no %s event", gst_event_type_get_name (type));
    if (GST_EVENT_TYPE (event) == type)
      return event;
    gst_event_unref (event);
  }
}

GST_START_TEST (test_output_follows_the_stream_of_a)
{
  g_autoptr (Rig) rig = rig_new ("clmatmul matrix=2");
  g_autoptr (GstCaps) reference =
      gst_caps_new_empty_simple ("timestamp/x-test");
  GstBuffer *input = gst_buffer_new_memdup (&(gfloat){ 3 }, sizeof (gfloat));
  GstSegment segment;

  gst_harness_set_src_caps_str (rig->harness, TENSOR_CAPS ("float32", "1:1"));
  gst_segment_init (&segment, GST_FORMAT_TIME);
  segment.start = segment.time = segment.position = 10 * GST_SECOND;
  gst_harness_push_event (rig->harness, gst_event_new_segment (&segment));
  gst_harness_push_event (rig->harness,
      gst_event_new_tag (gst_tag_list_new (GST_TAG_TITLE, "A", NULL)));
  gst_harness_push_event (rig->harness,
      gst_event_new_gap (10 * GST_SECOND, GST_SECOND));

  GST_BUFFER_PTS (input) = 11 * GST_SECOND;
  GST_BUFFER_DURATION (input) = GST_SECOND;
  GST_BUFFER_FLAG_SET (input, GST_BUFFER_FLAG_MARKER);
  gst_buffer_add_reference_timestamp_meta (input, reference, 42, 0);
  g_autoptr (GstBuffer) output = rig_process (rig, input);
  assert_equals_uint64 (GST_BUFFER_PTS (output), 11 * GST_SECOND);
  assert_equals_uint64 (GST_BUFFER_DURATION (output), GST_SECOND);
  fail_unless (GST_BUFFER_FLAG_IS_SET (output, GST_BUFFER_FLAG_MARKER));
  fail_unless (
      gst_buffer_get_reference_timestamp_meta (output, reference) != NULL);
  gst_harness_push_event (rig->harness, gst_event_new_eos ());

  g_autoptr (GstEvent) sent = pull_event_of_type (rig, GST_EVENT_SEGMENT);
  gst_event_copy_segment (sent, &segment);
  assert_equals_uint64 (segment.start, 10 * GST_SECOND);
  gst_event_unref (pull_event_of_type (rig, GST_EVENT_TAG));
  gst_event_unref (pull_event_of_type (rig, GST_EVENT_GAP));
  gst_event_unref (pull_event_of_type (rig, GST_EVENT_EOS));
}
GST_END_TEST;

#define BYTES_SOURCE(size, dimensions) \
  "fakesrc num-buffers=2 sizetype=fixed filltype=zero sizemax=" size \
  " ! " TENSOR_CAPS ("float32", dimensions)

GST_START_TEST (test_stream_in_bytes_is_taken)
{
  g_autoptr (GstElement) pipeline = run_launch (
      BYTES_SOURCE ("24", "2:3") " ! clmatmul name=m matrix=1;2 ! fakesink");
  g_autoptr (GstElement) element =
      gst_bin_get_by_name (GST_BIN (pipeline), "m");

  assert_equals_uint64 (stat_of (element, "buffers"), 2);
}
GST_END_TEST;

GST_START_TEST (test_seek_is_done_or_refused_and_the_stream_goes_on)
{
  g_autofree gchar *path = write_temporary ("1,2", -1);
  g_autofree gchar *file = g_strdup_printf ("filesrc location=%s", path);
  const gchar *const sources[] = { file,
    "videotestsrc num-buffers=9 ! video/x-raw,format=GRAY8,width=2,height=2" };

  for (gint seekable = 0; seekable < 2; seekable++) {
    g_autofree gchar *line = g_strconcat (sources[seekable],
        " ! matrixparse type=float32 ! clmatmul matrix=1;2 ! fakesink", NULL);
    g_autoptr (GstElement) pipeline = gst_parse_launch (line, NULL);

    gst_element_set_state (pipeline, GST_STATE_PAUSED);
    gst_element_get_state (pipeline, NULL, NULL, GST_CLOCK_TIME_NONE);
    assert_equals_int (gst_element_seek_simple (pipeline, GST_FORMAT_TIME,
                           GST_SEEK_FLAG_FLUSH, GST_SECOND),
        seekable);
    gst_element_set_state (pipeline, GST_STATE_PLAYING);
    expect_message (GST_ELEMENT_BUS (pipeline), GST_MESSAGE_EOS, "");
    gst_element_set_state (pipeline, GST_STATE_NULL);
  }
  g_unlink (path);
}
GST_END_TEST;

GST_START_TEST (test_refusal_of_the_only_product_is_an_error)
{
  g_autofree gchar *path = write_temporary ("1,2", -1);

  expect_launch_error ("data stream error",
      "filesrc location=%s ! matrixparse type=float32 ! clmatmul matrix=1;2",
      path);
  g_unlink (path);
}
GST_END_TEST;

GST_START_TEST (test_faults_are_named)
{
  static const gchar *const cases[][2] = {
    { BYTES_SOURCE ("24", "2:3") " ! clmatmul", "no matrix B" },
    { BYTES_SOURCE ("24", "2:3") " ! clmatmul matrix=1,2;3",
        "matrix: At line 1, column 6" },
    { BYTES_SOURCE ("24", "2:3") " ! clmatmul matrix-location=/no/such.npy",
        "/no/such.npy" },
    { BYTES_SOURCE ("24", "2:3") " ! clmatmul matrix=1;2;3",
        "A is 3x2 and B is 3x1" },
    { BYTES_SOURCE ("20", "2:3") " ! clmatmul matrix=1;2",
        "20 bytes, but its caps call for 24" },
    { BYTES_SOURCE ("24", "2:3") " ! clmatmul matrix=1;2 tile-size=4096",
        "or less" },
    { BYTES_SOURCE ("24",
          "2:3") " ! clmatmul matrix=1;2 ! " TENSOR_CAPS ("float32", "9:9"),
        "does not take" },
    { "fakesrc ! clmatmul matrix=1", "without caps" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    expect_launch_error (cases[i][1], "%s ! fakesink", cases[i][0]);
}
GST_END_TEST;

GST_START_TEST (test_rows_past_the_largest_allocation_go_in_bands)
{
  static const Shape shapes[] = { { 1001, 70, 33 }, { 1001, 3, 132 } };

  lower_limits ("max-alloc=30000");
  g_autoptr (Rig) rig = rig_new ("clmatmul matrix=1");
  for (guint i = 0; i < G_N_ELEMENTS (shapes); i++) {
    check_shape (rig, shapes[i], FALSE);
    fail_unless (plan_uint (rig->element, "bands") > 1);
  }
}
GST_END_TEST;

static Suite *
matmul_suite (void)
{
  Suite *suite;
  TCase *tcase = new_suite ("matmul", &suite);

  add_table_test (tcase, test_small_device_gives_the_same_result,
      small_devices);
  tcase_add_test (tcase, test_any_shape);
  tcase_add_test (tcase, test_nan_reaches_only_what_depends_on_it);
  tcase_add_test (tcase, test_forced_tiles_give_the_same_result);
  tcase_add_test (tcase, test_b_changes_while_playing);
  tcase_add_test (tcase, test_batch_times_a_vector_file);
  tcase_add_test (tcase, test_output_follows_the_stream_of_a);
  tcase_add_test (tcase, test_stream_in_bytes_is_taken);
  tcase_add_test (tcase, test_seek_is_done_or_refused_and_the_stream_goes_on);
  tcase_add_test (tcase, test_refusal_of_the_only_product_is_an_error);
  tcase_add_test (tcase, test_faults_are_named);
  tcase_add_test (tcase, test_rows_past_the_largest_allocation_go_in_bands);
  return suite;
}

GST_CHECK_MAIN (matmul)
