/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Ways in which similar software has failed its users, tried on each element
 * that they could befall. */

#include <math.h>
#include <stdatomic.h>

#include "filtered.h"
#include "interpose.h"
#include "offers.h"
#include "products.h"

#define WIDTH 133
#define HEIGHT 70
#define SQUARE "video/x-raw,format=RGBA,width=133,height=133"

static atomic_uint builds;
static atomic_uint polls;
static gboolean claims_to_be_gpu;
/* Zero is no limit. */
static size_t kernel_group_limit;
static size_t launch_group_limit;
static size_t largest_group;

/* If asked for, it keeps the next kernel from starting. */
static gboolean wants_gate;
static cl_event gate;

INTERPOSED cl_int
clBuildProgram (cl_program program, cl_uint num_devices,
    const cl_device_id *device_list, const char *options,
    void (CL_CALLBACK *pfn_notify) (cl_program, void *), void *user_data)
{
  builds++;
  return REAL (clBuildProgram) (program, num_devices, device_list, options,
      pfn_notify, user_data);
}

INTERPOSED cl_int
clGetEventInfo (cl_event event, cl_event_info param_name,
    size_t param_value_size, void *param_value, size_t *param_value_size_ret)
{
  polls++;
  return REAL (clGetEventInfo) (event, param_name, param_value_size,
      param_value, param_value_size_ret);
}

INTERPOSED cl_int
clGetDeviceInfo (cl_device_id device, cl_device_info param_name,
    size_t param_value_size, void *param_value, size_t *param_value_size_ret)
{
  const cl_int status = REAL (clGetDeviceInfo) (device, param_name,
      param_value_size, param_value, param_value_size_ret);

  if (claims_to_be_gpu && param_name == CL_DEVICE_TYPE)
    *(cl_device_type *) param_value = CL_DEVICE_TYPE_GPU;
  return status;
}

INTERPOSED cl_int
clGetKernelWorkGroupInfo (cl_kernel kernel, cl_device_id device,
    cl_kernel_work_group_info param_name, size_t param_value_size,
    void *param_value, size_t *param_value_size_ret)
{
  const cl_int status = REAL (clGetKernelWorkGroupInfo) (kernel, device,
      param_name, param_value_size, param_value, param_value_size_ret);

  if (param_name == CL_KERNEL_WORK_GROUP_SIZE && kernel_group_limit != 0)
    *(size_t *) param_value = kernel_group_limit;
  return status;
}

INTERPOSED cl_int
clEnqueueNDRangeKernel (cl_command_queue command_queue, cl_kernel kernel,
    cl_uint work_dim, const size_t *global_work_offset,
    const size_t *global_work_size, const size_t *local_work_size,
    cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
    cl_event *event)
{
  size_t items = 1;

  for (guint i = 0; local_work_size != NULL && i < work_dim; i++)
    items *= local_work_size[i];
  if (launch_group_limit != 0 && items > launch_group_limit)
    return CL_OUT_OF_RESOURCES;
  largest_group = MAX (largest_group, items);

  if (wants_gate && gate == NULL) {
    cl_context context = NULL;

    clGetCommandQueueInfo (command_queue, CL_QUEUE_CONTEXT, sizeof (cl_context),
        &context, NULL);
    gate = clCreateUserEvent (context, NULL);
    clEnqueueBarrierWithWaitList (command_queue, 1, &gate, NULL);
  }
  return REAL (clEnqueueNDRangeKernel) (command_queue, kernel, work_dim,
      global_work_offset, global_work_size, local_work_size,
      num_events_in_wait_list, event_wait_list, event);
}

#define COPY_KERNEL \
  "clkernel source=\"kernel void k (write_only image2d_t d, uint i, " \
  "read_only image2d_t s) { int2 p = (int2) (get_global_id (0), " \
  "get_global_id (1)); write_imagef (d, p, read_imagef (s, p)); }\""

/* Each runs a kernel. Without a filter, the result is a rotated frame. */
static const struct
{
  const gchar *line;
  GstVideoOrientationMethod direction;
  const Filter *filter;
} elements[] = {
  { "cltranspose", GST_VIDEO_ORIENTATION_UL_LR, NULL },
  { "climagefilter", 0, &(const Filter){ .sigma = 2 } },
  { "clmatmul matrix=1,0,0;0,1,0;0,0,1", GST_VIDEO_ORIENTATION_IDENTITY, NULL },
  { COPY_KERNEL, GST_VIDEO_ORIENTATION_IDENTITY, NULL },
};

