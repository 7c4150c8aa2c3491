/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The caps that clconvertscale negotiates, and when it passes frames through.
 */

#include "frames.h"

#define SD "width=720,height=576,"
#define HD "width=1920,height=1080,"
#define SMALL "width=64,height=48,"
#define PAR "pixel-aspect-ratio="
#define SQUARE PAR "1/1"
#define OR ";video/x-raw,"
#define LIGHT_LEVEL "content-light-level=(string)4000:400"
#define DISPLAY \
  "mastering-display-info=(string)35400:14600:8500:39850:6550:2300:15635:" \
  "16450:10000000:1"
#define PQ \
  "format=P010_10LE," HD "colorimetry=bt2100-pq," LIGHT_LEVEL "," DISPLAY
#define HLG "format=I420_10LE," HD "colorimetry=bt2100-hlg"

static GstCaps *
video_caps (const gchar *fields)
{
  g_autofree gchar *text =
      g_strconcat ("video/x-raw", fields[0] != '\0' ? "," : "", fields, NULL);
  GstCaps *caps = gst_caps_from_string (text);

  fail_unless (caps != NULL, "%s does not parse", text);
  return caps;
}

static GstCaps *
input_caps (const gchar *fields)
{
  GstCaps *caps = video_caps (fields);

  gst_caps_set_simple (caps, "framerate", GST_TYPE_FRACTION, 25, 1, NULL);
  return caps;
}

static GstPadProbeReturn
note_and_refuse (GstPad *pad, GstPadProbeInfo *info, gpointer noted)
{
  GstQuery *query = GST_PAD_PROBE_INFO_QUERY (info);
  GstCaps *caps;

  if (GST_QUERY_TYPE (query) != GST_QUERY_ACCEPT_CAPS)
    return GST_PAD_PROBE_OK;
  gst_query_parse_accept_caps (query, &caps);
  gst_caps_replace (noted, caps);
  gst_query_set_accept_caps_result (query, FALSE);
  return GST_PAD_PROBE_HANDLED;
}

/* Returns the caps that @element proposes to a sink that takes @allowed. The
 * sink then refuses them, so that no kernel is compiled. */
static GstCaps *
propose (const gchar *element, const gchar *input, const gchar *allowed)
{
  GstCaps *proposed = NULL;
  g_autoptr (Rig) rig = rig_new ("%s", element);
  g_autoptr (GstCaps) given = input_caps (input);
  g_autoptr (GstCaps) taken = video_caps (allowed);

  gst_harness_set_sink_caps (rig->harness, gst_caps_ref (taken));
  gst_pad_add_probe (rig->harness->sinkpad, GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM,
      note_and_refuse, &proposed, NULL);
  gst_harness_push_event (rig->harness, gst_event_new_caps (given));
  fail_unless (proposed != NULL, "%s proposes nothing", element);
  fail_unless (gst_caps_can_intersect (proposed, taken));
  return proposed;
}

/* The input, and what downstream takes. Some rows fix the format only because
 * GStreamer 1.22.0 would change it to ABGR64_LE. */
