/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What an element and its memory do after a failure, short of a return to NULL.
 */

#include "gst/cl/cl.h"
#include "shim.h"
#include "stamped.h"

#define CAPS "video/x-raw,format=RGBx,width=40,height=24,framerate=0/1"
#define FRAMES_TO_NOTICE 6

/* Returns whether a frame came out and could be mapped. It must be right. */
static gboolean
passes_frame (Rig *rig)
{
  static guint seed;
  const Stamp stamp = { ++seed, 40, 24 };
  GstBuffer *input = gst_buffer_new_allocate (NULL, (gsize) 40 * 24 * 4, NULL);
  GstMapInfo map;

  paint_stamp (input, stamp);
  if (gst_harness_push (rig->harness, input) != GST_FLOW_OK)
    return FALSE;

  g_autoptr (GstBuffer) output = NULL;
  while (!gst_bus_have_pending (rig->bus) &&
      (output = gst_harness_try_pull (rig->harness)) == NULL)
    g_usleep (200);
  if (output == NULL || !gst_buffer_map (output, &map, GST_MAP_READ))
    return FALSE;
  gst_buffer_unmap (output, &map);
  fail_unless (is_stamp_through (output, stamp, 0));
  return TRUE;
}

static GstBusSyncReply
keep_errors (GstBus *bus, GstMessage *message, gpointer unused)
{
  if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR)
    return GST_BUS_PASS;
  gst_message_unref (message);
  return GST_BUS_DROP;
}

static Rig *
chain_new (void)
{
  Rig *rig = rig_new (CHAIN);

  gst_bus_set_sync_handler (rig->bus, keep_errors, NULL, NULL);
  expect_silence (rig->bus);
  return rig;
}

static void
flush (Rig *rig)
{
  GstSegment segment;

  gst_harness_push_event (rig->harness, gst_event_new_flush_start ());
  gst_harness_push_event (rig->harness, gst_event_new_flush_stop (TRUE));
  gst_segment_init (&segment, GST_FORMAT_TIME);
  gst_harness_push_event (rig->harness, gst_event_new_segment (&segment));
}

static void
go_to_ready_and_back (Rig *rig)
{
  gst_element_set_state (rig->element, GST_STATE_READY);
  gst_pad_set_active (rig->harness->srcpad, FALSE);
  gst_pad_set_active (rig->harness->sinkpad, FALSE);
  gst_pad_set_active (rig->harness->sinkpad, TRUE);
  gst_pad_set_active (rig->harness->srcpad, TRUE);
  gst_harness_play (rig->harness);
  gst_harness_push_event (rig->harness, gst_event_new_stream_start ("again"));
  gst_harness_set_src_caps_str (rig->harness, CAPS);
}

/* Returns whether @fault struck. */
static gboolean
fail_and_restart (const Fault *fault, void (*restart) (Rig *))
{
  g_autoptr (Rig) rig = chain_new ();
  guint frames = 0;

  shim_arm (fault);
  gst_harness_set_src_caps_str (rig->harness, CAPS);
  while (frames < 2 && passes_frame (rig))
    frames++;
  if (!shim_disarm ())
    return FALSE;

  while (frames < FRAMES_TO_NOTICE && passes_frame (rig))
    frames++;
  fail_unless (frames < FRAMES_TO_NOTICE);
  expect_message (rig->bus, GST_MESSAGE_ERROR, "CL_OUT_OF_HOST_MEMORY");

  restart (rig);
  while (gst_harness_buffers_in_queue (rig->harness) > 0)
    gst_buffer_unref (gst_harness_pull (rig->harness));
  gst_bus_set_flushing (rig->bus, TRUE);
  gst_bus_set_flushing (rig->bus, FALSE);
  for (guint i = 0; i < FRAMES_TO_NOTICE; i++)
    fail_unless (passes_frame (rig), "no frame %u after call %u of %s", i,
        fault->call, fault->function);
  return TRUE;
}

static void (*const restarts[]) (Rig *) = { flush, go_to_ready_and_back };

GST_START_TEST (test_chain_works_again)
{
  static const gchar *const functions[] = { "clEnqueueWriteBuffer",
    "clEnqueueNDRangeKernel", "clEnqueueReadBuffer" };

  for (guint i = 0; i < 2 * G_N_ELEMENTS (functions); i++) {
    Fault fault = { i % 2 ? FAULT_IN_EVENT : FAULT_IN_CALL, functions[i / 2], 1,
      CL_OUT_OF_HOST_MEMORY };

    while (fail_and_restart (&fault, restarts[__i__]))
      fault.call++;
    fail_unless (fault.call > 2, "%s is not called", fault.function);
  }
}
GST_END_TEST;

/* Returns whether there was such a build. */
static gboolean
fail_build_and_restart (guint call, void (*restart) (Rig *))
{
  g_autoptr (Rig) rig = rig_new (
      "clkernel source=\"kernel void k (write_only image2d_t d, uint i, "
      "read_only image2d_t s) { int2 p = (int2) (get_global_id (0), "
      "get_global_id (1)); write_imagef (d, p, read_imagef (s, p)); }\"");

  shim_arm (
      &(Fault){ FAULT_FOR_GOOD, "clBuildProgram", call, CL_OUT_OF_RESOURCES });
  gst_harness_set_src_caps_str (rig->harness, CAPS);
  if (!shim_disarm ())
    return FALSE;
  expect_message (rig->bus, GST_MESSAGE_ERROR, "CL_OUT_OF_RESOURCES");

  gst_bus_set_flushing (rig->bus, FALSE);
  restart (rig);

  const gsize size = (gsize) 40 * 24 * 4;
  g_autofree guint8 *white = memset (g_malloc (size), 255, size);
  g_autoptr (GstBuffer) output =
      rig_process (rig, gst_buffer_new_memdup (white, size));
  assert_equals_int (gst_buffer_memcmp (output, 0, white, size), 0);
  return TRUE;
}

