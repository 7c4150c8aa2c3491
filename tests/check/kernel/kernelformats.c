/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* How the sink pads of clkernel come to formats with the same planes. */

#include "samples.h"

/* Shows the second picture. */
#define KERNEL \
  "clkernel name=k source=\"" HEAD ("k", \
      ", read_only image2d_t b") "write_imagef (dst, p, read_imagef (b, p)); " \
                                 "}\" "
#define SINK "fakesink name=end "
#define SIZE "video/x-raw,width=16,height=8"
#define CAPS(name) SIZE ",format=" #name
#define FORMAT(name) "capsfilter caps=" CAPS (name)

typedef struct
{
  guint n_frames;
  guint n_red;
} Tally;

/* The last pixel is red, whatever the format. */
static GstPadProbeReturn
count_frame (GstPad *pad, GstPadProbeInfo *probe, gpointer data)
{
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (pad);
  g_autoptr (GstSample) frame =
      gst_sample_new (GST_PAD_PROBE_INFO_BUFFER (probe), caps, NULL, NULL);
  g_autoptr (GstCaps) rgb = gst_caps_from_string ("video/x-raw,format=RGB");
  g_autoptr (GstSample) converted =
      gst_video_convert_sample (frame, rgb, GST_CLOCK_TIME_NONE, NULL);
  GstBuffer *pixels = gst_sample_get_buffer (converted);
  Tally *tally = data;
  guint8 last[3];

  gst_buffer_extract (pixels, gst_buffer_get_size (pixels) - 3, last, 3);
  tally->n_frames++;
  tally->n_red += last[0] > 250 && last[1] < 5 && last[2] < 5;
  return GST_PAD_PROBE_OK;
}

static GstPad *
pad_of (GstElement *pipeline, const gchar *element_name, const gchar *name)
{
  g_autoptr (GstElement) element = element_of (pipeline, element_name);

  return gst_element_get_static_pad (element, name);
}

static void
tally_frames (GstElement *pipeline, Tally *tally)
{
  g_autoptr (GstPad) end = pad_of (pipeline, "end", "sink");

  gst_pad_add_probe (end, GST_PAD_PROBE_TYPE_BUFFER, count_frame, tally, NULL);
}

static GstPadProbeReturn
hold (GstPad *pad, GstPadProbeInfo *probe, gpointer unused)
{
  return GST_PAD_PROBE_OK;
}

static void
await_caps (GstPad *pad)
{
  for (guint i = 0; i < 60000 && !gst_pad_has_current_caps (pad); i++)
    g_usleep (1000);
  fail_unless (gst_pad_has_current_caps (pad));
}

/* Like a decoder, this gives one format whatever downstream wants, and does not
 * tell which before it starts. */
#define HIDDEN(name) FORMAT (name) " ! identity name=decoder ! "

static GstPadProbeReturn
hide_caps (GstPad *pad, GstPadProbeInfo *probe, gpointer unused)
{
  GstQuery *query = GST_PAD_PROBE_INFO_QUERY (probe);
  GstCaps *filter;

  if (GST_QUERY_TYPE (query) != GST_QUERY_CAPS ||
      (gst_pad_has_current_caps (pad) &&
          (probe->type & GST_PAD_PROBE_TYPE_QUERY_UPSTREAM)))
    return GST_PAD_PROBE_OK;

  gst_query_parse_caps (query, &filter);
  g_autoptr (GstCaps) any = gst_caps_new_empty_simple ("video/x-raw");
  gst_query_set_caps_result (query, filter != NULL ? filter : any);
  return GST_PAD_PROBE_HANDLED;
}

/* The main input's branch, the picture's, and what follows the element. */
static const gchar *const branches[][3] = {
  { "", "", "" },
  { FORMAT (NV12) " ! ", "", "" },
  { "", FORMAT (I420_10LE) " ! ", "" },
  { "", "", FORMAT (Y444) " ! " },
  { FORMAT (I420) " ! ", FORMAT (RGB) " ! videoconvert ! ", "" },
  { HIDDEN (I420), FORMAT (RGB) " ! videoconvert ! ", "" },
  { "", HIDDEN (I420), "" },
};

/* The source of the pad that is to be second is held until the first pad has
 * caps. */
