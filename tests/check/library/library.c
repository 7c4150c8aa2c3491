/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The installed library, as an application sees it, and the device provider. */

#include <gst/cl/cl.h>
#include <stdatomic.h>

#include "offers.h"

#define assert_cl(call) assert_equals_int (call, CL_SUCCESS)

/* The application's own, on the device that the suite runs on. */
static cl_device_id device;
static cl_context handle;
static cl_command_queue queue;
static GstCLContext *context;
static atomic_uint releases;

static void
open_device (void)
{
  g_autoptr (GstCLContext) usual = gst_cl_context_new (NULL, NULL);

  device = gst_cl_context_get_device (usual);
  handle = clCreateContext (NULL, 1, &device, NULL, NULL, NULL);
  queue = clCreateCommandQueue (handle, device, 0, NULL);
  context = gst_cl_context_new_wrapped (handle, device, NULL);
  fail_unless (context != NULL);
}

static void
close_device (void)
{
  gst_object_unref (context);
  clReleaseCommandQueue (queue);
  clReleaseContext (handle);
}

static Rig *
rig_in (GstCLContext *shared, const gchar *line)
{
  g_autoptr (GstContext) packed = gst_cl_context_to_gst_context (shared);
  Rig *rig = rig_new ("%s", line);

  gst_element_set_state (rig->element, GST_STATE_NULL);
  gst_element_set_context (rig->element, packed);
  gst_harness_play (rig->harness);
  gst_pad_set_active (rig->harness->srcpad, FALSE);
  gst_pad_set_active (rig->harness->srcpad, TRUE);
  gst_harness_push_event (rig->harness, gst_event_new_stream_start ("test"));
  return rig;
}

static void
count_release (gpointer data)
{
  releases++;
}

static void
fill (cl_mem memory, gsize offset, GstBuffer *bytes, cl_event gate,
    cl_event *done)
{
  const gsize size = gst_buffer_get_size (bytes);
  g_autofree gpointer data = g_malloc (size);

  gst_buffer_extract (bytes, 0, data, size);
  cl_mem source =
      clCreateBuffer (handle, CL_MEM_COPY_HOST_PTR, size, data, NULL);
  assert_cl (clEnqueueCopyBuffer (queue, source, memory, 0, offset, size,
      gate != NULL, gate != NULL ? &gate : NULL, done));
  clReleaseMemObject (source);
}

/* Returns @bytes and their metas, in a cl_mem that gets them once @gate opens.
 * With an offset, the host may not read it. */
static GstBuffer *
on_device (GstBuffer *bytes, gsize offset, cl_event gate)
{
  const gsize size = gst_buffer_get_size (bytes);
  cl_mem memory = clCreateBuffer (handle,
      offset > 0 ? CL_MEM_HOST_NO_ACCESS : 0, offset + size, NULL, NULL);
  GstBuffer *buffer = gst_buffer_copy (bytes);
  cl_event ready;

  fill (memory, offset, bytes, gate, &ready);
  gst_buffer_replace_all_memory (buffer,
      gst_cl_memory_new_wrapped (context, memory, offset, size, ready,
          count_release, NULL, NULL));
  clReleaseEvent (ready);
  clReleaseMemObject (memory);
  return buffer;
}

static GstBuffer *
read_on_device (GstBuffer *buffer)
{
  GstMemory *memory = gst_buffer_peek_memory (buffer, 0);
  gpointer data = g_malloc (memory->size);
  GstCLAccessInfo info;

  fail_unless (gst_cl_memory_begin_access (memory, GST_MAP_READ, &info, NULL));
  cl_mem copy = clCreateBuffer (handle, 0, memory->size, NULL, NULL);
  assert_cl (clEnqueueCopyBuffer (queue, info.handle, copy, info.offset, 0,
      memory->size, info.n_events, info.events, NULL));
  assert_cl (clEnqueueReadBuffer (queue, copy, CL_TRUE, 0, memory->size, data,
      0, NULL, NULL));
  clReleaseMemObject (copy);
  gst_cl_memory_end_access (memory, &info, NULL);
  return gst_buffer_new_wrapped (data, memory->size);
}

