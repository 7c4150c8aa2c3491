/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What happens to elements in a pipeline that is used for long, and from
 * several threads. */

#include "stamped.h"

/* To a tensor of the frame's own size, and back. */
#define VIA_TENSOR(properties) \
  " ! clpreprocess type=uint8 layout=hwc " properties \
  " ! matrixenc format=video ! " \
  "video/x-raw,format=RGB ! videoconvert ! video/x-raw,format=RGBx"

static const gchar *const middles[] = {
  CHAIN,
  /* From system memory, and with the elements in threads of their own. */
  "identity drop-allocation=true ! queue ! clupload ! queue ! " CHAIN
  " ! queue ! cldownload ! queue",
  "tee name=t t. ! queue leaky=downstream ! cltranspose ! fakesink async=false "
  "t. ! queue ! " CHAIN " ! queue",
  /* Each converter negotiates again when the direction changes. */
  "clconvertscale ! video/x-raw,format=BGRx ! clconvertscale ! "
  "video/x-raw,format=RGBx ! " CHAIN
  " ! clconvertscale ! video/x-raw,format=BGRx ! queue ! clconvertscale ! "
  "video/x-raw,format=RGBx",
  /* The last runs only with LONG_TESTS. */
  CHAIN VIA_TENSOR ("") " ! queue" VIA_TENSOR ("regions=0,0,9999,9999"),
};
#define N_MIDDLES ((gint) G_N_ELEMENTS (middles) - !is_long_form ())

static guint
rounds (guint quick, guint full)
{
  return is_long_form () ? full : quick;
}

GST_START_TEST (test_a_thousand_state_changes)
{
  g_autoptr (Stamped) stamped = stamped_new (middles[__i__], 1, -1);
  g_autoptr (GRand) random = g_rand_new_with_seed (__i__);

  for (guint i = 0; i < rounds (340, 1000); i++) {
    const GstState state = i == 0
        ? GST_STATE_PLAYING
        : g_rand_int_range (random, GST_STATE_NULL, GST_STATE_PLAYING + 1);

    stamped_set_state (stamped, state);
    if (state == GST_STATE_PLAYING && (i == 0 || g_rand_boolean (random)))
      await_frames (stamped, 2);
    else
      g_usleep (g_rand_int_range (random, 0, 2000));
  }
  gst_element_set_state (stamped->pipeline, GST_STATE_PLAYING);
  await_frames (stamped, 10);
}
GST_END_TEST;

GST_START_TEST (test_flushing_seeks_with_work_in_flight)
{
  g_autoptr (Stamped) stamped = stamped_new (middles[__i__], 2, -1);
  g_autoptr (GstElement) sink = element_of (stamped->pipeline, "sink");
  g_autoptr (GRand) random = g_rand_new_with_seed (__i__);

  gst_element_set_state (stamped->pipeline, GST_STATE_PLAYING);
  await_frames (stamped, 1);
  for (guint i = 1; i <= rounds (100, 1000); i++) {
    const GstClockTime to = GST_SECOND * 100 * i;
    g_autoptr (GstSample) sample = NULL;

    fail_unless (gst_element_send_event (sink,
        gst_event_new_seek (1, GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH,
            GST_SEEK_TYPE_SET, (gint64) to, GST_SEEK_TYPE_NONE, -1)));
    if (g_rand_boolean (random)) {
      g_usleep (g_rand_int_range (random, 0, 1000));
      continue;
    }
    await_frames (stamped, 2);
    g_object_get (sink, "last-sample", &sample, NULL);
    fail_unless (GST_BUFFER_PTS (gst_sample_get_buffer (sample)) >= to);
  }
  await_frames (stamped, 10);
}
GST_END_TEST;

/* Nothing is read until all are through, so work is in flight at each change.
 */