static const gchar *const as_stock[][2] = {
  { "format=I420," HD SQUARE, "" },
  { "format=I420," HD SQUARE, "width=640,height=360" },
  { "format=I420," HD SQUARE, "width=640,height=640" },
  { "format=I420," HD SQUARE, "width=640,height=640," SQUARE },
  { "format=I420," HD SQUARE, "width=640" },
  { "format=I420," HD SQUARE, "height=360" },
  { "format=I420," HD SQUARE, "width=500," SQUARE },
  { "format=I420," HD SQUARE, "height=480," SQUARE },
  { "format=I420," HD SQUARE, "height=480," PAR "[1/1,2/1]" },
  { "format=I420," HD SQUARE, "width=720," PAR "{1/1,4/3}" },
  { "format=I420," HD SQUARE, "width=[1,640],height=[1,640]" },
  { "format=I420," HD SQUARE, "width=[1,640],height=[1,640]," SQUARE },
  { "format=I420," HD SQUARE, "width=[1,4096],height=[1,720]," SQUARE },
  { "format=I420," HD SQUARE, "width=[2560,4096]," SQUARE },
  { "format=I420," HD SQUARE, "width={320,1280},height={180,720}," SQUARE },
  { "format=I420," HD SQUARE, "width=[16,1000,8],height=[16,1000,2]" },
  { "format=I420," HD SQUARE, "width=640,height=360" OR "width=1280" },
  { "format=I420,width=1080,height=1920",
      "format=I420,width=[1,640],height=[1,640]," SQUARE },
  { "format=I420,width=1920,height=1080", "width=640,height=480" },
  { "format=I420," SD PAR "64/45", "width=1280,height=720" },
  { "format=I420," SD PAR "64/45", "height=360," SQUARE },
  { "format=I420," SD PAR "64/45", "width=1024," SQUARE },
  { "format=I420,width=1,height=1", "format=I420,height=99," SQUARE },

  { "format=I420," SMALL SQUARE, "format={RGBA,NV12,GRAY8}" },
  { "format=I420," SMALL SQUARE, "format={GRAY8,RGB}" },
  { "format=I420," SMALL SQUARE, "format={RGBA,RGBx}" },
  { "format=I420," SMALL SQUARE, "format={Y444,Y42B}" },
  { "format=I420," SMALL SQUARE, "format=RGBA" OR "format=I420" },
  { "format=Y444," SMALL SQUARE, "format={I420,YUY2}" },
  { "format=Y444," SMALL SQUARE, "format={I420,RGB}" },
  { "format=RGBA," SMALL SQUARE, "format={RGB,AYUV}" },
  { "format=RGBA," SMALL SQUARE, "format={A420,Y444}" },
  { "format=RGB," SMALL SQUARE, "format={Y444,BGRA}" },
  { "format=GRAY8," SMALL SQUARE, "format={I420,GRAY16_LE}" },
  { "format=I420_10LE," SMALL SQUARE, "format={I420,Y444_10LE}" },
  { "format=I420," SMALL SQUARE,
      "format=NV12,width=32,height=24" OR "format=I420,width=32" },

  { "format=I420," HD "colorimetry=bt601", "format=NV12" },
  { "format=I420," HD "colorimetry=bt709", "width=640,height=360" },
  { "format=I420," HD "colorimetry=bt709", "format=RGBA" },
  { "format=I420," HD "colorimetry=bt709", "format=GRAY8" },
  { "format=I420," HD "colorimetry=bt709", "format=I420,colorimetry=bt601" },
  { "format=I420," HD "colorimetry=bt709", "colorimetry={bt601,bt709}" },
  { "format=I420," HD "colorimetry=(string)1:4:0:0", "format=Y444" },
  { "format=RGBA," HD "colorimetry=sRGB", "format=I420" },
  { "format=RGBA," SD "colorimetry=sRGB", "format=I420" },
  { HLG, "format=P010_10LE" },

  { "format=I420," SD "interlace-mode=interleaved,field-order=top-field-first",
      "format=YUY2,height=480" },
  { "format=I420," SD "interlace-mode=mixed", "width=360" },
  { "format=I420," HD "multiview-mode=side-by-side", "width=960" },
};

GST_START_TEST (test_caps_are_those_of_videoconvertscale)
{
  const gchar *const *row = as_stock[__i__];
  g_autoptr (GstCaps) ours = propose ("clconvertscale", row[0], row[1]);
  g_autoptr (GstCaps) stock = propose ("videoconvertscale", row[0], row[1]);
  g_autofree gchar *our_text = gst_caps_to_string (ours);
  g_autofree gchar *stock_text = gst_caps_to_string (stock);

  /* Ours also state the colours that the stock element leaves to defaults. */
  fail_unless (gst_caps_is_subset (ours, stock), "%s\nis not\n%s", our_text,
      stock_text);
}
GST_END_TEST;