static void
await_releases (guint count)
{
  for (guint i = 0; i < 60000 && releases < count; i++)
    g_usleep (1000);
  assert_equals_int (releases, count);
}

GST_START_TEST (test_contexts_are_shared_packed_and_refused)
{
  g_autoptr (GstCLContext) one = gst_cl_context_new (NULL, NULL);
  g_autoptr (GstCLContext) other = gst_cl_context_new ("auto", NULL);
  g_autoptr (GstContext) packed = gst_cl_context_to_gst_context (context);
  g_autoptr (GstContext) alien = gst_context_new ("gst.gl.GLDisplay", TRUE);
  g_autoptr (GstCLContext) unpacked = gst_cl_context_from_gst_context (packed);
  g_autoptr (GError) error = NULL;

  assert_equals_pointer (one, other);
  assert_equals_pointer (unpacked, context);
  assert_equals_pointer (gst_cl_context_get_handle (context), handle);
  fail_unless (gst_cl_context_from_gst_context (alien) == NULL);

  fail_unless (gst_cl_context_new ("abacus", &error) == NULL);
  fail_unless (g_error_matches (error, GST_CL_ERROR, GST_CL_ERROR_NO_DEVICE));
  g_clear_error (&error);
  fail_unless (gst_cl_context_new_wrapped (handle, NULL, &error) == NULL);
  assert_contains (error->message, "CL_CONTEXT_DEVICES");
}
GST_END_TEST;

static const struct
{
  Layout layout;
  guint offset;
  gboolean is_copied;
} loans[] = {
  { LAYOUT_PLAIN, 0, FALSE },
  { LAYOUT_PADDED, 4160, FALSE },
  { LAYOUT_ODD, 1, TRUE },
  { LAYOUT_BOTTOM_UP, 0, TRUE },
};

GST_START_TEST (test_frames_go_in_and_out_on_the_device)
{
  g_autoptr (Rig) rig = rig_in (context, "cltranspose");

  gst_harness_set_sink_caps_str (rig->harness, "video/x-raw(memory:CLMemory)");
  const GstVideoInfo info = set_video_caps (rig, "NV12", 160, 96);
  g_autoptr (GstBuffer) frame = random_buffer (info.size);
  g_autoptr (GstBuffer) bytes = lay_out (frame, &info, loans[__i__].layout);
  g_autoptr (GstBuffer) output =
      rig_process (rig, on_device (bytes, loans[__i__].offset, NULL));
  g_autoptr (GstBuffer) result = read_on_device (output);

  assert_equals_pointer (gst_cl_memory_get_context (
                             gst_buffer_peek_memory (output, 0)),
      context);
  assert_rotated (frame, &info, result, GST_VIDEO_ORIENTATION_UL_LR);
  assert_equals_int (stat_of (rig->element, "bytes-uploaded") > 0,
      loans[__i__].is_copied);
  assert_equals_uint64 (stat_of (rig->element, "bytes-downloaded"), 0);
  await_releases (1);
}
GST_END_TEST;

GST_START_TEST (test_tensor_that_ends_inside_a_word_is_read_right)
{
  g_autoptr (Rig) rig = rig_in (context, "cltranspose");
  g_autoptr (GstBuffer) bytes = gst_buffer_new_memdup ("abcdefghi", 9);

  gst_harness_set_src_caps_str (rig->harness, TENSOR_CAPS ("uint8", "3:3"));
  g_autoptr (GstBuffer) output = rig_process (rig, on_device (bytes, 0, NULL));
  gst_check_buffer_data (output, "adgbehcfi", 9);
}
GST_END_TEST;

