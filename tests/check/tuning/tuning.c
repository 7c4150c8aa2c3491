/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The tune property. No test depends on which plan is really faster: the shim
 * holds up the launches of one side for far longer than any of them runs. */

#include <glib/gstdio.h>
#include <math.h>

#include "frames.h"
#include "shim.h"

#define DELAY_US 60000

#define VIDEO(format, size) "video/x-raw,framerate=0/1,format=" format "," size
#define SIZE "width=192,height=128"
#define SOURCE(value) \
  "clkernel source=\"kernel void k (write_only image2d_t d, uint i, " \
  "read_only image2d_t s) { int2 p = (int2) (get_global_id (0), " \
  "get_global_id (1)); write_imagef (d, p, " value "); }\""
#define NEGATION SOURCE ("1 - read_imagef (s, p)")

typedef struct
{
  const gchar *element;
  const gchar *caps;
  /* NULL if they follow from the input's. */
  const gchar *output;
} Work;

/* What the shim does to launches. The default plan's are those that were seen
 * without tuning. */
static struct
{
  GHashTable *usual;
  gboolean is_learning;
  /* The default plan's main kernel if that is to be slow, or else NULL. */
  const gchar *slow_kernel;
  gboolean others_are_slow;
  LaunchFate fate_of_others;
  gint n_others;
} launches;

static LaunchFate
judge (cl_kernel kernel, const size_t *items, const size_t *group)
{
  gchar name[64] = "";

  clGetKernelInfo (kernel, CL_KERNEL_FUNCTION_NAME, sizeof name - 1, name,
      NULL);

  cl_program program = NULL;
  /* clkernel has a program for each element. */
  if (!g_str_equal (name, "k"))
    clGetKernelInfo (kernel, CL_KERNEL_PROGRAM, sizeof program, &program, NULL);

  g_autofree gchar *launch = g_strdup_printf ("%p %s %zux%zu",
      (gpointer) program, name, group[0], group[1]);
  if (launches.is_learning)
    g_hash_table_add (launches.usual, g_strdup (launch));

  const gboolean is_usual = g_hash_table_contains (launches.usual, launch);
  g_atomic_int_add (&launches.n_others, !is_usual);
  if (is_usual ? g_strcmp0 (name, launches.slow_kernel) == 0
               : launches.others_are_slow)
    g_usleep (DELAY_US);
  return is_usual ? LAUNCH_RUNS : launches.fate_of_others;
}

static void
start_judging (void)
{
  launches = (__typeof__ (launches)){
    .usual = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL)
  };
  shim_judge_launches (judge);
}

static void
stop_judging (void)
{
  shim_judge_launches (NULL);
  shim_disarm ();
  g_hash_table_unref (launches.usual);
}

/* Keeps a search short. In the long form it takes all the time that it wants.
 */
static void
allow_builds (guint count)
{
  if (count == 0 || !is_long_form ())
    shim_arm (&(Fault){ FAULT_FROM_THEN_ON, "clBuildProgram", count + 1,
        CL_BUILD_PROGRAM_FAILURE });
}

/* A stream of one work, which always gets the same input. */
typedef struct
{
  Work work;
  GstBuffer *input;
  /* From the default plan. */
  GstBuffer *expected;
  GstStructure *plan;
  Rig *rig;
} Stream;

static GstBuffer *
new_input (const gchar *text)
{
  g_autoptr (GstCaps) caps = gst_caps_from_string (text);
  const gsize count = (gsize) 192 * 128;
  GstVideoInfo info;

  if (g_str_has_prefix (text, "video") &&
      gst_video_info_from_caps (&info, caps))
    return random_buffer (info.size);

  gfloat *numbers = g_new (gfloat, count);
  for (gsize i = 0; i < count; i++)
    numbers[i] = (gfloat) g_random_double_range (-1, 1);
  return gst_buffer_new_wrapped (numbers, count * sizeof *numbers);
}

