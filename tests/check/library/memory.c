/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* CLMemory and its pool. */

#include "frames.h"
#include "gst/cl/gstclbufferpool.h"
#include "gst/cl/memory/gstclbuffermap.h"
#include "gst/cl/memory/gstclstorage.h"

#define SIZE 4096

static GstCLContext *context;
static GstCLStats *counters;
static GstAllocator *allocator;

static void
open_device (void)
{
  context = gst_cl_context_new ("auto", NULL);
  fail_unless (context != NULL);
  counters = gst_cl_stats_new ();
  allocator = gst_cl_allocator_new (context);
}

static void
close_device (void)
{
  gst_object_unref (allocator);
  gst_cl_stats_unref (counters);
  gst_object_unref (context);
}

static guint64
copied (guint times)
{
  return context->device.limits.unified_memory ? 0 : times * SIZE;
}

static GstBuffer *
filled_on_host (guint8 value)
{
  GstBuffer *buffer = gst_buffer_new_allocate (allocator, SIZE, NULL);

  assert_equals_int (gst_buffer_memset (buffer, 0, value, SIZE), SIZE);
  return buffer;
}

/* Queues a copy on the device, which starts once @gate, if any, is opened. */
static void
copy_on_device (GstBuffer *from, GstBuffer *to, cl_event gate)
{
  GstMemory *input = gst_buffer_peek_memory (from, 0);
  GstMemory *output = gst_buffer_peek_memory (to, 0);
  g_auto (GstCLCommands) commands = { 0 };
  GstCLPlane source;
  GstCLPlane target;
  cl_event event;

  gst_cl_commands_init (&commands, context->kernel_queue, counters);
  gst_cl_commands_wait_for (&commands, gate);
  fail_unless (gst_cl_memory_begin (input, GST_CL_ACCESS_READ, &commands,
      &source, NULL));
  fail_unless (gst_cl_memory_begin (output, GST_CL_ACCESS_WRITE, &commands,
      &target, NULL));

  const cl_int status = clEnqueueCopyBuffer (commands.queue, source.buffer,
      target.buffer, source.offset, target.offset, input->size,
      GST_CL_WAIT_LIST (&commands), &event);
  fail_unless (gst_cl_commands_record (&commands, status, event, "copy", NULL));
  fail_unless (gst_cl_commands_flush (&commands, NULL));
  gst_cl_memory_end (input, GST_CL_ACCESS_READ, &commands);
  gst_cl_memory_end (output, GST_CL_ACCESS_WRITE, &commands);
}

static guint8
byte_at (GstBuffer *buffer, gsize offset)
{
  guint8 value = 0;

  assert_equals_int (gst_buffer_extract (buffer, offset, &value, 1), 1);
  return value;
}

static gpointer
open_gate_later (gpointer gate)
{
  g_usleep (G_USEC_PER_SEC / 10);
  clSetUserEventStatus (gate, CL_COMPLETE);
  return NULL;
}

GST_START_TEST (test_each_side_is_copied_once_and_only_when_asked_for)
{
  g_autoptr (GstBuffer) from = filled_on_host (7);
  g_autoptr (GstBuffer) to = gst_buffer_new_allocate (allocator, SIZE, NULL);

  copy_on_device (from, to, NULL);
  copy_on_device (from, to, NULL);
  assert_equals_int (byte_at (from, 0), 7);
  assert_equals_uint64 (counters->bytes_uploaded, copied (1));
  assert_equals_uint64 (counters->bytes_downloaded, 0);

  assert_equals_int (byte_at (to, 0), 7);
  assert_equals_int (byte_at (to, SIZE - 1), 7);
  assert_equals_uint64 (counters->bytes_downloaded, copied (1));
}
GST_END_TEST;

GST_START_TEST (test_partial_write_keeps_the_rest_and_reaches_the_device)
{
  g_autoptr (GstBuffer) ones = filled_on_host (1);
  g_autoptr (GstBuffer) edited = filled_on_host (2);

  copy_on_device (ones, edited, NULL);
  gst_buffer_memset (edited, 10, 9, 1);
  copy_on_device (edited, ones, NULL);
  assert_equals_int (byte_at (ones, 9), 1);
  assert_equals_int (byte_at (ones, 10), 9);
}
GST_END_TEST;

GST_START_TEST (test_maps_wait_for_the_writer_and_for_readers)
{
  for (guint overwrite = 0; overwrite < 2; overwrite++) {
    g_autoptr (GstBuffer) from = filled_on_host (5);
    g_autoptr (GstBuffer) to = filled_on_host (0);
    cl_event gate = clCreateUserEvent (context->handle, NULL);

    copy_on_device (from, to, gate);
    GThread *opener = g_thread_new (NULL, open_gate_later, gate);
    if (overwrite)
      gst_buffer_memset (from, 0, 6, SIZE);
    assert_equals_int (byte_at (to, SIZE - 1), 5);
    g_thread_join (opener);
    clReleaseEvent (gate);
  }
}
GST_END_TEST;