static const struct
{
  const gchar *properties;
  const gchar *input;
  const gchar *allowed;
  const gchar *expected;
  /* A field that the output must not have, or NULL. */
  const gchar *absent;
} choices[] = {
  /* Defaults that change with the height are stated. */
  { "", "format=I420," HD SQUARE, "height=360", "colorimetry=bt709", NULL },
  { "", "format=I420," SD SQUARE, "height=1080", "colorimetry=bt601", NULL },
  { "", "format=I420," HD SQUARE, "height=720", "format=I420", "colorimetry" },
  { "", "format=I420," HD SQUARE, "format=RGBA,height=360", "format=RGBA",
      "colorimetry" },
  { "", "format=I420," HD "chroma-site=jpeg", "format=YUY2",
      "colorimetry=bt709,chroma-site=jpeg", NULL },

  { "", "format=I420," HD "colorimetry=bt709", "", "colorimetry=bt709",
      "chroma-site" },
  { "", "format=I420," HD "chroma-site=mpeg2", "format=RGBA", "format=RGBA",
      "chroma-site" },
  { "", "format=I420," HD "chroma-site=mpeg2", "chroma-site={jpeg,mpeg2}",
      "chroma-site=mpeg2", NULL },
  { "", "format=RGBA," HD "colorimetry=sRGB", "format=NV12,height=360",
      "colorimetry=(string)2:4:7:1", NULL },

  /* The nearest of a list, and one that suits the format. */
  { "", "format=I420," HD SQUARE, "colorimetry={bt601,bt709}",
      "colorimetry=bt709", NULL },
  { "", "format=I420," HD SQUARE, "colorimetry={sRGB,bt2100-pq,bt2020,bt601}",
      "colorimetry=bt601", NULL },
  { "", "format=I420," HD "colorimetry=bt709",
      "format=RGBA,colorimetry={bt709,sRGB}", "colorimetry=sRGB", NULL },
  { "", "format=I420," HD SQUARE, "colorimetry=sRGB,format={I420,RGB}",
      "format=RGB", NULL },
  { "", "format=I420," HD SQUARE, "colorimetry=bt601" OR "colorimetry=bt709",
      "colorimetry=bt709", NULL },

  /* HDR stays in 10 bits or more, and its fields with it. */
  { "", PQ, "", PQ, NULL },
  { "", PQ, "format={I420,I420_10LE},height=360",
      "format=I420_10LE,colorimetry=bt2100-pq," LIGHT_LEVEL "," DISPLAY, NULL },
  { "", PQ, "format=RGBA64_LE", "colorimetry=(string)1:1:14:7," LIGHT_LEVEL,
      NULL },
  { "", "format=RGBA64_LE," SD "colorimetry=(string)1:1:14:7",
      "format=P010_10LE", "colorimetry=bt2100-pq", NULL },
  { "", PQ, "format=NV12,height=360", "colorimetry=bt709",
      "content-light-level" },
  { "", PQ, "format=RGBA", "colorimetry=sRGB", "mastering-display-info" },
  { "", HLG, "format=I420", "colorimetry=bt709", NULL },
  { "", "format=NV12," HD "colorimetry=bt2100-hlg", "", "colorimetry=bt709",
      NULL },
  { "", PQ, "colorimetry=bt709", "format=P010_10LE", "content-light-level" },
  { "", PQ, "colorimetry=bt2100-hlg", "format=P010_10LE",
      "content-light-level" },
  { "", PQ, "format=NV12,colorimetry=bt2100-pq", LIGHT_LEVEL, NULL },
  { "", PQ, "colorimetry={bt709,bt2100-hlg,bt2100-pq}", "colorimetry=bt2100-pq",
      NULL },
  { "", PQ, "colorimetry={bt709,bt2100-hlg}", "colorimetry=bt2100-hlg", NULL },
  { "", PQ, "format=NV12,colorimetry={bt2100-pq,bt601}", "colorimetry=bt601",
      "content-light-level" },
  { "color-mode=matrix", PQ, "format=NV12",
      "colorimetry=bt2100-pq," LIGHT_LEVEL, NULL },
  { "", "format=P010_10LE," HD "colorimetry=bt2020", "format=NV12",
      "colorimetry=bt2020", NULL },

  { "", "format=Y444_16LE," SMALL SQUARE, "format={Y444,Y444_10LE}",
      "format=Y444_10LE", NULL },
  { "", "format=IYUV," SMALL SQUARE, "width=32", "format=IYUV", NULL },
  { "", "format=IYUV," SMALL SQUARE, "format={NV12,I420}", "format=I420",
      NULL },
  { "", "format=I420," SMALL SQUARE, "format={NV12,IYUV}", "format=IYUV",
      NULL },
  { "", "format=I420," SMALL SQUARE,
      "format=NV12,width=8" OR "format=I420,width=16", "format=NV12,width=8",
      NULL },
  { "", "format=I420," SMALL SQUARE, "interlace-mode={interleaved,progressive}",
      "interlace-mode=progressive", NULL },
  { "", "format=I420," SD PAR "64/45", SQUARE, "width=1024,height=576", NULL },
  { "", "format=I420,width=4000,height=1", "width=8," SQUARE, "height=1",
      NULL },
  { "", "format=I420,width=1919,height=1081," PAR "2147483647/2147483646",
      "height=540," SQUARE, "width=959", NULL },
  { "", "format=I420," SMALL PAR "0/1", "height=24," SQUARE, "width=32", NULL },

  /* The crop takes the place of the frame. */
  { "crop=10,20,300,100", "format=I420," HD SQUARE, "",
      "width=300,height=100,colorimetry=bt709," SQUARE, NULL },
  { "crop=10,20,300,100", "format=I420," HD SQUARE, "width=600," SQUARE,
      "height=200", NULL },
  { "crop=10,20,300,100", "format=I420," HD SQUARE, "width=100,height=100",
      PAR "3/1", NULL },
};