GST_START_TEST (test_release_waits_for_ready_and_for_the_last_reader)
{
  g_autoptr (Rig) rig = rig_in (context, "cltranspose");
  const GstVideoInfo info = set_video_caps (rig, "RGBA", 160, 96);
  g_autoptr (GstBuffer) frame = random_buffer (info.size);
  cl_event gate = clCreateUserEvent (handle, NULL);
  g_autoptr (GstBuffer) output = rig_process (rig, on_device (frame, 0, gate));

  g_usleep (G_USEC_PER_SEC / 10);
  assert_equals_int (releases, 0);
  assert_cl (clSetUserEventStatus (gate, CL_COMPLETE));
  await_releases (1);
  assert_rotated (frame, &info, output, GST_VIDEO_ORIENTATION_UL_LR);
  clReleaseEvent (gate);
}
GST_END_TEST;

GST_START_TEST (test_ready_event_that_has_failed_is_an_error)
{
  g_autoptr (Rig) rig = rig_in (context, "cltranspose");
  const GstVideoInfo info = set_video_caps (rig, "RGBA", 160, 96);
  cl_mem memory = clCreateBuffer (handle, 0, info.size, NULL, NULL);
  cl_event ready = clCreateUserEvent (handle, NULL);
  GstBuffer *input = gst_buffer_new ();

  gst_buffer_append_memory (input,
      gst_cl_memory_new_wrapped (context, memory, 0, info.size, ready,
          count_release, NULL, NULL));
  assert_cl (clSetUserEventStatus (ready, CL_OUT_OF_RESOURCES));
  assert_equals_int (gst_harness_push (rig->harness, input), GST_FLOW_ERROR);
  expect_message (rig->bus, GST_MESSAGE_ERROR, "CL_OUT_OF_RESOURCES");
  await_releases (1);
  clReleaseEvent (ready);
  clReleaseMemObject (memory);
}
GST_END_TEST;

GST_START_TEST (test_wrapped_memory_is_never_written)
{
  g_autoptr (GstBuffer) bytes = gst_buffer_new_memdup ("abcdefgh", 8);
  g_autoptr (GstBuffer) wrapped = on_device (bytes, 4, NULL);
  g_autoptr (GstBuffer) edited = gst_buffer_copy (wrapped);
  g_autoptr (GError) error = NULL;
  GstMemory *memory = gst_buffer_peek_memory (wrapped, 0);
  GstCLAccessInfo info;
  GstMapInfo map;

  fail_unless (gst_buffer_map (edited, &map, GST_MAP_READWRITE));
  map.data[0] = 'A';
  gst_buffer_unmap (edited, &map);
  gst_check_buffer_data (edited, "Abcdefgh", 8);

  fail_if (gst_cl_memory_begin_access (memory, GST_MAP_WRITE, &info, &error));
  assert_contains (error->message, "read-only");
  g_autoptr (GstBuffer) kept = read_on_device (wrapped);
  gst_check_buffer_data (kept, "abcdefgh", 8);
  gst_check_buffer_data (wrapped, "abcdefgh", 8);
}
GST_END_TEST;

