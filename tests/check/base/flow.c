/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What a running stream asks of the driver: allocations, waits, and how much
 * work is in flight. */

#include <stdatomic.h>

#include "filtered.h"
#include "interpose.h"
#include "offers.h"
#include "products.h"

#define JOBS_IN_FLIGHT 4

static atomic_uint allocations;
static atomic_uint builds;
static atomic_uint launches;
/* Calls of clWaitForEvents() that had something to wait for. */
static atomic_uint spins;
static gboolean claims_to_be_gpu;

/* While there is one, no kernel starts. */
static cl_event gate;
static cl_context last_context;

INTERPOSED cl_mem
clCreateBuffer (cl_context context, cl_mem_flags flags, size_t size,
    void *host_ptr, cl_int *errcode_ret)
{
  /* One that wraps host memory allocates nothing. */
  allocations += !(flags & CL_MEM_USE_HOST_PTR);
  last_context = context;
  return REAL (clCreateBuffer) (context, flags, size, host_ptr, errcode_ret);
}

INTERPOSED cl_mem
clCreateImage (cl_context context, cl_mem_flags flags,
    const cl_image_format *image_format, const cl_image_desc *image_desc,
    void *host_ptr, cl_int *errcode_ret)
{
  allocations++;
  return REAL (clCreateImage) (context, flags, image_format, image_desc,
      host_ptr, errcode_ret);
}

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
clEnqueueNDRangeKernel (cl_command_queue command_queue, cl_kernel kernel,
    cl_uint work_dim, const size_t *global_work_offset,
    const size_t *global_work_size, const size_t *local_work_size,
    cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
    cl_event *event)
{
  if (gate != NULL)
    clEnqueueBarrierWithWaitList (command_queue, 1, &gate, NULL);
  launches++;
  return REAL (clEnqueueNDRangeKernel) (command_queue, kernel, work_dim,
      global_work_offset, global_work_size, local_work_size,
      num_events_in_wait_list, event_wait_list, event);
}