static void
restart (Stream *stream, const gchar *properties)
{
  g_clear_pointer (&stream->rig, rig_free);
  stream->rig = rig_new ("%s %s", stream->work.element, properties);
  if (stream->work.output != NULL)
    gst_harness_set_sink_caps_str (stream->rig->harness, stream->work.output);
}

static GstBuffer *
process (Stream *stream)
{
  if (!gst_pad_has_current_caps (stream->rig->harness->srcpad))
    gst_harness_set_src_caps_str (stream->rig->harness, stream->work.caps);

  g_autoptr (GstBuffer) output =
      rig_process (stream->rig, gst_buffer_ref (stream->input));
  const gsize size = gst_buffer_get_size (output);
  gpointer data = g_malloc (size);

  fail_unless (gst_buffer_extract (output, 0, data, size) == size);
  return gst_buffer_new_wrapped (data, size);
}

/* Runs @work without tuning, so that its launches are known. */
static Stream *
stream_new (Work work)
{
  Stream *stream = g_new0 (Stream, 1);

  stream->work = work;
  stream->input = new_input (work.caps);
  launches.is_learning = TRUE;
  restart (stream, "");
  stream->expected = process (stream);
  launches.is_learning = FALSE;
  g_object_get (stream->rig->element, "plan", &stream->plan, NULL);
  fail_if (g_str_equal (plan_string (stream->rig->element, "limited-by"),
      "measurement"));
  return stream;
}

static void
stream_free (Stream *stream)
{
  g_clear_pointer (&stream->rig, rig_free);
  gst_buffer_unref (stream->input);
  gst_buffer_unref (stream->expected);
  gst_structure_free (stream->plan);
  g_free (stream);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Stream, stream_free)

static void
slow_down_default (const Stream *stream)
{
  launches.slow_kernel =
      g_intern_string (gst_structure_get_string (stream->plan, "kernel"));
}

/* The default plan's output has been held to a reference by other suites. */
static void
check_frame (Stream *stream)
{
  g_autoptr (GstBuffer) output = process (stream);
  g_autoptr (GstCaps) caps =
      gst_pad_get_current_caps (stream->rig->harness->sinkpad);
  const gboolean is_video =
      gst_structure_has_name (gst_caps_get_structure (caps, 0), "video/x-raw");
  GstMapInfo got;
  GstMapInfo wanted;
  gdouble worst = 0;

  fail_unless (gst_buffer_map (output, &got, GST_MAP_READ));
  fail_unless (gst_buffer_map (stream->expected, &wanted, GST_MAP_READ));
  fail_unless_equals_uint64 (got.size, wanted.size);
  for (gsize i = 0; i < got.size / (is_video ? 1 : sizeof (gfloat)); i++) {
    const gdouble error = is_video
        ? ABS (got.data[i] - wanted.data[i])
        : fabsf (((gfloat *) got.data)[i] - ((gfloat *) wanted.data)[i]) * 1e4;

    worst = error <= worst ? worst : isnan (error) ? INFINITY : error;
  }
  gst_buffer_unmap (output, &got);
  gst_buffer_unmap (stream->expected, &wanted);
  fail_unless (worst <= 1, "%s is off by %g", stream->work.element, worst);
}

static const gchar *
reason_of (const Stream *stream)
{
  return plan_string (stream->rig->element, "reason");
}

/* Processes a frame, which must be right, and then expects the plan's reason to
 * have @text. */
static void
expect_measured (Stream *stream, const gchar *text)
{
  check_frame (stream);
  fail_unless_equals_string (plan_string (stream->rig->element, "limited-by"),
      "measurement");
  assert_contains (reason_of (stream), text);
}

static void
expect_default (Stream *stream)
{
  g_autoptr (GstStructure) plan = NULL;

  check_frame (stream);
  g_object_get (stream->rig->element, "plan", &plan, NULL);
  fail_unless (gst_structure_is_equal (plan, stream->plan), "%s",
      reason_of (stream));
}