GST_START_TEST (test_shares_and_copies_keep_their_offset)
{
  g_autoptr (GstBuffer) whole = filled_on_host (0);
  g_autoptr (GstBuffer) to = gst_buffer_new_allocate (allocator, 100, NULL);

  gst_buffer_memset (whole, 1000, 3, 1);
  g_autoptr (GstBuffer) shared =
      gst_buffer_copy_region (whole, GST_BUFFER_COPY_MEMORY, 1000, 100);
  g_autoptr (GstBuffer) copy = gst_buffer_copy_region (shared,
      GST_BUFFER_COPY_MEMORY | GST_BUFFER_COPY_DEEP, 0, 50);
  g_clear_pointer (&whole, gst_buffer_unref);

  fail_unless (gst_cl_memory_get_context (gst_buffer_peek_memory (shared, 0)) ==
      context);
  copy_on_device (shared, to, NULL);
  assert_equals_int (gst_buffer_get_size (copy), 50);
  for (guint i = 0; i < 2; i++) {
    assert_equals_int (byte_at (to, i), i == 0 ? 3 : 0);
    assert_equals_int (byte_at (copy, i), i == 0 ? 3 : 0);
  }
}
GST_END_TEST;

GST_START_TEST (test_pool_pads_rows_only_when_asked_for_an_alignment)
{
  g_autoptr (GstCaps) caps =
      gst_caps_from_string ("video/x-raw,format=I420,width=50,height=6");
  /* GStreamer aligns by widening the picture, so luma stays twice as wide. */
  static const gint strides[2][3] = { { 52, 28, 28 }, { 1024, 512, 512 } };

  /* With no option, with GstVideoMeta, and with an alignment too. */
  for (guint n_options = 0; n_options < 3; n_options++) {
    g_autoptr (GstBufferPool) pool = gst_cl_buffer_pool_new (context);
    GstStructure *config = gst_buffer_pool_get_config (pool);
    const GstVideoAlignment alignment = { .stride_align = { 511, 511, 511 } };
    GstBuffer *buffer = NULL;

    gst_buffer_pool_config_set_params (config, caps, 0, 0, 0);
    if (n_options > 0)
      gst_buffer_pool_config_add_option (config,
          GST_BUFFER_POOL_OPTION_VIDEO_META);
    if (n_options > 1) {
      gst_buffer_pool_config_add_option (config,
          GST_BUFFER_POOL_OPTION_VIDEO_ALIGNMENT);
      gst_buffer_pool_config_set_video_alignment (config, &alignment);
    }
    fail_unless (gst_buffer_pool_set_config (pool, config));
    fail_unless (gst_buffer_pool_set_active (pool, TRUE));
    assert_equals_int (gst_buffer_pool_acquire_buffer (pool, &buffer, NULL),
        GST_FLOW_OK);

    const GstVideoMeta *meta = gst_buffer_get_video_meta (buffer);
    fail_unless (gst_cl_memory_get_context (
                     gst_buffer_peek_memory (buffer, 0)) == context);
    assert_equals_int (meta != NULL, n_options > 0);
    for (guint i = 0; meta != NULL && i < 3; i++)
      assert_equals_int (meta->stride[i], strides[n_options > 1][i]);
    if (n_options < 2)
      assert_equals_int (gst_buffer_get_size (buffer), 52 * 6 + 2 * 28 * 3);
    gst_buffer_unref (buffer);
    gst_buffer_pool_set_active (pool, FALSE);
  }
}
GST_END_TEST;

GST_START_TEST (test_matrix_past_four_gibibytes_is_found_in_its_buffer)
{
  g_auto (GstCLBufferMap) mapping = { 0 };
  GstCLLayout layout;

  gst_cl_layout_init_matrix (&layout, 70000, 70000, 1, 1);
  g_autoptr (GstBuffer) buffer = sparse_buffer (layout.size);
  fail_unless (gst_cl_buffer_map_locate (&mapping, buffer, &layout, NULL));
  assert_equals_uint64 (mapping.spans[0].available, layout.size);
}
GST_END_TEST;

static Suite *
memory_suite (void)
{
  Suite *suite;
  TCase *tcase = new_suite ("memory", &suite);

  tcase_add_checked_fixture (tcase, open_device, close_device);
  tcase_add_test (tcase, test_each_side_is_copied_once_and_only_when_asked_for);
  tcase_add_test (tcase,
      test_partial_write_keeps_the_rest_and_reaches_the_device);
  tcase_add_test (tcase, test_maps_wait_for_the_writer_and_for_readers);
  tcase_add_test (tcase, test_shares_and_copies_keep_their_offset);
  tcase_add_test (tcase, test_pool_pads_rows_only_when_asked_for_an_alignment);
  tcase_add_test (tcase,
      test_matrix_past_four_gibibytes_is_found_in_its_buffer);
  return suite;
}

GST_CHECK_MAIN (memory)