GST_START_TEST (test_new_resolution_on_every_buffer)
{
  g_autoptr (Rig) rig = rig_new (CHAIN);
  const guint count = rounds (60, 1000);
  g_autofree Stamp *stamps = g_new (Stamp, count);

  for (guint i = 0; i < count; i++) {
    const Stamp stamp = { i, 136 + 8 * (i * 5 % 13), 72 + 8 * (i % 7) };
    GstBuffer *frame =
        gst_buffer_new_and_alloc ((gsize) stamp.width * stamp.height * 4);

    stamps[i] = stamp;
    gst_harness_set_src_caps (rig->harness,
        gst_caps_new_simple ("video/x-raw", "format", G_TYPE_STRING, "RGBx",
            "width", G_TYPE_INT, stamp.width, "height", G_TYPE_INT,
            stamp.height, "framerate", GST_TYPE_FRACTION, 0, 1, NULL));
    paint_stamp (frame, stamp);
    assert_equals_int (gst_harness_push (rig->harness, frame), GST_FLOW_OK);
  }
  for (guint i = 0; i < count; i++) {
    g_autoptr (GstBuffer) frame = gst_harness_pull (rig->harness);

    fail_unless (is_stamp_through (frame, stamps[i], 0), "frame %u", i);
  }
}
GST_END_TEST;

static const struct
{
  const gchar *element;
  const gchar *property;
  const gchar *values[2];
} settings[] = {
  { "rotate", "video-direction", { "90r", "180" } },
  { "move", "mask", { "0,0,1", "0,1,0" } },
  { "swap", "matrix", { "0,0,1;0,1,0;1,0,0", "1,0,0;0,1,0;0,0,1" } },
  { "move", "regions", { "", "0,0,9999,9999" } },
};

typedef struct
{
  Stamped *stamped;
  guint setting;
  gint longest_pause_us;
  atomic_bool stop;
} Meddler;

static gpointer
meddle (gpointer data)
{
  Meddler *self = data;
  g_autoptr (GstElement) element =
      element_of (self->stamped->pipeline, settings[self->setting].element);
  g_autoptr (GRand) random = g_rand_new_with_seed (self->setting);

  while (!self->stop) {
    g_autoptr (GstStructure) plan = NULL;
    g_autoptr (GstStructure) stats = NULL;

    gst_util_set_object_arg (G_OBJECT (element),
        settings[self->setting].property,
        settings[self->setting].values[g_rand_boolean (random)]);
    g_object_get (element, "plan", &plan, "stats", &stats, NULL);
    g_usleep (g_rand_int_range (random, 0, self->longest_pause_us));
  }
  return NULL;
}

GST_START_TEST (test_properties_from_other_threads_act_on_whole_frames)
{
  g_autoptr (Stamped) stamped = stamped_new (middles[__i__], 3, -1);
  Meddler meddlers[G_N_ELEMENTS (settings)];
  GThread *threads[G_N_ELEMENTS (settings)];

  stamped->varies = TRUE;
  for (guint i = 0; i < G_N_ELEMENTS (settings); i++) {
    meddlers[i] = (Meddler){ stamped, i, 3000, FALSE };
    threads[i] = g_thread_new (NULL, meddle, &meddlers[i]);
  }
  gst_element_set_state (stamped->pipeline, GST_STATE_PLAYING);
  await_frames (stamped, rounds (200, 3000));
  while (stamped->seen_chains != (1U << N_CHAINS) - 1)
    await_frames (stamped, 1);

  for (guint i = 0; i < G_N_ELEMENTS (settings); i++) {
    meddlers[i].stop = TRUE;
    g_thread_join (threads[i]);
  }
}
GST_END_TEST;