#define REPLACED "This plan took"

static const Work works[] = {
  { "cltranspose video-direction=90r", VIDEO ("GRAY8", SIZE), NULL },
  { "climagefilter filter=laplacian sampling=buffer", VIDEO ("GRAY8", SIZE),
      NULL },
  { "clmatmul matrix-location=b.csv", TENSOR_CAPS ("float32", "192:128"),
      NULL },
  { "clconvertscale", VIDEO ("RGBx", SIZE), VIDEO ("BGRx", SIZE) },
  { "clpreprocess width=64 height=48", VIDEO ("GRAY8", SIZE), NULL },
  { NEGATION, VIDEO ("RGBA", SIZE), NULL },
#define N_QUICK_WORKS 6
  { "climagefilter sigma=2", VIDEO ("RGBA", SIZE), NULL },
  { "climagefilter filter=median radius=2", VIDEO ("NV12", SIZE), NULL },
  { "climagefilter filter=pixelate regions=8,8,90,70", VIDEO ("I420", SIZE),
      NULL },
  { "climagefilter filter=box radius=20", TENSOR_CAPS ("float32", "192:128"),
      NULL },
  { "clconvertscale method=lanczos", VIDEO ("NV12", SIZE),
      VIDEO ("RGBA", "width=128,height=64") },
  { "clpreprocess width=64 height=48 batch-size=2 regions=8,8,90,70",
      VIDEO ("NV12", SIZE), NULL },
};

GST_START_TEST (test_faster_plan_replaces_the_default_for_later_streams_too)
{
  skip_if_beyond_device (works[__i__].element);
  skip_without_usual_groups ();
  g_autoptr (Stream) stream = stream_new (works[__i__]);

  slow_down_default (stream);
  allow_builds (1);
  restart (stream, "tune=true");
  expect_measured (stream, REPLACED);
  fail_unless_equals_uint64 (stat_of (stream->rig->element, "buffers"), 1);
  fail_unless (stat_of (stream->rig->element, "bytes-uploaded") <=
      gst_buffer_get_size (stream->input));

  const gchar *reason = reason_of (stream);
  shim_disarm ();
  for (guint i = 0; i < 2; i++) {
    launches.n_others = 0;
    restart (stream, i == 0 ? "tune=false" : "tune=true");
    expect_measured (stream, reason);
    fail_unless (launches.n_others > 0 && launches.n_others < 5);
  }
}
GST_END_TEST;

/* Each call gives a shape that has no measurement yet, with the same kernels.
 */
static Stream *
new_rotation (void)
{
  static guint width = 192;
  g_autofree gchar *caps =
      g_strdup_printf (VIDEO ("GRAY8", "width=%u,height=128"), width += 4);

  return stream_new ((Work){ works[0].element, g_intern_string (caps), NULL });
}

static const LaunchFate bad_fates[] = { LAUNCH_IS_REFUSED, LAUNCH_FAILS,
  LAUNCH_DOES_NOTHING, LAUNCH_ENDS_EARLY };

GST_START_TEST (test_candidate_that_fails_or_gives_other_values_is_dropped)
{
  g_autoptr (Stream) stream = new_rotation ();

  g_clear_pointer (&stream->rig, rig_free);
  slow_down_default (stream);
  launches.fate_of_others = bad_fates[__i__];
  allow_builds (1);
  restart (stream, "tune=true");
  expect_measured (stream, "no other could be timed");
  fail_unless (launches.n_others > 0);
}
GST_END_TEST;

GST_START_TEST (test_default_stays_if_nothing_else_builds)
{
  g_autoptr (Stream) stream = stream_new (
      (Work){ "cltranspose video-direction=horiz", VIDEO ("RGB", SIZE), NULL });

  allow_builds (0);
  restart (stream, "tune=true");
  expect_measured (stream, "no other could be timed");
  fail_unless (shim_disarm ());
}
GST_END_TEST;