GST_START_TEST (test_output_caps_lose_the_least)
{
  g_autofree gchar *element =
      g_strconcat ("clconvertscale ", choices[__i__].properties, NULL);
  g_autoptr (GstCaps) caps =
      propose (element, choices[__i__].input, choices[__i__].allowed);
  g_autoptr (GstCaps) expected = video_caps (choices[__i__].expected);
  g_autofree gchar *text = gst_caps_to_string (caps);

  fail_unless (gst_caps_is_subset (caps, expected), "%s lacks %s", text,
      choices[__i__].expected);
  fail_if (choices[__i__].absent != NULL &&
          gst_structure_has_field (gst_caps_get_structure (caps, 0),
              choices[__i__].absent),
      "%s has %s", text, choices[__i__].absent);
}
GST_END_TEST;

/* HD input that states no chroma site, and what downstream takes. */
static const gchar *const unsited[][2] = {
  { "format=I420," HD SQUARE, "height=360" },
  { "format=I420," HD "colorimetry=bt709", "format=NV12" },
  { "format=I420," HD SQUARE, "format=YUY2,colorimetry=bt601" },
  { "format=I420," HD SQUARE, "chroma-site={cosited,jpeg,mpeg2}" },
};

GST_START_TEST (test_next_element_reads_the_inputs_default_site)
{
  g_autoptr (GstCaps) caps =
      propose ("clconvertscale", unsited[__i__][0], unsited[__i__][1]);
  GstVideoInfo output;

  fail_unless (gst_video_info_from_caps (&output, caps));
  assert_equals_int (output.chroma_site, GST_VIDEO_CHROMA_SITE_MPEG2);
}
GST_END_TEST;

static const struct
{
  const gchar *properties;
  const gchar *input;
  const gchar *allowed;
  gboolean passes;
} spellings[] = {
  { "method=lanczos color-mode=full", "format=NV12," SMALL SQUARE, "", TRUE },
  { "", "format=IYUV," SMALL SQUARE, "format=I420", TRUE },
  { "", "format=I420,width=64,height=48",
      SQUARE ",colorimetry=bt601,chroma-site=jpeg", TRUE },
  { "", "format=I420," SMALL "colorimetry=(string)2:4:0:0", "colorimetry=bt601",
      TRUE },
  { "", "format=Y444," SMALL "chroma-site=jpeg", "chroma-site=mpeg2", TRUE },
  { "", "format=YUY2," SMALL "chroma-site=cosited", "chroma-site=mpeg2", TRUE },
  { "", "format=I420," SMALL "interlace-mode=fields", "", TRUE },
  { "", "format=P010_10LE," SMALL "colorimetry=bt2100-pq," LIGHT_LEVEL, "",
      TRUE },
  { "color-mode=full", "format=I420," SMALL "colorimetry=bt709",
      "colorimetry=(string)2:3:16:1", TRUE },
  { "", "format=RGBA," SMALL "colorimetry=sRGB", "colorimetry=(string)1:1:5:1",
      TRUE },
  { "color-mode=full", "format=RGBA," SMALL "colorimetry=sRGB",
      "colorimetry=(string)1:1:5:1", FALSE },
  { "", "format=RGBA," SMALL "colorimetry=sRGB", "colorimetry=(string)1:1:7:7",
      FALSE },
  { "color-mode=matrix", "format=RGBA," SMALL "colorimetry=sRGB",
      "colorimetry=(string)1:1:7:7", TRUE },
  { "", "format=RGBA," SMALL "colorimetry=sRGB", "colorimetry=(string)2:1:7:1",
      FALSE },
  { "add-borders=false", "format=RGBA," SMALL SQUARE, SMALL PAR "2/1", TRUE },
  { "", "format=RGBA," SMALL SQUARE, SMALL PAR "2/1", FALSE },
  { "crop=0,0,64,48", "format=RGBA," SMALL SQUARE, "", FALSE },
};