/* Before the first caps, no direction is settled yet. */
GST_START_TEST (test_direction_changes_while_the_pipeline_starts)
{
  g_autoptr (Stamped) stamped = stamped_new (CHAIN, 4, -1);
  Meddler meddler = { stamped, 0, 50, FALSE };

  stamped->varies = TRUE;
  GThread *thread = g_thread_new (NULL, meddle, &meddler);
  for (guint i = 0; i < rounds (50, 500); i++) {
    stamped_set_state (stamped, GST_STATE_PLAYING);
    await_frames (stamped, 1);
    stamped_set_state (stamped, GST_STATE_READY);
  }
  meddler.stop = TRUE;
  g_thread_join (thread);
}
GST_END_TEST;

static gpointer
play_to_the_end (gpointer stamped)
{
  GstElement *pipeline = ((Stamped *) stamped)->pipeline;

  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  await_end (pipeline);
  gst_element_set_state (pipeline, GST_STATE_NULL);
  return stamped;
}

/* They also race to open the device and to build their programs. */
GST_START_TEST (test_ten_pipelines_keep_their_own_content)
{
  const guint count = rounds (50, 1000);
  Stamped *all[10];
  GThread *threads[10];

  for (guint i = 0; i < 10; i++)
    all[i] = stamped_new (middles[i % N_MIDDLES], i, (gint) count);
  let_device_close ();
  for (guint i = 0; i < 10; i++)
    threads[i] = g_thread_new (NULL, play_to_the_end, all[i]);
  for (guint i = 0; i < 10; i++) {
    g_autoptr (Stamped) stamped = g_thread_join (threads[i]);

    assert_equals_int (stamped->right, count);
  }
}
GST_END_TEST;

static GstPadProbeReturn
keep_buffer (GstPad *pad, GstPadProbeInfo *info, gpointer kept)
{
  g_ptr_array_add (kept, gst_buffer_ref (info->data));
  return GST_PAD_PROBE_OK;
}

/* They are first read when pipeline, elements and context have been let go. */
GST_START_TEST (test_buffers_outlive_their_pipeline)
{
  g_autoptr (GPtrArray) kept =
      g_ptr_array_new_with_free_func ((GDestroyNotify) gst_buffer_unref);
  Stamped *stamped = stamped_new ("clupload ! tee name=t t. ! queue ! " CHAIN
                                  " ! video/x-raw(memory:CLMemory) ! fakesink "
                                  "name=keeper t. ! queue ! cltranspose "
                                  "video-direction=90r ! climagefilter "
                                  "filter=convolve mask=0,0,1 ! clmatmul "
                                  "matrix=0,0,1;0,1,0;1,0,0",
      0, 12);
  GstElement *keeper = element_of (stamped->pipeline, "keeper");
  Stamp stamp = stamped->stamp;

  gst_pad_add_probe (keeper->sinkpads->data, GST_PAD_PROBE_TYPE_BUFFER,
      keep_buffer, kept, NULL);
  gst_object_unref (keeper);
  stamped_free (play_to_the_end (stamped));
  let_device_close ();

  assert_equals_int (kept->len, 12);
  for (guint i = 0; i < kept->len; i++, stamp.seed += 160)
    fail_unless (is_stamp_through (kept->pdata[i], stamp, 0), "frame %u", i);
}
GST_END_TEST;

static Suite *
life_suite (void)
{
  Suite *suite;
  TCase *tcase = new_suite ("life", &suite);

  tcase_add_loop_test (tcase, test_a_thousand_state_changes, 0, N_MIDDLES);
  tcase_add_loop_test (tcase, test_flushing_seeks_with_work_in_flight, 0,
      N_MIDDLES);
  tcase_add_test (tcase, test_new_resolution_on_every_buffer);
  tcase_add_loop_test (tcase,
      test_properties_from_other_threads_act_on_whole_frames, 0, N_MIDDLES);
  tcase_add_test (tcase, test_direction_changes_while_the_pipeline_starts);
  tcase_add_test (tcase, test_ten_pipelines_keep_their_own_content);
  tcase_add_test (tcase, test_buffers_outlive_their_pipeline);
  return suite;
}

GST_CHECK_MAIN (life)