GST_START_TEST (test_default_stays_if_the_others_are_slower)
{
  g_autoptr (Stream) stream = new_rotation ();

  launches.others_are_slow = TRUE;
  allow_builds (1);
  restart (stream, "tune=true");
  expect_measured (stream, "This default plan took");
  launches.n_others = 0;
  check_frame (stream);
  fail_unless_equals_int (launches.n_others, 0);
}
GST_END_TEST;

GST_START_TEST (test_images_are_tried_only_for_auto_and_a_forced_tile_stays)
{
  skip_without_images ();
  g_autoptr (Stream) stream =
      stream_new ((Work){ "climagefilter filter=laplacian tile-size=16",
          VIDEO ("GRAY8", SIZE), NULL });
  const gchar *usual = plan_string (stream->rig->element, "sampling");
  g_autofree gchar *fixed = g_strconcat ("tune=true sampling=", usual, NULL);

  slow_down_default (stream);
  allow_builds (2);
  restart (stream, "tune=true");
  expect_measured (stream, REPLACED);
  fail_unless_equals_int (plan_uint (stream->rig->element, "tile-width"), 16);
  fail_unless_equals_int (plan_uint (stream->rig->element, "tile-height"), 16);
  /* A GPU has work-group sizes to try as well. */
  fail_unless (is_gpu_family () ||
      plan_string (stream->rig->element, "sampling") != usual);

  restart (stream, fixed);
  check_frame (stream);
  fail_unless_equals_string (plan_string (stream->rig->element, "sampling"),
      usual);
}
GST_END_TEST;

GST_START_TEST (test_kernel_that_asks_about_its_group_is_not_tuned)
{
  skip_without_images ();
  g_autoptr (Stream) stream =
      stream_new ((Work){ SOURCE ("(float4) (get_local_id (0) / 255.0f)"),
          VIDEO ("RGBA", SIZE), NULL });

  slow_down_default (stream);
  restart (stream, "tune=true");
  expect_default (stream);
  fail_unless_equals_int (launches.n_others, 0);
}
GST_END_TEST;

GST_START_TEST (test_kernel_that_hides_such_a_question_is_caught_by_its_values)
{
  skip_without_images ();
  skip_without_usual_groups ();
  g_autoptr (Stream) stream = stream_new ((Work){
      "clkernel source-location=hidden.cl", VIDEO ("RGBA", SIZE), NULL });

  slow_down_default (stream);
  restart (stream, "tune=true");
  expect_measured (stream, "no other could be timed");
}
GST_END_TEST;

GST_START_TEST (test_changed_property_starts_no_search_but_tune_does)
{
  g_autoptr (Stream) stream = stream_new ((
      Work){ works[1].element, VIDEO ("GRAY8", "width=192,height=132"), NULL });

  slow_down_default (stream);
  allow_builds (0);
  g_object_set (stream->rig->element, "tune", TRUE, NULL);
  expect_measured (stream, "Candidates");

  const gchar *reason = reason_of (stream);
  shim_disarm ();
  g_object_set (stream->rig->element, "border", 1, NULL);
  launches.n_others = 0;
  gst_buffer_unref (process (stream));
  fail_unless_equals_int (launches.n_others, 1);
  fail_if (strstr (reason_of (stream), "Candidates") != NULL);

  g_object_set (stream->rig->element, "border", 0, NULL);
  expect_measured (stream, reason);
}
GST_END_TEST;