GST_START_TEST (test_frames_pass_through_unless_samples_change)
{
  g_autoptr (Rig) rig =
      rig_new ("clconvertscale %s", spellings[__i__].properties);
  g_autoptr (GstBuffer) input = random_buffer ((gsize) 64 * 48 * 4);

  gst_harness_set_sink_caps (rig->harness,
      video_caps (spellings[__i__].allowed));
  gst_harness_set_src_caps (rig->harness, input_caps (spellings[__i__].input));
  g_autoptr (GstBuffer) output = rig_process (rig, gst_buffer_ref (input));
  assert_equals_int (output == input, spellings[__i__].passes);
}
GST_END_TEST;

GST_START_TEST (test_upstream_prefers_what_passes_through)
{
  g_autoptr (GstElement) pipeline = run_launch (
      "videotestsrc num-buffers=1 ! clconvertscale name=c ! "
      "video/x-raw,format=YUY2,width=100,height=50,colorimetry=bt709 ! "
      "fakesink");
  g_autoptr (GstElement) element = element_of (pipeline, "c");

  assert_equals_string (plan_string (element, "kernel"), "passthrough");
}
GST_END_TEST;

/* The format of an HLG source, and what follows it. */
static const gchar *const stock_converters[][2] = {
  { "v210", "videoconvert" },
  { "A444_10LE", "videoconvert ! queue" },
};

/* It would call the frames BT.709 without mapping their tones. */
GST_START_TEST (test_stock_converter_upstream_leaves_hdr_as_it_is)
{
  const gchar *const *row = stock_converters[__i__];
  g_autoptr (GstElement) pipeline = parse_pipeline (
      "videotestsrc num-buffers=1 ! video/x-raw,format=%s,width=48,height=32,"
      "colorimetry=bt2100-hlg ! %s ! clconvertscale name=c ! "
      "video/x-raw,format=I420,colorimetry=bt709 ! fakesink",
      row[0], row[1]);
  g_autoptr (GstElement) element = element_of (pipeline, "c");
  GstVideoInfo input;

  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  await_end (pipeline);
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (element->sinkpads->data);
  gst_element_set_state (pipeline, GST_STATE_NULL);
  fail_unless (gst_video_info_from_caps (&input, caps));
  assert_equals_int (input.colorimetry.transfer,
      GST_VIDEO_TRANSFER_ARIB_STD_B67);
}
GST_END_TEST;

GST_START_TEST (test_of_two_converters_the_last_one_scales)
{
  g_autoptr (GstElement) pipeline = run_launch (
      "videotestsrc num-buffers=1 ! video/x-raw,format=RGBA," SMALL SQUARE
      " ! clconvertscale name=first ! cltranspose ! clconvertscale ! "
      "video/x-raw,height=32," SQUARE " ! fakesink");
  g_autoptr (GstElement) element = element_of (pipeline, "first");

  assert_equals_string (plan_string (element, "kernel"), "passthrough");
}
GST_END_TEST;

GST_START_TEST (test_feature_is_given_only_on_demand)
{
  static const gchar *const allowed[] = {
    "video/x-raw(memory:CLMemory),width=32;video/x-raw,width=32",
    "video/x-raw(memory:CLMemory),width=32"
  };
  g_autoptr (Rig) rig = rig_new ("clconvertscale");

  gst_harness_set_sink_caps_str (rig->harness, allowed[__i__]);
  set_video_caps (rig, "RGBA", 64, 48);
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (rig->harness->sinkpad);
  assert_equals_int (gst_caps_features_contains (gst_caps_get_features (caps,
                                                     0),
                         "memory:CLMemory"),
      __i__);
}
GST_END_TEST;