/* Returns the output for a random frame, having checked it. */
static GstBuffer *
run_element (Rig *rig, guint index, const GstVideoInfo *info)
{
  g_autoptr (GstBuffer) input = random_buffer (info->size);
  GstBuffer *output = rig_process (rig, gst_buffer_ref (input));

  if (elements[index].filter != NULL)
    assert_filtered (input, info, output, elements[index].filter);
  else
    assert_rotated (input, info, output, elements[index].direction);
  return output;
}

GST_START_TEST (test_programs_are_built_once_and_before_the_first_buffer)
{
  g_autoptr (Rig) rig = rig_new ("%s", elements[__i__].line);
  const GstVideoInfo info = set_video_caps (rig, "RGBA", WIDTH, WIDTH);
  g_autoptr (GstQuery) drain = gst_query_new_drain ();

  /* clmatmul takes its caps in a thread of its own. */
  gst_pad_peer_query (rig->harness->srcpad, drain);
  fail_unless (builds > 0);
  builds = 0;
  for (guint i = 0; i < 3; i++)
    gst_buffer_unref (run_element (rig, __i__, &info));
  assert_equals_int (builds, 0);

  g_autoptr (Rig) later = rig_new ("%s", elements[__i__].line);
  set_video_caps (later, "RGBA", WIDTH, WIDTH);
  gst_buffer_unref (run_element (later, __i__, &info));
  /* The user's programs are in no cache. */
  assert_equals_int (builds,
      g_str_has_prefix (elements[__i__].line, "clkernel"));
}
GST_END_TEST;

GST_START_TEST (test_each_element_fills_the_pool_of_downstream)
{
  g_autoptr (GstBufferPool) pool = padded_pool_new (SQUARE, 6, FALSE);
  g_autoptr (Rig) rig = rig_new ("%s", elements[__i__].line);

  offer_pool (rig, pool);
  const GstVideoInfo info = set_video_caps (rig, "RGBA", WIDTH, WIDTH);
  g_autoptr (GstBuffer) output = run_element (rig, __i__, &info);

  assert_equals_pointer (output->pool, pool);
  assert_equals_int (gst_buffer_get_video_meta (output)->stride[0],
      4 * (WIDTH + 6));
}
GST_END_TEST;

/* Nothing else holds the input, and the caps stay the same, so a rotation in
 * place would be allowed. With a shared pool, both buffers come from one place.
 */
GST_START_TEST (test_rotation_never_writes_to_its_input)
{
  g_autoptr (Rig) rig = rig_new ("cltranspose");
  const GstVideoInfo info = set_video_caps (rig, "RGBA", WIDTH, WIDTH);
  g_autoptr (GstBufferPool) pool = take_offered_pool (rig);

  if (__i__ == 1) {
    offer_pool (rig, pool);
    gst_harness_push_upstream_event (rig->harness,
        gst_event_new_reconfigure ());
  }
  for (guint direction = 1; direction < N_DIRECTIONS; direction++) {
    g_autoptr (GstBuffer) frame = random_buffer (info.size);
    GstBuffer *input = pooled_copy (pool, frame);
    GstMapInfo map;

    fail_unless (gst_buffer_map (input, &map, GST_MAP_READ));
    gconstpointer place = map.data;
    gst_buffer_unmap (input, &map);

    g_object_set (rig->element, "video-direction", direction, NULL);
    g_autoptr (GstBuffer) output = rig_process (rig, input);
    assert_rotated (frame, &info, output, direction);
    fail_unless (gst_buffer_map (output, &map, GST_MAP_READ));
    fail_unless (map.data != place);
    gst_buffer_unmap (output, &map);
  }
  gst_buffer_pool_set_active (pool, FALSE);
}
GST_END_TEST;

