/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The life of a pipeline in which each element has a side input, with a source
 * and a frame rate of its own. Each side buffer has a level that tells its
 * time, and the three levels end up in the red, green and blue of the output.
 */

#include <gst/base/gstbasesrc.h>

#include "stamped.h"

#define WIDTH 136
#define HEIGHT 72

#define SOURCE(name, format, size, rate) \
  "videotestsrc pattern=black name=" name " ! video/x-raw,format=" format \
  "," size ",framerate=" rate "/1 ! "

/* Each side branch ends in the same few elements. */
#define LINE \
  SOURCE ("main", "RGBx", "width=136,height=72", "100") \
  "%s ! climagefilter name=f filter=convolve mask=0 offset=1 ! " \
  "clkernel name=k source=\"kernel void k (write_only image2d_t d, uint i, " \
  "read_only image2d_t a, read_only image2d_t b) { int2 p = (int2) " \
  "(get_global_id (0), get_global_id (1)); write_imagef (d, p, (float4) " \
  "(read_imagef (a, p).x, read_imagef (b, p / 9).x, 1, 1)); }\" ! " \
  "clmatmul name=m ! fakesink name=sink signal-handoffs=true " \
  "async=false " SOURCE ("side0", "GRAY8", \
      "width=40,height=24,colorimetry=1:4:0:0", \
      "25") "%s ! f.sink_matte " SOURCE ("side1", "RGBx", "width=16,height=8", \
      "50") "%s ! k.sink_0 " SOURCE ("side2", "GRAY8", "width=3,height=3", \
      "20") "matrixparse type=float32 scale=0.00392156862745 ! %s ! m.sink_b"

static const guint side_rates[] = { 25, 50, 20 };
static const gchar *const branches[] = { "identity",
  "queue max-size-buffers=4 ! clupload ! queue max-size-buffers=4" };

static guint8
level_at (guint side, GstClockTime time)
{
  return gst_util_uint64_scale (time, side_rates[side], GST_SECOND) * 7 % 251;
}

static GstPadProbeReturn
paint (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  const guint side = GPOINTER_TO_UINT (data);
  const guint8 level = level_at (side, GST_BUFFER_PTS (info->data));
  /* In rows of four bytes: red and green stay, and blue gets the level. */
  const guint8 matrix[] = { 255, 0, 0, 0, 0, 255, 0, 0, 0, 0, level, 0 };

  if (side == 2)
    gst_buffer_fill (info->data, 0, matrix, sizeof matrix);
  else
    gst_buffer_memset (info->data, 0, level, gst_buffer_get_size (info->data));
  return GST_PAD_PROBE_OK;
}

static void
check (GstElement *sink, GstBuffer *buffer, GstPad *pad, Stamped *self)
{
  GstMapInfo map;
  gboolean is_right = gst_buffer_map (buffer, &map, GST_MAP_READ);

  if (is_right) {
    for (guint i = 0; i < WIDTH * HEIGHT * 3; i++)
      is_right &= map.data[i / 3 * 4 + i % 3] ==
          level_at (i % 3, GST_BUFFER_PTS (buffer));
    gst_buffer_unmap (buffer, &map);
  }
  ++*(is_right ? &self->right : &self->wrong);
}

static Stamped *
paired_new (const gchar *branch)
{
  Stamped *self = g_new0 (Stamped, 1);

  keep_device_open ();
  self->pipeline = parse_pipeline (LINE, branch, branch, branch, branch);
  gst_pipeline_set_auto_flush_bus (GST_PIPELINE (self->pipeline), FALSE);

  for (guint i = 0; i < G_N_ELEMENTS (side_rates); i++) {
    g_autofree gchar *name = g_strdup_printf ("side%u", i);
    g_autoptr (GstElement) source = element_of (self->pipeline, name);

    gst_pad_add_probe (GST_BASE_SRC_PAD (source), GST_PAD_PROBE_TYPE_BUFFER,
        paint, GUINT_TO_POINTER (i), NULL);
  }

  g_autoptr (GstElement) sink = element_of (self->pipeline, "sink");
  g_signal_connect (sink, "handoff", G_CALLBACK (check), self);
  return self;
}

GST_START_TEST (test_partners_are_right_through_state_changes)
{
  skip_without_images ();
  g_autoptr (Stamped) paired = paired_new (branches[__i__]);
  g_autoptr (GRand) random = g_rand_new_with_seed (__i__);

  for (guint i = 0; i < (is_long_form () ? 1000 : 100); i++) {
    const GstState state = i == 0
        ? GST_STATE_PLAYING
        : g_rand_int_range (random, GST_STATE_NULL, GST_STATE_PLAYING + 1);

    stamped_set_state (paired, state);
    if (state == GST_STATE_PLAYING && (i == 0 || g_rand_boolean (random)))
      await_frames (paired, 6);
    else
      g_usleep (g_rand_int_range (random, 0, 2000));
  }
  gst_element_set_state (paired->pipeline, GST_STATE_PLAYING);
  await_frames (paired, 10);
}
GST_END_TEST;

GST_START_TEST (test_partners_are_right_after_seeks_with_work_in_flight)
{
  skip_without_images ();
  g_autoptr (Stamped) paired = paired_new (branches[__i__]);
  g_autoptr (GRand) random = g_rand_new_with_seed (__i__);

  gst_element_set_state (paired->pipeline, GST_STATE_PLAYING);
  await_frames (paired, 1);
  for (guint i = 0; i < (is_long_form () ? 1000 : 60); i++) {
    fail_unless (gst_element_seek_simple (paired->pipeline, GST_FORMAT_TIME,
        GST_SEEK_FLAG_FLUSH,
        g_rand_int_range (random, 0, 20000) * GST_MSECOND));
    if (g_rand_boolean (random))
      g_usleep (g_rand_int_range (random, 0, 1000));
    else
      await_frames (paired, 6);
  }
  await_frames (paired, 10);
}
GST_END_TEST;

/* The values give the same picture, but each change replaces an operation,
 * which must get its side input again. */
GST_START_TEST (test_partners_outlast_changes_of_properties)
{
  skip_without_images ();
  g_autoptr (Stamped) paired = paired_new (branches[__i__]);
  g_autoptr (GstElement) filter = element_of (paired->pipeline, "f");
  g_autoptr (GstElement) kernel = element_of (paired->pipeline, "k");
  g_autoptr (GstElement) product = element_of (paired->pipeline, "m");

  gst_element_set_state (paired->pipeline, GST_STATE_PLAYING);
  for (guint i = 0; i < (is_long_form () ? 1000 : 60); i++) {
    g_object_set (filter, "offset", 1.0 + i % 2, NULL);
    g_object_set (kernel, "kernel", i % 2 ? "k" : NULL, NULL);
    g_object_set (product, "transpose-b", i % 2, NULL);
    await_frames (paired, 1);
  }
}
GST_END_TEST;

static Suite *
sidelife_suite (void)
{
  Suite *suite;
  TCase *tcase = new_suite ("sidelife", &suite);

  tcase_add_loop_test (tcase, test_partners_are_right_through_state_changes, 0,
      G_N_ELEMENTS (branches));
  tcase_add_loop_test (tcase,
      test_partners_are_right_after_seeks_with_work_in_flight, 0,
      G_N_ELEMENTS (branches));
  tcase_add_loop_test (tcase, test_partners_outlast_changes_of_properties, 0,
      G_N_ELEMENTS (branches));
  return suite;
}

GST_CHECK_MAIN (sidelife)