GST_START_TEST (test_caps_that_keep_changing_are_tuned_for_four_times)
{
  g_autoptr (Rig) rig = rig_new ("%s tune=true", works[0].element);

  /* This compiles the default plan. */
  stream_free (new_rotation ());
  allow_builds (0);
  for (guint i = 0; i < 6; i++) {
    const GstVideoInfo info = set_video_caps (rig, "GRAY8", 192, 132 + 4 * i);

    check_rotation (rig, &info, LAYOUT_PLAIN, GST_VIDEO_ORIENTATION_90R);
    fail_unless_equals_int (g_str_equal (plan_string (rig->element,
                                             "limited-by"),
                                "measurement"),
        i < 4);
  }
}
GST_END_TEST;

GST_START_TEST (test_query_plan_tunes_beforehand_and_leaks_nothing)
{
  g_autoptr (Stream) stream = new_rotation ();
  g_autoptr (GstCaps) caps = gst_caps_from_string (stream->work.caps);
  g_autoptr (GstStructure) plan = NULL;

  slow_down_default (stream);
  allow_builds (0);
  restart (stream, "tune=true");

  const Holdings before = shim_get_holdings ();
  g_signal_emit_by_name (stream->rig->element, "query-plan", caps, &plan);
  fail_unless_equals_int (shim_get_holdings ().objects, before.objects);
  fail_unless_equals_string (gst_structure_get_string (plan, "limited-by"),
      "measurement");

  launches.n_others = 0;
  expect_measured (stream, gst_structure_get_string (plan, "reason"));
  fail_unless (launches.n_others <= 1);
}
GST_END_TEST;

static gpointer
flush_during_search (gpointer harness)
{
  while (g_atomic_int_get (&launches.n_others) == 0)
    g_usleep (1000);
  gst_harness_push_event (harness, gst_event_new_flush_start ());
  return NULL;
}

GST_START_TEST (test_flush_ends_a_search_and_the_next_buffer_resumes_it)
{
  g_autoptr (Stream) stream = new_rotation ();
  GstHarness *harness = stream->rig->harness;
  GThread *flusher = g_thread_new (NULL, flush_during_search, harness);
  GstSegment segment;

  slow_down_default (stream);
  allow_builds (1);
  g_object_set (stream->rig->element, "tune", TRUE, NULL);
  fail_unless_equals_int (gst_harness_push (harness,
                              gst_buffer_ref (stream->input)),
      GST_FLOW_FLUSHING);
  g_thread_join (flusher);
  fail_if (strstr (reason_of (stream), "Candidates") != NULL);

  gst_harness_push_event (harness, gst_event_new_flush_stop (TRUE));
  gst_segment_init (&segment, GST_FORMAT_TIME);
  gst_harness_push_event (harness, gst_event_new_segment (&segment));
  expect_measured (stream, REPLACED);
}
GST_END_TEST;

GST_START_TEST (test_default_follows_a_measured_plan_that_cannot_be_launched)
{
  g_autoptr (Stream) stream = new_rotation ();

  slow_down_default (stream);
  allow_builds (1);
  restart (stream, "tune=true");
  expect_measured (stream, REPLACED);
  launches.fate_of_others = LAUNCH_IS_REFUSED;
  expect_default (stream);
}
GST_END_TEST;

/* A file is a SHA-256 of its name and its data, and then the data. */
#define DIGEST_SIZE 32
#define FILE_SIZE (DIGEST_SIZE + 48)

static gchar *
find_measurement (void)
{
  g_autoptr (GDir) folder = g_dir_open ("gst-opencl", 0, NULL);
  const gchar *name;
  GStatBuf status;

  while ((name = g_dir_read_name (folder)) != NULL) {
    g_autofree gchar *path = g_build_filename ("gst-opencl", name, NULL);

    if (g_stat (path, &status) == 0 && status.st_size == FILE_SIZE)
      return g_steal_pointer (&path);
  }
  ck_abort_msg ("no measurement is on disk");
  return NULL;
}