GST_START_TEST (test_both_branches_of_a_tee_rotate_their_pixels)
{
  g_autoptr (GstElement) pipeline = run_launch (
      "videotestsrc num-buffers=1 ! video/x-raw,format=RGBA,width=%d,height=%d "
      "! taginject tags=image-orientation=rotate-90 ! tee name=t "
      "t. ! queue ! fakesink name=a "
      "t. ! queue ! cltranspose video-direction=auto ! fakesink name=b "
      "t. ! queue ! cltranspose video-direction=auto ! fakesink name=c",
      WIDTH, HEIGHT);
  GstSample *samples[3];
  GstVideoInfo info;

  gst_element_set_state (pipeline, GST_STATE_PAUSED);
  assert_equals_int (gst_element_get_state (pipeline, NULL, NULL,
                         GST_CLOCK_TIME_NONE),
      GST_STATE_CHANGE_SUCCESS);
  gst_child_proxy_get (GST_CHILD_PROXY (pipeline), "a::last-sample",
      &samples[0], "b::last-sample", &samples[1], "c::last-sample", &samples[2],
      NULL);
  fail_unless (
      gst_video_info_from_caps (&info, gst_sample_get_caps (samples[0])));
  for (guint i = 1; i < 3; i++)
    assert_rotated (gst_sample_get_buffer (samples[0]), &info,
        gst_sample_get_buffer (samples[i]), GST_VIDEO_ORIENTATION_90R);
  for (guint i = 0; i < 3; i++)
    gst_sample_unref (samples[i]);
  gst_element_set_state (pipeline, GST_STATE_NULL);
}
GST_END_TEST;

static gpointer
read_a_byte (gpointer buffer)
{
  guint8 byte;

  assert_equals_int (gst_buffer_extract (buffer, 0, &byte, 1), 1);
  return NULL;
}

/* The plugin waits for a GPU by asking, since drivers spin. The bound grows
 * with the time that has passed, so a slow machine cannot break it. */
GST_START_TEST (test_waiting_thread_sleeps_between_its_questions)
{
  claims_to_be_gpu = wants_gate = TRUE;
  lower_limits ("family=cpu");
  g_autoptr (Rig) rig = rig_new ("cltranspose");
  const GstVideoInfo info = set_video_caps (rig, "RGBA", WIDTH, WIDTH);
  g_autoptr (GstBuffer) output = rig_process (rig, random_buffer (info.size));
  const gint64 start = g_get_monotonic_time ();

  polls = 0;
  GThread *reader = g_thread_new (NULL, read_a_byte, output);
  g_usleep (G_USEC_PER_SEC / 2);
  const guint asked = polls;
  const gint64 microseconds = g_get_monotonic_time () - start;

  clSetUserEventStatus (gate, CL_COMPLETE);
  g_thread_join (reader);
  fail_unless (asked <= 200 + microseconds / 100, "%u questions", asked);
}
GST_END_TEST;

GST_START_TEST (test_product_keeps_within_the_limit_of_its_kernel)
{
  kernel_group_limit = 64;
  lower_limits ("family=gpu");
  g_autoptr (Pair) pair = pair_new ("");

  check_product (pair, (Product){ .m = 3, .k = 2048, .n = 1000 });
  assert_equals_string (plan_string (pair->a->element, "limited-by"),
      "work-group-size");
  fail_unless (largest_group <= 64);
}
GST_END_TEST;

GST_START_TEST (test_kernel_of_the_user_gets_smaller_groups)
{
  *(__i__ == 0 ? &kernel_group_limit : &launch_group_limit) = 20;
  g_autoptr (Rig) rig = rig_new (COPY_KERNEL);
  const GstVideoInfo info = set_video_caps (rig, "RGBA", WIDTH, WIDTH);

  check_rotation (rig, &info, LAYOUT_PLAIN, GST_VIDEO_ORIENTATION_IDENTITY);
  fail_unless (plan_uint (rig->element, "work-group-size") <= 20);
  fail_unless (largest_group <= 20);
}
GST_END_TEST;

/* One column of the window, in floats, is more than this local memory. */
GST_START_TEST (test_radius_225_needs_no_local_memory_to_match)
{
  lower_limits ("family=gpu,local-memory=1024");
  g_autoptr (Rig) rig = rig_new ("climagefilter");

  check_filter (rig, &(Filter){ .sigma = 75, .radius = 225 }, "RGBA", 150, 70);
  fail_unless (plan_uint (rig->element, "local-memory") <= 1024);
}
GST_END_TEST;