static void
check_order (const gchar *const *branch, gboolean is_main_first)
{
  g_autoptr (GstElement) pipeline = parse_pipeline (
      "videotestsrc name=main num-buffers=4 pattern=blue ! capsfilter "
      "caps=" SIZE " ! %s" KERNEL "! %s" SINK
      "videotestsrc name=side num-buffers=4 pattern=red ! capsfilter caps=" SIZE
      " ! %sk.sink_0",
      branch[0], branch[2], branch[1]);
  g_autoptr (GstPad) early =
      pad_of (pipeline, "k", is_main_first ? "sink" : "sink_0");
  g_autoptr (GstPad) late =
      pad_of (pipeline, is_main_first ? "side" : "main", "src");
  const gulong block = gst_pad_add_probe (late,
      GST_PAD_PROBE_TYPE_BLOCK_DOWNSTREAM, hold, NULL, NULL);
  Tally tally = { 0 };

  if (strstr (branch[0], "decoder") || strstr (branch[1], "decoder")) {
    g_autoptr (GstPad) decoded = pad_of (pipeline, "decoder", "src");

    gst_pad_add_probe (decoded,
        GST_PAD_PROBE_TYPE_QUERY_BOTH | GST_PAD_PROBE_TYPE_PUSH, hide_caps,
        NULL, NULL);
  }
  tally_frames (pipeline, &tally);
  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  await_caps (early);
  gst_pad_remove_probe (late, block);
  await_end (pipeline);
  gst_element_set_state (pipeline, GST_STATE_NULL);
  assert_equals_int (tally.n_frames, 4);
  assert_equals_int (tally.n_red, 4);
}

GST_START_TEST (test_sources_agree_whichever_is_first)
{
  skip_without_images ();

  keep_device_open ();
  check_order (branches[__i__], TRUE);
  check_order (branches[__i__], FALSE);
}
GST_END_TEST;

/* A source that can choose does so, and nothing is left to convert. */
static const gchar *const choices[][4] = {
  { FORMAT (Y41B) " ! ", "", "", "sink_0" },
  { "", FORMAT (Y41B) " ! ", "", "sink" },
  { "", "", FORMAT (Y41B) " ! ", "sink_0" },
};

GST_START_TEST (test_pads_offer_only_what_the_other_can_match)
{
  const gchar *const *choice = choices[__i__];
  g_autoptr (GstElement) pipeline =
      parse_pipeline ("videotestsrc ! %s" KERNEL "! %s" SINK
                      "videotestsrc ! %sk.sink_0",
          choice[0], choice[2], choice[1]);
  g_autoptr (GstPad) pad = pad_of (pipeline, "k", choice[3]);
  g_autoptr (GstCaps) answer = gst_pad_query_caps (pad, NULL);
  g_autoptr (GstCaps) expected =
      gst_caps_from_string ("video/x-raw(ANY),format=Y41B");

  fail_if (gst_caps_is_empty (answer));
  fail_unless (gst_caps_is_subset (answer, expected));
}
GST_END_TEST;

static GstPadProbeReturn
change_format (GstPad *pad, GstPadProbeInfo *probe, gpointer filter)
{
  if (GST_BUFFER_OFFSET (GST_PAD_PROBE_INFO_BUFFER (probe)) == 1)
    gst_util_set_object_arg (filter, "caps", CAPS (BGRx));
  return GST_PAD_PROBE_OK;
}

/* What feeds the picture's pad. */
static const gchar *const followers[] = {
  "videotestsrc pattern=red ! " SIZE,
  "videotestsrc pattern=red num-buffers=1 ! " SIZE,
  "t.",
};

GST_START_TEST (test_pictures_follow_a_new_format_of_the_main_input)
{
  skip_without_images ();

  keep_device_open ();
  g_autoptr (GstElement) pipeline =
      parse_pipeline ("videotestsrc num-buffers=6 pattern=red ! capsfilter "
                      "name=filter caps=" CAPS (NV12) " ! tee name=t ! " KERNEL
                                                      "! " SINK "%s ! k.sink_0",
          followers[__i__]);
  g_autoptr (GstElement) filter = element_of (pipeline, "filter");
  g_autoptr (GstPad) filtered = pad_of (pipeline, "filter", "src");
  g_autoptr (GstPad) end = pad_of (pipeline, "end", "sink");
  Tally tally = { 0 };

  gst_pad_add_probe (filtered, GST_PAD_PROBE_TYPE_BUFFER, change_format, filter,
      NULL);
  tally_frames (pipeline, &tally);
  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  await_end (pipeline);

  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (end);
  gst_element_set_state (pipeline, GST_STATE_NULL);
  assert_equals_string (gst_structure_get_string (gst_caps_get_structure (caps,
                                                      0),
                            "format"),
      "BGRx");
  assert_equals_int (tally.n_red, 6);
}
GST_END_TEST;