/* Sets one of the four numbers that name the plan. */
static void
rewrite (const gchar *path, guint index, gint32 value, gboolean with_digest)
{
  g_autoptr (GChecksum) checksum = g_checksum_new (G_CHECKSUM_SHA256);
  g_autofree guint8 *data = NULL;
  gsize size = DIGEST_SIZE;

  fail_unless (g_file_get_contents (path, (gchar **) &data, NULL, NULL));
  memcpy (data + DIGEST_SIZE + index * sizeof value, &value, sizeof value);
  g_checksum_update (checksum, (const guchar *) strchr (path, '/') + 1, -1);
  g_checksum_update (checksum, data + DIGEST_SIZE, FILE_SIZE - DIGEST_SIZE);
  if (with_digest)
    g_checksum_get_digest (checksum, data, &size);
  fail_unless (g_file_set_contents (path, (gchar *) data, FILE_SIZE, NULL));
}

/* As in a new process. */
static void
reopen (Stream *stream, const gchar *properties)
{
  g_clear_pointer (&stream->rig, rig_free);
  let_device_close ();
  restart (stream, properties);
}

GST_START_TEST (test_plan_is_kept_on_disk_and_a_bad_file_is_ignored)
{
  let_device_close ();
  g_setenv ("GST_CL_CACHE_SIZE", "100000000", TRUE);
  g_autoptr (Stream) stream = new_rotation ();

  slow_down_default (stream);
  allow_builds (1);
  restart (stream, "tune=true");
  expect_measured (stream, REPLACED);
  shim_disarm ();

  const gchar *reason = reason_of (stream);
  g_autofree gchar *path = find_measurement ();
  reopen (stream, "");
  expect_measured (stream, reason);
  fail_unless_equals_uint64 (stat_of (stream->rig->element, "programs-built"),
      0);

  /* Damaged; out of range; and another plan than the one that was checked. */
  for (guint i = 0; i < 3; i++) {
    rewrite (path, 0, i == 1 ? G_MAXINT32 : -12, i > 0);
    reopen (stream, "");
    expect_default (stream);
  }

  allow_builds (0);
  restart (stream, "tune=true");
  expect_measured (stream, "Candidates");
  g_clear_pointer (&stream->rig, rig_free);
  let_device_close ();
  g_setenv ("GST_CL_CACHE_SIZE", "0", TRUE);
}
GST_END_TEST;

GST_START_TEST (test_bands_are_tuned_on_one_of_them)
{
  lower_limits ("max-alloc=16384");
  g_autoptr (Stream) stream = new_rotation ();

  slow_down_default (stream);
  allow_builds (1);
  restart (stream, "tune=true");
  expect_measured (stream, REPLACED);
  fail_unless (plan_uint (stream->rig->element, "bands") > 1);
}
GST_END_TEST;

GST_START_TEST (test_preferred_tile_lowers_the_default_but_not_the_candidates)
{
  skip_without_usual_groups ();
  lower_limits ("preferred-tile=16");
  g_autoptr (Stream) stream = new_rotation ();

  fail_unless_equals_int (plan_uint (stream->rig->element, "tile-width"), 16);
  assert_contains (reason_of (stream), "preferred-tile=16");
  slow_down_default (stream);
  shim_arm (&(Fault){ FAULT_FROM_THEN_ON, "clBuildProgram", 2,
      CL_BUILD_PROGRAM_FAILURE });
  restart (stream, "tune=true");
  expect_measured (stream, REPLACED);
  fail_unless_equals_int (plan_uint (stream->rig->element, "tile-width"), 32);
}
GST_END_TEST;