GST_START_TEST (test_families_blur_within_one_code_value)
{
  static const gchar *const families[] = { "gpu", "cpu" };
  static guint8 pixels[2][WIDTH * HEIGHT * 4];
  g_autoptr (GstBuffer) input = random_buffer (sizeof pixels[0]);

  for (guint i = 0; i < 2; i++) {
    g_autofree gchar *limits = g_strconcat ("family=", families[i], NULL);

    lower_limits (limits);
    g_autoptr (Rig) rig = rig_new ("climagefilter");
    set_video_caps (rig, "RGBA", WIDTH, HEIGHT);
    g_autoptr (GstBuffer) output = rig_process (rig, gst_buffer_ref (input));

    assert_equals_string (plan_string (rig->element, "family"), families[i]);
    assert_equals_uint64 (gst_buffer_extract (output, 0, pixels[i],
                              sizeof pixels[i]),
        sizeof pixels[i]);
  }
  for (gsize i = 0; i < sizeof pixels[0]; i++)
    fail_unless (ABS (pixels[0][i] - pixels[1][i]) <= 1, "byte %zu", i);
}
GST_END_TEST;

static GstBuffer *
matrix_of (gdouble value, gsize count)
{
  g_autofree gdouble *numbers = g_new (gdouble, count);

  for (gsize i = 0; i < count; i++)
    numbers[i] = value;
  return buffer_of_floats (numbers, count, 4);
}

/* The caps are set once, since new ones would bring a new pool. On a GPU this
 * shape is summed in parts, which have a buffer too. */
GST_START_TEST (test_product_overwrites_a_buffer_full_of_nan)
{
  const gsize m = 20, k = 4093, n = 29;
  const GQuark mark = g_quark_from_static_string ("held-nan");

  lower_limits (__i__ == 0 ? "family=cpu" : "family=gpu");
  g_autoptr (Pair) pair = pair_new ("");
  gst_harness_set_src_caps_str (pair->b, TENSOR_CAPS ("float32", "29:4093"));
  gst_harness_push (pair->b, matrix_of (2, k * n));
  gst_harness_push_event (pair->b, gst_event_new_eos ());
  gst_harness_set_src_caps_str (pair->a->harness,
      TENSOR_CAPS ("float32", "4093:20"));

  /* NaN first, often enough for each buffer of the pool. */
  for (gint left = 8; left >= 0; left--) {
    g_autoptr (GstBuffer) output =
        rig_process (pair->a, matrix_of (left > 0 ? NAN : 1, m * k));
    g_autofree gdouble *c = floats_of_buffer (output, m * n, 4);
    gpointer memory = gst_buffer_peek_memory (output, 0);

    for (gsize i = 0; i < m * n; i++)
      fail_unless (left > 0 ? isnan (c[i]) : c[i] == 2.0 * k);
    fail_unless (left > 0 || gst_mini_object_get_qdata (memory, mark) != NULL);
    gst_mini_object_set_qdata (memory, mark, pair, NULL);
  }
}
GST_END_TEST;

static Suite *
fieldcases_suite (void)
{
  Suite *suite;
  TCase *tcase = new_suite ("fieldcases", &suite);

  add_table_test (tcase,
      test_programs_are_built_once_and_before_the_first_buffer, elements);
  add_table_test (tcase, test_each_element_fills_the_pool_of_downstream,
      elements);
  tcase_add_loop_test (tcase, test_rotation_never_writes_to_its_input, 0, 2);
  tcase_add_test (tcase, test_both_branches_of_a_tee_rotate_their_pixels);
  tcase_add_test (tcase, test_waiting_thread_sleeps_between_its_questions);
  tcase_add_test (tcase, test_product_keeps_within_the_limit_of_its_kernel);
  tcase_add_loop_test (tcase, test_kernel_of_the_user_gets_smaller_groups, 0,
      2);
  tcase_add_test (tcase, test_radius_225_needs_no_local_memory_to_match);
  tcase_add_test (tcase, test_families_blur_within_one_code_value);
  tcase_add_loop_test (tcase, test_product_overwrites_a_buffer_full_of_nan, 0,
      2);
  return suite;
}

GST_CHECK_MAIN (fieldcases)