INTERPOSED cl_int
clWaitForEvents (cl_uint num_events, const cl_event *event_list)
{
  cl_int status = CL_COMPLETE;

  clGetEventInfo (event_list[0], CL_EVENT_COMMAND_EXECUTION_STATUS,
      sizeof status, &status, NULL);
  spins += status > CL_COMPLETE;
  return REAL (clWaitForEvents) (num_events, event_list);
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

static void
close_gate (void)
{
  gate = clCreateUserEvent (last_context, NULL);
  launches = 0;
}

static void
open_gate (void)
{
  assert_equals_int (clSetUserEventStatus (gate, CL_COMPLETE), CL_SUCCESS);
}

static void
read_and_drop (GstBuffer *buffer)
{
  guint8 byte;

  assert_equals_int (gst_buffer_extract (buffer, 0, &byte, 1), 1);
  gst_buffer_unref (buffer);
}

#define COPY_KERNEL \
  "kernel void k (write_only image2d_t d, uint i, read_only image2d_t s, " \
  "float g) { int2 p = (int2) (get_global_id (0), get_global_id (1)); " \
  "write_imagef (d, p, g * read_imagef (s, p)); }"
#define PREPROCESS "clpreprocess width=75 height=52"
#define FRAMES "video/x-raw,format=RGBA,width=128,height=64,framerate=30/1"
#define FRAME_SIZE ((gsize) 128 * 64 * 4)

/* A property, if there is one, goes back and forth with every buffer. In a line
 * of several elements it is a string, and is given as element::property. */
static const struct
{
  const gchar *line;
  const gchar *property;
  const gchar *values[2];
} steady[] = {
  { "cltranspose", NULL, { NULL } },
  { "clupload ! cltranspose ! climagefilter ! cldownload", NULL, { NULL } },
  { "climagefilter sampling=image", NULL, { NULL } },
  { "climagefilter", "sigma", { "1.8", "1.9" } },
  { "climagefilter filter=pixelate", "regions", { "0,0,9,9", "8,8,40,40" } },
  { "clconvertscale name=zoom ! video/x-raw,width=64,height=32 ! identity",
      "zoom::crop", { "0,0,128,64", "9,3,31,40" } },
  { PREPROCESS, "mean", { "0.5", "0.1,0.2,0.3" } },
  { PREPROCESS " batch-size=4", "regions", { "0,0,9,9", "8,8,99,40;1,1,2,2" } },
  { "clmatmul matrix=1,0,0;0,1,0;0,0,1", "bias", { "0,0,.1", "0,.1,0" } },
  { "clmatmul matrix=1,0,0;0,1,0;0,0,1", "matrix",
      { "0,1,0;1,0,0;0,0,1", "0,0,1;0,1,0;1,0,0" } },
  { "clkernel arguments=args,g=1 source=\"" COPY_KERNEL "\"", "arguments",
      { "args,g=0.5", "args,g=2" } },
};

GST_START_TEST (test_nothing_is_allocated_or_compiled_per_buffer)
{
  skip_if_beyond_device (steady[__i__].line);

  g_autoptr (Rig) rig = rig_new ("%s", steady[__i__].line);

  gst_harness_set_src_caps_str (rig->harness, FRAMES);
  g_autoptr (GstBufferPool) pool = take_offered_pool (rig);

  for (guint i = 0; i < 40; i++) {
    g_autoptr (GstBuffer) frame = random_buffer (FRAME_SIZE);

    if (i == 20) {
      fail_unless (builds > 0);
      allocations = builds = 0;
    }
    if (steady[__i__].property != NULL && GST_IS_BIN (rig->element))
      gst_child_proxy_set (GST_CHILD_PROXY (rig->element),
          steady[__i__].property, steady[__i__].values[i % 2], NULL);
    else if (steady[__i__].property != NULL)
      gst_util_set_object_arg (G_OBJECT (rig->element), steady[__i__].property,
          steady[__i__].values[i % 2]);
    read_and_drop (rig_process (rig,
        i % 3 == 0 ? pooled_copy (pool, frame) : gst_buffer_ref (frame)));
  }

  /* A pool whose last buffer another thread is still dropping makes one more,
   * which has two sides. */
  fail_unless (allocations <= 2, "%u allocations", allocations);
  assert_equals_int (builds, 0);
  gst_buffer_pool_set_active (pool, FALSE);
}
GST_END_TEST;

GST_START_TEST (test_stream_of_b_in_another_type_allocates_nothing)
{
  g_autoptr (Pair) pair = pair_new ("");
  const gdouble a[] = { 1, 2 };

  gst_harness_set_src_caps_str (pair->a->harness,
      TENSOR_CAPS ("float32", "2:1"));
  gst_harness_set_src_caps_str (pair->b, TENSOR_CAPS ("float64", "1:2"));
  for (guint i = 0; i < 40; i++) {
    const gdouble b[] = { i, 1 };

    if (i == 20)
      allocations = 0;
    gst_harness_push (pair->b, buffer_of_floats (b, 2, 8));
    g_autoptr (GstBuffer) output =
        rig_process (pair->a, buffer_of_floats (a, 2, 4));
    g_autofree gdouble *product = floats_of_buffer (output, 1, 4);
    assert_equals_float (product[0], i + 2.0);
  }
  fail_unless (allocations <= 2, "%u allocations", allocations);
}
GST_END_TEST;

GST_START_TEST (test_huge_matrices_keep_their_device_memory)
{
  g_autoptr (Rig) rig = rig_new ("cltranspose");

  gst_harness_set_src_caps_str (rig->harness,
      TENSOR_CAPS ("uint32", "4096:4100"));
  for (guint i = 0; i < 3; i++) {
    if (i == 1)
      allocations = 0;
    read_and_drop (rig_process (rig, sparse_buffer ((gsize) 4096 * 4100 * 4)));
  }
  assert_equals_int (allocations, 0);
}
GST_END_TEST;

static atomic_uint pushed;

static GstBuffer *repeated;

static gpointer
push_many (gpointer harness)
{
  for (; pushed < 50; pushed++)
    gst_harness_push (harness, gst_buffer_ref (repeated));
  return NULL;
}

/* So it also pushes before its kernel has begun, even into a stock pool. */
GST_START_TEST (test_work_in_flight_is_bounded_though_nothing_maps_it)
{
  g_autoptr (GstBufferPool) stock = gst_video_buffer_pool_new ();
  g_autoptr (Rig) rig = rig_new ("cltranspose");

  offer_pool (rig, __i__ == 1 ? stock : NULL);

  gst_harness_set_src_caps_str (rig->harness, FRAMES);
  g_autoptr (GstBufferPool) pool = take_offered_pool (rig);
  g_autoptr (GstBuffer) frame = random_buffer (FRAME_SIZE);
  repeated = pooled_copy (pool, frame);
  read_and_drop (rig_process (rig, gst_buffer_ref (repeated)));
  gst_harness_set_drop_buffers (rig->harness, TRUE);
  close_gate ();

  GThread *pusher = g_thread_new (NULL, push_many, rig->harness);
  for (guint i = 0; i < 60000 && pushed < JOBS_IN_FLIGHT; i++)
    g_usleep (1000);
  g_usleep (G_USEC_PER_SEC / 5);
  assert_equals_int (pushed, JOBS_IN_FLIGHT);
  assert_equals_int (launches, JOBS_IN_FLIGHT);

  open_gate ();
  g_thread_join (pusher);
  assert_equals_uint64 (gst_harness_buffers_received (rig->harness), 51);
  gst_buffer_unref (repeated);
  gst_buffer_pool_set_active (pool, FALSE);
}
GST_END_TEST;

static gpointer
transpose_one_frame (gpointer rig)
{
  GstVideoInfo info;

  gst_video_info_set_format (&info, GST_VIDEO_FORMAT_RGBA, 128, 64);
  check_rotation (rig, &info, LAYOUT_PLAIN, GST_VIDEO_ORIENTATION_UL_LR);
  return rig;
}

GST_START_TEST (test_threads_wait_for_a_gpu_outside_its_driver)
{
  Rig *rigs[6];
  GThread *threads[G_N_ELEMENTS (rigs)];

  claims_to_be_gpu = TRUE;
  for (guint i = 0; i < G_N_ELEMENTS (rigs); i++) {
    rigs[i] = rig_new ("cltranspose");
    set_video_caps (rigs[i], "RGBA", 128, 64);
    transpose_one_frame (rigs[i]);
  }

  close_gate ();
  for (guint i = 0; i < G_N_ELEMENTS (rigs); i++) {
    threads[i] = g_thread_new (NULL, transpose_one_frame, rigs[i]);
    g_usleep (G_USEC_PER_SEC / 50);
  }
  open_gate ();
  for (guint i = 0; i < G_N_ELEMENTS (rigs); i++)
    rig_free (g_thread_join (threads[i]));
  assert_equals_int (spins, 0);
}
GST_END_TEST;

static const gchar *const single_elements[] = { "cltranspose", "climagefilter",
  "clmatmul matrix=1,0,0;0,1,0;0,0,1", "clconvertscale crop=8,8,64,32",
  PREPROCESS, PREPROCESS " batch-size=4", "clupload", "cldownload",
  "clkernel arguments=args,g=1 source=\"" COPY_KERNEL "\"" };

GST_START_TEST (test_no_frame_is_held_back_and_no_latency_is_added)
{
  skip_if_beyond_device (single_elements[__i__]);

  g_autoptr (Rig) rig = rig_new ("%s", single_elements[__i__]);
  g_autoptr (GstQuery) query = gst_query_new_latency ();
  GstBuffer *input = random_buffer (FRAME_SIZE);
  GstClockTime least;
  gboolean live;

  gst_harness_set_upstream_latency (rig->harness, 7 * GST_MSECOND);
  gst_harness_set_src_caps_str (rig->harness, FRAMES);
  GST_BUFFER_PTS (input) = 0;
  read_and_drop (rig_process (rig, input));

  fail_unless (gst_pad_peer_query (rig->harness->sinkpad, query));
  gst_query_parse_latency (query, &live, &least, NULL);
  fail_unless (live);
  assert_equals_uint64 (least, 7 * GST_MSECOND);
}
GST_END_TEST;

static Suite *
flow_suite (void)
{
  Suite *suite;
  TCase *tcase = new_suite ("flow", &suite);

  add_table_test (tcase, test_nothing_is_allocated_or_compiled_per_buffer,
      steady);
  tcase_add_test (tcase, test_stream_of_b_in_another_type_allocates_nothing);
  tcase_add_test (tcase, test_huge_matrices_keep_their_device_memory);
  tcase_add_loop_test (tcase,
      test_work_in_flight_is_bounded_though_nothing_maps_it, 0, 2);
  tcase_add_test (tcase, test_threads_wait_for_a_gpu_outside_its_driver);
  add_table_test (tcase, test_no_frame_is_held_back_and_no_latency_is_added,
      single_elements);
  return suite;
}

GST_CHECK_MAIN (flow)