GST_START_TEST (test_what_cannot_be_wrapped_is_refused)
{
  g_autoptr (GstCLContext) usual = gst_cl_context_new (NULL, NULL);
  cl_context other = gst_cl_context_get_handle (usual);
  const cl_image_format format = { CL_RGBA, CL_UNORM_INT8 };
  const cl_image_desc shape = { .image_type = CL_MEM_OBJECT_IMAGE2D,
    .image_width = 4,
    .image_height = 4 };
  cl_event foreign = clCreateUserEvent (other, NULL);
  const struct
  {
    cl_mem memory;
    gsize offset;
    cl_event ready;
    const gchar *reason;
  } cases[] = {
    { clCreateImage (handle, 0, &format, &shape, NULL, NULL), 0, NULL,
        "image" },
    { clCreateBuffer (other, 0, 64, NULL, NULL), 0, NULL, "another OpenCL" },
    { clCreateBuffer (handle, CL_MEM_WRITE_ONLY, 64, NULL, NULL), 0, NULL,
        "CL_MEM_WRITE_ONLY" },
    { clCreateBuffer (handle, 0, 64, NULL, NULL), 1, NULL, "has 64 bytes" },
    { clCreateBuffer (handle, 0, 64, NULL, NULL), G_MAXSIZE, NULL, "has 64" },
    { clCreateBuffer (handle, 0, 64, NULL, NULL), 0, foreign, "ready event" },
    { NULL, 0, NULL, "not a memory object" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (GError) error = NULL;

    fail_unless (
        gst_cl_memory_new_wrapped (context, cases[i].memory, cases[i].offset,
            64, cases[i].ready, count_release, NULL, &error) == NULL);
    assert_contains (error->message, cases[i].reason);
    if (cases[i].memory != NULL)
      clReleaseMemObject (cases[i].memory);
  }
  assert_equals_int (releases, 0);
  clSetUserEventStatus (foreign, CL_COMPLETE);
  clReleaseEvent (foreign);
}
GST_END_TEST;

/* Half of the writes have an event, and half have finished. */
GST_START_TEST (test_own_commands_and_maps_see_each_other)
{
  g_autoptr (GstAllocator) allocator = gst_cl_allocator_new (context);
  g_autoptr (GstBuffer) buffer = gst_buffer_new_allocate (allocator, 8,
      &(GstAllocationParams){ .prefix = 16 });
  g_autoptr (GstBuffer) patch = gst_buffer_new_memdup ("XY", 2);
  GstMemory *memory = gst_buffer_peek_memory (buffer, 0);
  GstCLAccessInfo info;
  cl_event done;

  fail_unless (gst_cl_is_memory (memory));
  fail_if (gst_cl_is_memory (gst_buffer_peek_memory (patch, 0)));
  fail_if (gst_cl_memory_begin_access (gst_buffer_peek_memory (patch, 0),
      GST_MAP_READ, &info, NULL));

  for (guint finished = 0; finished < 2; finished++) {
    gst_buffer_fill (buffer, 0, "abcdefgh", 8);
    fail_unless (
        gst_cl_memory_begin_access (memory, GST_MAP_READWRITE, &info, NULL));
    if (info.n_events > 0)
      clEnqueueBarrierWithWaitList (queue, info.n_events, info.events, NULL);
    fill (info.handle, info.offset + 3, patch, NULL, &done);
    if (finished)
      clFinish (queue);
    gst_cl_memory_end_access (memory, &info, finished ? NULL : done);
    clReleaseEvent (done);
    gst_check_buffer_data (buffer, "abcXYfgh", 8);
  }
}
GST_END_TEST;

GST_START_TEST (test_pool_of_the_application_is_filled_on_the_device)
{
  g_autoptr (GstBufferPool) pool = gst_cl_buffer_pool_new (context);
  g_autoptr (Rig) rig = rig_in (context, "cltranspose");

  offer_pool (rig, pool);
  gst_harness_set_sink_caps_str (rig->harness, "video/x-raw(memory:CLMemory)");
  const GstVideoInfo info = set_video_caps (rig, "RGBA", 160, 96);
  g_autoptr (GstBuffer) frame = random_buffer (info.size);
  g_autoptr (GstBuffer) output = rig_process (rig, on_device (frame, 0, NULL));

  assert_equals_pointer (output->pool, pool);
  assert_equals_uint64 (stat_of (rig->element, "bytes-downloaded"), 0);
  assert_rotated (frame, &info, output, GST_VIDEO_ORIENTATION_UL_LR);
}
GST_END_TEST;

GST_START_TEST (test_upload_leaves_what_is_on_the_device_there)
{
  g_autoptr (GstBufferPool) pool = gst_cl_buffer_pool_new (context);
  g_autoptr (Rig) rig = rig_in (context, "clupload");

  offer_pool (rig, pool);
  g_autoptr (GstBuffer) frame =
      random_buffer (set_video_caps (rig, "RGBA", 160, 96).size);
  g_autoptr (GstBuffer) input = on_device (frame, 0, NULL);
  g_autoptr (GstBuffer) output = rig_process (rig, gst_buffer_ref (input));

  assert_equals_pointer (gst_buffer_peek_memory (output, 0),
      gst_buffer_peek_memory (input, 0));
}
GST_END_TEST;

GST_START_TEST (test_context_is_kept_through_null)
{
  g_autoptr (GstElement) pipeline = gst_parse_launch (
      "videotestsrc num-buffers=1 ! clupload ! fakesink name=sink", NULL);
  g_autoptr (GstElement) sink =
      gst_bin_get_by_name (GST_BIN (pipeline), "sink");
  g_autoptr (GstContext) packed = gst_cl_context_to_gst_context (context);

  gst_element_set_context (pipeline, packed);
  for (guint i = 0; i < 2; i++) {
    g_autoptr (GstSample) sample = NULL;

    gst_element_set_state (pipeline, GST_STATE_PAUSED);
    gst_element_get_state (pipeline, NULL, NULL, GST_CLOCK_TIME_NONE);
    g_object_get (sink, "last-sample", &sample, NULL);
    assert_equals_pointer (gst_cl_memory_get_context (
                               gst_buffer_peek_memory (gst_sample_get_buffer (
                                                           sample),
                                   0)),
        context);
    gst_element_set_state (pipeline, GST_STATE_NULL);
  }
}
GST_END_TEST;

GST_START_TEST (test_monitor_lists_each_device_with_its_limits)
{
  g_autoptr (GstDeviceMonitor) monitor = gst_device_monitor_new ();
  guint matches = 0;

  gst_device_monitor_add_filter (monitor, "Compute/OpenCL", NULL);
  GList *devices = gst_device_monitor_get_devices (monitor);

  for (GList *link = devices; link != NULL; link = link->next) {
    g_autoptr (GstStructure) properties =
        gst_device_get_properties (link->data);
    g_autoptr (GstElement) element =
        gst_object_ref_sink (gst_device_create_element (link->data, NULL));
    g_autofree gchar *choice = NULL;
    cl_ulong reported;
    guint64 listed;

    g_object_get (element, "device", &choice, NULL);
    g_autoptr (GstCLContext) chosen = gst_cl_context_new (choice, NULL);
    assert_cl (clGetDeviceInfo (gst_cl_context_get_device (chosen),
        CL_DEVICE_LOCAL_MEM_SIZE, sizeof reported, &reported, NULL));
    fail_unless (
        gst_structure_get_uint64 (properties, "local-memory", &listed));
    assert_equals_uint64 (listed, reported);
    matches += gst_cl_context_get_device (chosen) == device;
  }
  assert_equals_int (matches, 1);
  g_list_free_full (devices, gst_object_unref);
}
GST_END_TEST;

static Suite *
library_suite (void)
{
  Suite *suite;
  TCase *tcase = new_suite ("library", &suite);

  tcase_add_checked_fixture (tcase, open_device, close_device);
  tcase_add_test (tcase, test_contexts_are_shared_packed_and_refused);
  add_table_test (tcase, test_frames_go_in_and_out_on_the_device, loans);
  tcase_add_test (tcase, test_tensor_that_ends_inside_a_word_is_read_right);
  tcase_add_test (tcase, test_release_waits_for_ready_and_for_the_last_reader);
  tcase_add_test (tcase, test_ready_event_that_has_failed_is_an_error);
  tcase_add_test (tcase, test_wrapped_memory_is_never_written);
  tcase_add_test (tcase, test_what_cannot_be_wrapped_is_refused);
  tcase_add_test (tcase, test_own_commands_and_maps_see_each_other);
  tcase_add_test (tcase, test_pool_of_the_application_is_filled_on_the_device);
  tcase_add_test (tcase, test_upload_leaves_what_is_on_the_device_there);
  tcase_add_test (tcase, test_context_is_kept_through_null);
  tcase_add_test (tcase, test_monitor_lists_each_device_with_its_limits);
  return suite;
}

GST_CHECK_MAIN (library)