/* The properties, the input, what downstream takes, and the message. */
static const gchar *const refusals[][4] = {
  { "crop=1,0,64,48", "format=RGBA," SMALL SQUARE, "",
      "crop=1,0,64,48 reaches outside the 64x48 frame" },
  { "crop=0,40,8,9", "format=RGBA," SMALL SQUARE, "",
      "crop=0,40,8,9 reaches outside" },
  { "crop=2147483647,0,2147483647,1", "format=RGBA," SMALL SQUARE, "",
      "reaches outside" },
  { "", "format=RGBA," SMALL SQUARE, "width=100000,height=100000", "100000" },
  { "", "format=I420," SMALL SQUARE, "width=2147483647,height=2147483647",
      "2147483647" },
  { "", "format=RGBA," SMALL SQUARE, "height=2000000000," SQUARE,
      "2000000000" },
  { "", "format=RGBA,width=100000,height=100000", "width=8,height=8",
      "100000" },
  { "", "format=I420," SMALL "colorimetry=bt7o9", "format=RGBA",
      "colorimetry=bt7o9 is none" },
  { "", "format=I420," SMALL SQUARE, "colorimetry=(string)2:3:99:1",
      "colorimetry=2:3:99:1 is none" },
  { "", "format=I420," SMALL "colorimetry=sRGB", "format=RGBA", "sRGB" },
  { "", "format=I420," SMALL SQUARE, "interlace-mode=interleaved",
      "asks for interlace-mode=interleaved" },
  { "", "format=I420," SMALL "interlace-mode=fields", "format=NV12",
      "interlace-mode=fields" },
  { "", "format=I420," SMALL "interlace-mode=alternate", "format=NV12",
      "alternate" },
};

GST_START_TEST (test_impossible_work_is_named)
{
  const gchar *const *row = refusals[__i__];
  g_autoptr (Rig) rig = rig_new ("clconvertscale %s", row[0]);
  g_autoptr (GstCaps) caps = input_caps (row[1]);
  g_autoptr (GstStructure) plan = NULL;

  gst_harness_set_sink_caps (rig->harness, video_caps (row[2]));
  g_signal_emit_by_name (rig->element, "query-plan", caps, &plan);
  fail_unless (gst_structure_has_field (plan, "error"));
  assert_contains (gst_structure_get_string (plan, "error"), row[3]);

  gst_harness_push_event (rig->harness, gst_event_new_caps (caps));
  expect_message (rig->bus, GST_MESSAGE_ERROR, row[3]);
}
GST_END_TEST;

GST_START_TEST (test_query_plan_asks_downstream_if_there_is_one)
{
  g_autoptr (Rig) rig = rig_new ("clconvertscale");
  g_autoptr (GstElement) unlinked =
      gst_object_ref_sink (gst_element_factory_make ("clconvertscale", NULL));
  g_autoptr (GstCaps) caps = input_caps ("format=RGBA," SMALL SQUARE);
  g_autoptr (GstStructure) alone = NULL;
  g_autoptr (GstStructure) predicted = NULL;
  g_autoptr (GstStructure) plan = NULL;

  gst_element_set_state (unlinked, GST_STATE_READY);
  g_signal_emit_by_name (unlinked, "query-plan", caps, &alone);
  gst_element_set_state (unlinked, GST_STATE_NULL);
  assert_equals_string (gst_structure_get_string (alone, "kernel"),
      "passthrough");

  gst_harness_set_sink_caps (rig->harness, video_caps ("width=32"));
  g_signal_emit_by_name (rig->element, "query-plan", caps, &predicted);
  gst_harness_set_src_caps (rig->harness, gst_caps_ref (caps));
  g_object_get (rig->element, "plan", &plan, NULL);
  fail_unless (gst_structure_is_equal (plan, predicted));
  fail_if (gst_structure_is_equal (plan, alone));
}
GST_END_TEST;

static Suite *
convertcaps_suite (void)
{
  Suite *suite;
  TCase *tcase = new_kernel_suite ("convertcaps", &suite);

  add_table_test (tcase, test_caps_are_those_of_videoconvertscale, as_stock);
  add_table_test (tcase, test_output_caps_lose_the_least, choices);
  add_table_test (tcase, test_next_element_reads_the_inputs_default_site,
      unsited);
  add_table_test (tcase, test_frames_pass_through_unless_samples_change,
      spellings);
  tcase_add_test (tcase, test_upstream_prefers_what_passes_through);
  add_table_test (tcase, test_stock_converter_upstream_leaves_hdr_as_it_is,
      stock_converters);
  tcase_add_test (tcase, test_of_two_converters_the_last_one_scales);
  tcase_add_loop_test (tcase, test_feature_is_given_only_on_demand, 0, 2);
  add_table_test (tcase, test_impossible_work_is_named, refusals);
  tcase_add_test (tcase, test_query_plan_asks_downstream_if_there_is_one);
  return suite;
}

GST_CHECK_MAIN (convertcaps)