static const gchar *const misfits[][2] = {
  { "I420", "NV12" },
  { "I420", "Y444" },
  { "I420", "A420" },
  { "Y444", "GBR" },
  { "RGBA", "AYUV" },
  { "RGBA", "GRAY8" },
};

GST_START_TEST (test_picture_with_other_planes_fails_to_link)
{
  g_autoptr (GstElement) pipeline = parse_pipeline (
      "videotestsrc ! video/x-raw,format=%s ! " KERNEL "! " SINK
      "videotestsrc ! capsfilter name=side caps=video/x-raw,format=%s",
      misfits[__i__][0], misfits[__i__][1]);
  g_autoptr (GstElement) side = element_of (pipeline, "side");
  g_autoptr (GstElement) kernel = element_of (pipeline, "k");
  g_autoptr (GstCaps) same = gst_caps_new_simple ("video/x-raw", "format",
      G_TYPE_STRING, misfits[__i__][0], NULL);

  fail_if (gst_element_link_pads (side, "src", kernel, "sink_0"));
  g_object_set (side, "caps", same, NULL);
  fail_unless (gst_element_link_pads (side, "src", kernel, "sink_0"));
}
GST_END_TEST;

/* The picture is linked first, so that link cannot fail. */
GST_START_TEST (test_picture_with_other_planes_is_named)
{
  skip_without_images ();

  g_autoptr (GstElement) pipeline = parse_pipeline ("videotestsrc ! " CAPS (
      RGBA) " ! k.sink_2 " KERNEL "! " SINK
            "videotestsrc ! capsfilter name=main caps=" CAPS (I420));
  g_autoptr (GstPad) from = pad_of (pipeline, "main", "src");
  g_autoptr (GstPad) to = pad_of (pipeline, "k", "sink");

  assert_equals_int (gst_pad_link_full (from, to, GST_PAD_LINK_CHECK_NOTHING),
      GST_PAD_LINK_OK);
  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  expect_message (GST_ELEMENT_BUS (pipeline), GST_MESSAGE_ERROR,
      "sink_2: The picture is RGBA, which has other planes than the I420");
  gst_element_set_state (pipeline, GST_STATE_NULL);
}
GST_END_TEST;

/* The decodebin gets no data, so the first frame would wait for 10 seconds. */
GST_START_TEST (test_wait_for_a_late_pad_does_not_hold_up_stopping)
{
  skip_without_images ();

  g_autoptr (GstElement) pipeline =
      parse_pipeline ("videotestsrc ! " SIZE " ! " KERNEL "! " SINK
                      "appsrc ! decodebin ! k.sink_0");
  g_autoptr (GstPad) end = pad_of (pipeline, "end", "sink");

  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  await_caps (end);
  g_usleep (G_USEC_PER_SEC / 10);

  const gint64 start = g_get_monotonic_time ();
  gst_element_set_state (pipeline, GST_STATE_READY);
  fail_unless (g_get_monotonic_time () - start < 5 * G_TIME_SPAN_SECOND);
  expect_silence (GST_ELEMENT_BUS (pipeline));
  gst_element_set_state (pipeline, GST_STATE_NULL);
}
GST_END_TEST;

static Suite *
kernelformats_suite (void)
{
  Suite *suite;
  TCase *tcase = new_kernel_suite ("kernelformats", &suite);

  add_table_test (tcase, test_sources_agree_whichever_is_first, branches);
  add_table_test (tcase, test_pads_offer_only_what_the_other_can_match,
      choices);
  add_table_test (tcase, test_pictures_follow_a_new_format_of_the_main_input,
      followers);
  add_table_test (tcase, test_picture_with_other_planes_fails_to_link, misfits);
  tcase_add_test (tcase, test_picture_with_other_planes_is_named);
  tcase_add_test (tcase, test_wait_for_a_late_pad_does_not_hold_up_stopping);
  return suite;
}

GST_CHECK_MAIN (kernelformats)
