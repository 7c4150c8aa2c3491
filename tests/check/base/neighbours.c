/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Among stock elements, ours give what stock ones would in their place. */

#include <gst/video/video.h>

#include "rig.h"

#define SOURCE(format) \
  "videotestsrc pattern=zone-plate kx2=9 ky2=7 kxy=3 kt=23 num-buffers=12 " \
  "foreground-color=0xffff4010 background-color=0xff1080ff ! " \
  "video/x-raw,format=" format ",width=176,height=144,framerate=25/1 ! "
#define CROP "videocrop left=6 top=10 right=2 bottom=14"
/* jpegenc reads past a frame whose size is no multiple of 16. */
#define CROP_16 "videocrop left=6 top=10 right=10 bottom=6"
#define AS_RGB "videoconvert ! video/x-raw,format=RGB ! "
#define AS_I420 \
  " ! videoconvert ! " \
  "video/x-raw,format=I420,colorimetry=bt601,chroma-site=jpeg"
/* To a tensor of the frame's own size, and back. */
#define TENSOR(properties) \
  " ! clpreprocess type=uint8 layout=hwc " properties \
  " ! matrixenc format=video ! " \
  "video/x-raw,format=RGB"

/* The sink follows the end of each line. */
static const gchar *const lines[] = {
  SOURCE ("I420") CROP " ! OURS ! " CROP,
  SOURCE ("RGBx") "OURS ! queue ! " CROP " ! queue ! OURS",
  SOURCE ("I420") "OURS ! tee name=t t. ! queue ! OURS ! fakesink "
                  "t. ! queue ! videoconvert ! video/x-raw,format=RGB",
  SOURCE ("I420") "tee name=t t. ! queue ! OURS ! c. t. ! queue ! c. "
                  "compositor name=c background=black sink_1::xpos=100 ! "
                  "video/x-raw,format=I420 ! OURS",
  SOURCE ("I420") "jpegenc ! jpegdec ! OURS ! jpegenc ! jpegdec",
  SOURCE ("I420") "vp8enc deadline=1 threads=1 ! vp8dec ! OURS ! queue ! "
                  "vp8enc deadline=1 threads=1 ! vp8dec",
  /* This decoder keeps its reference frames in our pool, and mapped. */
  SOURCE ("I420") "avenc_mpeg4 max-bframes=2 ! mpeg4videoparse ! avdec_mpeg4 ! "
                  "OURS ! avenc_mpeg4 ! mpeg4videoparse ! avdec_mpeg4",
};

static const struct
{
  const gchar *ours;
  const gchar *stock;
} twins[] = {
  { "cltranspose video-direction=90r", "videoflip video-direction=90r" },
  { "climagefilter filter=convolve mask=0,1,0", "identity" },
  /* The feature rules passthrough out, so the kernel applies the crop meta. */
  { CROP_16 " ! clconvertscale ! video/x-raw(memory:CLMemory) ! cldownload",
      CROP_16 },
  /* The last runs only with LONG_TESTS. */
  { AS_RGB CROP_16 TENSOR ("") TENSOR ("regions=0,0,999,999") AS_I420,
      AS_RGB CROP_16 AS_I420 },
};

static void
take_frame (GstElement *sink, GstBuffer *buffer, GstPad *pad, GString *sums)
{
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (pad);
  g_autoptr (GChecksum) sum = g_checksum_new (G_CHECKSUM_MD5);
  GstVideoFrame frame;
  GstVideoInfo info;

  fail_unless (gst_video_info_from_caps (&info, caps));
  fail_unless (gst_video_frame_map (&frame, &info, buffer, GST_MAP_READ));
  for (guint c = 0; c < GST_VIDEO_INFO_N_COMPONENTS (&info); c++) {
    for (gssize y = 0; y < GST_VIDEO_INFO_COMP_HEIGHT (&info, c); y++) {
      for (gssize x = 0; x < GST_VIDEO_INFO_COMP_WIDTH (&info, c); x++)
        g_checksum_update (sum,
            GST_VIDEO_FRAME_COMP_DATA (&frame, c) +
                y * GST_VIDEO_FRAME_COMP_STRIDE (&frame, c) +
                x * GST_VIDEO_FRAME_COMP_PSTRIDE (&frame, c),
            1);
    }
  }
  gst_video_frame_unmap (&frame);
  g_string_append_printf (sums, "%.8s ", g_checksum_get_string (sum));
}