GST_START_TEST (test_source_is_built_again_after_the_driver_failed)
{
  guint call = 1;

  skip_without_images ();
  /* The plugin's own kernels are built first, if the context is new. */
  for (let_device_close (); fail_build_and_restart (call, restarts[__i__]);
       call++)
    let_device_close ();
  fail_unless (call > 1);
}
GST_END_TEST;

static GstPadActivateModeFunction usual_activate;

static gboolean
ask_once_stopped (GstPad *pad, GstObject *parent, GstPadMode mode,
    gboolean active)
{
  const gboolean done = usual_activate (pad, parent, mode, active);
  g_autoptr (GstCaps) caps = gst_caps_from_string (CAPS);
  g_autoptr (GstQuery) query = gst_query_new_allocation (caps, TRUE);

  if (!active)
    fail_if (gst_pad_query (pad, query));
  return done;
}

GST_START_TEST (test_allocation_query_does_not_wake_a_stopped_element)
{
  Rig *rig = rig_new ("cltranspose");
  GstPad *pad = rig->element->sinkpads->data;

  usual_activate = pad->activatemodefunc;
  pad->activatemodefunc = ask_once_stopped;
  gst_harness_set_src_caps_str (rig->harness, CAPS);
  gst_harness_push_upstream_event (rig->harness, gst_event_new_reconfigure ());
  rig_free (rig);
  let_device_close ();
  assert_equals_int (shim_get_holdings ().objects, 0);
}
GST_END_TEST;

static void
access_until (GstMemory *memory, GstMapFlags flags, cl_event done)
{
  GstCLAccessInfo info;

  fail_unless (gst_cl_memory_begin_access (memory, flags, &info, NULL));
  gst_cl_memory_end_access (memory, &info, done);
}

static const guint accesses[] = { 0, 1, 200000 };

GST_START_TEST (test_failure_outlasts_later_accesses_until_one_overwrites)
{
  g_autoptr (GstCLContext) context = gst_cl_context_new (NULL, NULL);
  g_autoptr (GstAllocator) allocator = gst_cl_allocator_new (context);
  g_autoptr (GstMemory) memory = gst_allocator_alloc (allocator, 64, NULL);
  cl_context handle = gst_cl_context_get_handle (context);
  cl_event first = clCreateUserEvent (handle, NULL);
  cl_event later = clCreateUserEvent (handle, NULL);
  GstCLAccessInfo info;
  GstMapInfo map;

  clSetUserEventStatus (later, CL_COMPLETE);
  access_until (memory, GST_MAP_WRITE, first);
  for (guint i = 0; i < accesses[__i__]; i++)
    access_until (memory, GST_MAP_READWRITE, later);

  fail_unless (
      gst_cl_memory_begin_access (memory, GST_MAP_READWRITE, &info, NULL));
  clSetUserEventStatus (first, CL_OUT_OF_RESOURCES);
  gst_cl_memory_end_access (memory, &info, NULL);
  fail_if (gst_memory_map (memory, &map, GST_MAP_READ));

  access_until (memory, GST_MAP_WRITE, NULL);
  fail_unless (gst_memory_map (memory, &map, GST_MAP_READ));
  gst_memory_unmap (memory, &map);
  clReleaseEvent (first);
  clReleaseEvent (later);
}
GST_END_TEST;

/* PoCL makes a second device on request. Elsewhere there may be just one. */
GST_START_TEST (test_broken_device_does_not_hide_the_others)
{
  g_autoptr (GError) error = NULL;

  g_setenv ("POCL_DEVICES", "pthread pthread", TRUE);
  g_autoptr (GstCLContext) second = gst_cl_context_new ("0.1", NULL);
  shim_arm (
      &(Fault){ FAULT_IN_CALL, "clGetDeviceInfo", 1, CL_OUT_OF_HOST_MEMORY });
  fail_unless (gst_cl_context_new ("0.0", &error) == NULL);
  assert_contains (error->message, "CL_OUT_OF_HOST_MEMORY");
  if (second != NULL)
    assert_contains (error->message, "or one of: 0.1");
}
GST_END_TEST;

static Suite *
recovery_suite (void)
{
  Suite *suite;
  TCase *tcase = new_suite ("recovery", &suite);

  add_table_test (tcase, test_chain_works_again, restarts);
  add_table_test (tcase, test_source_is_built_again_after_the_driver_failed,
      restarts);
  tcase_add_test (tcase, test_allocation_query_does_not_wake_a_stopped_element);
  add_table_test (tcase,
      test_failure_outlasts_later_accesses_until_one_overwrites, accesses);
  tcase_add_test (tcase, test_broken_device_does_not_hide_the_others);
  return suite;
}

GST_CHECK_MAIN (recovery)