/* The tests run in a folder of their own, which is also their cache folder. */
static void
enter_folder (void)
{
  g_autoptr (GString) b = g_string_new (NULL);

  for (guint i = 0; i < 192 * 96; i++)
    g_string_append_printf (b, "%d%c", g_random_int_range (-2, 3),
        i % 96 == 95 ? '\n' : ',');
  fail_unless (g_chdir (g_get_user_cache_dir ()) == 0);
  fail_unless (g_file_set_contents ("b.csv", b->str, -1, NULL));
  fail_unless (g_file_set_contents ("hidden.cl",
      "#define ASK(what) get_##what\n"
      "kernel void k (write_only image2d_t d, uint i, read_only image2d_t s) {"
      "write_imagef (d, (int2) (get_global_id (0), get_global_id (1)), (float4)"
      "(ASK (local_id) (0), ASK (local_id) (1), 0, 0) / 255); }",
      -1, NULL));
}

static void
remove_files (const gchar *path)
{
  g_autoptr (GDir) folder = g_dir_open (path, 0, NULL);
  const gchar *name;

  while (folder != NULL && (name = g_dir_read_name (folder)) != NULL) {
    g_autofree gchar *file = g_build_filename (path, name, NULL);

    g_unlink (file);
  }
}

static Suite *
tuning_suite (void)
{
  Suite *suite;
  TCase *tcase = new_kernel_suite ("tuning", &suite);

  tcase_add_unchecked_fixture (tcase, enter_folder, NULL);
  tcase_add_checked_fixture (tcase, start_judging, stop_judging);
  tcase_add_loop_test (tcase,
      test_faster_plan_replaces_the_default_for_later_streams_too, 0,
      is_long_form () ? G_N_ELEMENTS (works) : N_QUICK_WORKS);
  add_table_test (tcase,
      test_candidate_that_fails_or_gives_other_values_is_dropped, bad_fates);
  tcase_add_test (tcase, test_default_stays_if_nothing_else_builds);
  tcase_add_test (tcase, test_default_stays_if_the_others_are_slower);
  tcase_add_test (tcase,
      test_images_are_tried_only_for_auto_and_a_forced_tile_stays);
  tcase_add_test (tcase, test_kernel_that_asks_about_its_group_is_not_tuned);
  tcase_add_test (tcase,
      test_kernel_that_hides_such_a_question_is_caught_by_its_values);
  tcase_add_test (tcase, test_changed_property_starts_no_search_but_tune_does);
  tcase_add_test (tcase, test_caps_that_keep_changing_are_tuned_for_four_times);
  tcase_add_test (tcase, test_query_plan_tunes_beforehand_and_leaks_nothing);
  tcase_add_test (tcase,
      test_flush_ends_a_search_and_the_next_buffer_resumes_it);
  tcase_add_test (tcase,
      test_default_follows_a_measured_plan_that_cannot_be_launched);
  tcase_add_test (tcase, test_bands_are_tuned_on_one_of_them);
  tcase_add_test (tcase,
      test_preferred_tile_lowers_the_default_but_not_the_candidates);
  tcase_add_test (tcase, test_plan_is_kept_on_disk_and_a_bad_file_is_ignored);
  return suite;
}

int
main (int argc, char **argv)
{
  const gchar *home = g_getenv ("XDG_CACHE_HOME");
  g_autofree gchar *driver_cache = home != NULL
      ? g_build_filename (home, "pocl", "kcache", NULL)
      : g_build_filename (g_get_home_dir (), ".cache", "pocl", "kcache", NULL);
  g_autofree gchar *folder = g_dir_make_tmp ("gst-opencl-XXXXXX", NULL);
  g_autofree gchar *cache = g_build_filename (folder, "gst-opencl", NULL);

  /* PoCL's own cache stays where it was. */
  g_setenv ("POCL_CACHE_DIR", driver_cache, FALSE);
  g_setenv ("XDG_CACHE_HOME", folder, TRUE);
  g_setenv ("GST_CL_CACHE_SIZE", "0", TRUE);
  g_unsetenv ("GST_CL_TUNE");
  gst_check_init (&argc, &argv);

  const int n_failed =
      gst_check_run_suite (tuning_suite (), "tuning", __FILE__);
  remove_files (cache);
  remove_files (folder);
  g_rmdir (folder);
  return n_failed;
}