static gchar *
sums_with (const gchar *line, const gchar *element)
{
  g_autoptr (GString) text = g_string_new (line);
  GString *sums = g_string_new (NULL);

  g_string_replace (text, "OURS", element, 0);
  g_autoptr (GstElement) pipeline =
      parse_pipeline ("%s ! fakesink name=sink signal-handoffs=true",
          text->str);
  g_autoptr (GstElement) sink = element_of (pipeline, "sink");

  g_signal_connect (sink, "handoff", G_CALLBACK (take_frame), sums);
  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  await_end (pipeline);
  gst_element_set_state (pipeline, GST_STATE_NULL);
  return g_string_free (sums, FALSE);
}

GST_START_TEST (test_result_is_that_of_a_stock_element)
{
  keep_device_open ();
  for (guint i = 0; i < G_N_ELEMENTS (twins) - !is_long_form (); i++) {
    g_autofree gchar *expected = sums_with (lines[__i__], twins[i].stock);
    g_autofree gchar *got = sums_with (lines[__i__], twins[i].ours);

    assert_equals_int (strlen (expected), 12 * strlen ("12345678 "));
    assert_equals_string (got, expected);
  }
}
GST_END_TEST;

/* The frames in question pass LOOK. */
#define LOOK " ! identity name=look ! "
static const struct
{
  const gchar *line;
  gboolean is_padded;
} links[] = {
  { "identity" LOOK "OURS", FALSE },
  { "OURS" LOOK "videoconvert ! video/x-raw,format=I420", FALSE },
  { "OURS" LOOK "videobalance hue=0.5 ! OURS", FALSE },
  { "OURS" LOOK
    "tee name=t ! queue ! OURS ! fakesink t. ! queue ! videobalance hue=0.5",
      FALSE },
  { "OURS" LOOK "queue ! OURS", TRUE },
};

static void
note_stride (GstElement *identity, GstBuffer *buffer, gint *stride)
{
  const GstVideoMeta *meta = gst_buffer_get_video_meta (buffer);

  *stride = meta != NULL ? meta->stride[0] : 451 * 4;
}

GST_START_TEST (test_rows_are_padded_only_between_our_elements)
{
  g_autoptr (GString) line = g_string_new (links[__i__].line);
  gint stride = 0;

  g_string_replace (line, "OURS", "cltranspose method=vertical-flip", 0);
  g_autoptr (GstElement) pipeline = parse_pipeline (
      "videotestsrc num-buffers=3 ! video/x-raw,format=RGBx,width=451,height=8 "
      "! %s ! fakesink",
      line->str);
  g_autoptr (GstElement) look = element_of (pipeline, "look");

  g_signal_connect (look, "handoff", G_CALLBACK (note_stride), &stride);
  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  await_end (pipeline);
  gst_element_set_state (pipeline, GST_STATE_NULL);
  fail_unless (links[__i__].is_padded ? stride > 451 * 4 : stride == 451 * 4,
      "The stride is %d", stride);
}
GST_END_TEST;

static gboolean
has_element (const gchar *name)
{
  return gst_registry_check_feature_version (gst_registry_get (), name, 1, 0,
      0);
}

static Suite *
neighbours_suite (void)
{
  Suite *suite;
  TCase *tcase = new_suite ("neighbours", &suite);

  /* Not every GStreamer comes with the codecs of the last line. */
  tcase_add_loop_test (tcase, test_result_is_that_of_a_stock_element, 0,
      G_N_ELEMENTS (lines) - !has_element ("avdec_mpeg4"));
  add_table_test (tcase, test_rows_are_padded_only_between_our_elements, links);
  return suite;
}

GST_CHECK_MAIN (neighbours)
