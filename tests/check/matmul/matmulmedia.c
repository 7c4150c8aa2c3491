/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* clmatmul on audio channels and on colours. */

#include <glib/gstdio.h>
#include <gst/audio/audio.h>
#include <math.h>

#include "frames.h"
#include "products.h"

#define AUDIO(format, rest) \
  "audio/x-raw,layout=interleaved,rate=48000,format=" GST_AUDIO_NE (format) rest

typedef struct
{
  const gchar *format;
  guint size;
  /* 0 for floating point. */
  gdouble full_scale;
  guint inputs;
  guint outputs;
} Mix;

static const Mix mixes[] = {
  { GST_AUDIO_NE (F32), 4, 0, 6, 2 },
  { GST_AUDIO_NE (F32), 4, 0, 256, 256 },
  { GST_AUDIO_NE (F64), 8, 0, 65, 1 },
  { GST_AUDIO_NE (S16), 2, 0x1p15, 3, 5 },
  { GST_AUDIO_NE (S16), 2, 0x1p15, 64, 20 },
  { GST_AUDIO_NE (S32), 4, 0x1p31, 2, 33 },
};

static GstBuffer *
make_samples (const Mix *mix, gdouble *samples, gsize count)
{
  if (mix->full_scale == 0)
    return buffer_of_floats (samples, count, mix->size);

  gpointer data = g_malloc (count * mix->size);
  for (gsize i = 0; i < count; i++) {
    samples[i] = floor (CLAMP (samples[i] / 4, -1, 0.99) * mix->full_scale);
    if (mix->size == 2)
      ((gint16 *) data)[i] = (gint16) samples[i];
    else
      ((gint32 *) data)[i] = (gint32) samples[i];
  }
  return gst_buffer_new_wrapped (data, count * mix->size);
}

static gdouble *
read_samples (const Mix *mix, GstBuffer *buffer, gsize count)
{
  if (mix->full_scale == 0)
    return floats_of_buffer (buffer, count, mix->size);

  gdouble *samples = g_new0 (gdouble, count);
  GstMapInfo map;

  fail_unless (gst_buffer_map (buffer, &map, GST_MAP_READ));
  assert_equals_uint64 (map.size, count * mix->size);
  for (gsize i = 0; i < count; i++)
    samples[i] =
        mix->size == 2 ? ((gint16 *) map.data)[i] : ((gint32 *) map.data)[i];
  gst_buffer_unmap (buffer, &map);
  return samples;
}

/* With a bias of a quarter of full scale. */
static void
check_mix (Rig *rig, const Mix *mix, const gdouble *weights, gsize frames)
{
  const gboolean is_wide =
      (mix->size == 8 || mix->full_scale > 0x1p15) && has_float64 ();
  g_autofree gdouble *in =
      normal_numbers (frames * mix->inputs, is_wide ? 8 : 4);
  g_autoptr (GstBuffer) output =
      rig_process (rig, make_samples (mix, in, frames * mix->inputs));
  g_autofree gdouble *out = read_samples (mix, output, frames * mix->outputs);

  for (gsize i = 0; i < frames * mix->outputs; i++) {
    gdouble sum = MAX (mix->full_scale, 1) / 4;
    gdouble magnitude = sum;

    for (guint j = 0; j < mix->inputs; j++) {
      const gdouble term = in[i / mix->outputs * mix->inputs + j] *
          weights[i % mix->outputs * mix->inputs + j];

      sum += term;
      magnitude += fabs (term);
    }
    if (mix->full_scale != 0)
      sum = CLAMP (sum, -mix->full_scale, mix->full_scale - 1);
    if (!(fabs (out[i] - sum) <= (is_wide ? 1e-14 : 1e-6) * magnitude +
                (mix->full_scale != 0 ? 0.5 : 0)))
      ck_abort_msg ("sample %zu of %zu frames is %.10g, not %.10g", i, frames,
          out[i], sum);
  }
}

static Rig *
mixer_new (const Mix *mix, const gdouble *weights)
{
  g_autofree gchar *shape =
      g_strdup_printf ("%u, %u", mix->outputs, mix->inputs);
  g_autofree gchar *path =
      save_npy (weights, (gsize) mix->outputs * mix->inputs, shape);
  g_autofree gchar *caps = g_strdup_printf (
      "audio/x-raw,layout=interleaved,rate=48000,format=%s,channels=%u",
      mix->format, mix->inputs);
  g_autoptr (GString) bias = g_string_new ("0.25");

  for (guint i = 1; i < mix->outputs; i++)
    g_string_append (bias, ";0.25");
  Rig *rig = rig_new ("clmatmul matrix-location=%s bias=%s", path, bias->str);
  g_unlink (path);
  gst_harness_set_src_caps_str (rig->harness, caps);
  return rig;
}

GST_START_TEST (test_audio_of_any_length_is_mixed_and_saturated)
{
  static const gsize lengths[] = { 480, 1, 1024, 1023, 5000, 7 };
  const Mix *mix = &mixes[__i__];

  skip_unless (mix->size != 8 || has_float64 (), "the device has no float64");

  let_device_close ();
  g_autofree gdouble *weights =
      normal_numbers ((gsize) mix->inputs * mix->outputs, 8);
  g_autoptr (Rig) rig = mixer_new (mix, weights);

  check_mix (rig, mix, weights, 100);
  const guint64 built = stat_of (rig->element, "programs-built");
  for (guint i = 0; i < G_N_ELEMENTS (lengths); i++)
    check_mix (rig, mix, weights, lengths[i]);
  g_autoptr (GstBuffer) empty = rig_process (rig, gst_buffer_new ());
  assert_equals_uint64 (gst_buffer_get_size (empty), 0);
  assert_equals_uint64 (stat_of (rig->element, "programs-built"), built);
}
GST_END_TEST;

GST_START_TEST (test_long_audio_buffer_goes_in_bands)
{
  g_autofree gdouble *weights = normal_numbers (12, 8);

  lower_limits ("max-alloc=30000");
  g_autoptr (Rig) rig = mixer_new (&mixes[0], weights);
  check_mix (rig, &mixes[0], weights, 100);
  check_mix (rig, &mixes[0], weights, 9001);
  check_mix (rig, &mixes[0], weights, 200);
}
GST_END_TEST;

#define MASK(bits) ",channel-mask=(bitmask)" bits
#define ROW "1,0,0,0,0,0"
#define ROWS_2 ROW ";" ROW
#define ROWS_6 ROWS_2 ";" ROWS_2 ";" ROWS_2

static const struct
{
  const gchar *input_mask;
  const gchar *matrix;
  const gchar *downstream;
  guint channels;
  guint64 mask;
} layouts[] = {
  { MASK ("0"), ROWS_2, "", 2, 0x3 },
  { MASK ("0x3f"), ROWS_2, MASK ("0x30"), 2, 0x30 },
  { MASK ("0xc0f"), ROWS_6, "", 6, 0xc0f },
  { MASK ("0"), ROWS_6, "", 6, 0 },
  { "", ROWS_6, "", 6, 0 },
  { MASK ("0x3f"), ROWS_6 ";" ROWS_2, "", 8, 0xc3f },
  { MASK ("0x3f"), ROWS_6 ";" ROWS_6, "", 12, 0 },
};

GST_START_TEST (test_audio_gets_its_channel_mask)
{
  g_autoptr (Rig) rig = rig_new ("clmatmul matrix=%s", layouts[__i__].matrix);
  g_autofree gchar *input =
      g_strconcat (AUDIO (F32, ",channels=6"), layouts[__i__].input_mask, NULL);
  g_autofree gchar *output =
      g_strconcat ("audio/x-raw", layouts[__i__].downstream, NULL);
  guint64 mask = G_MAXUINT64;
  gint channels = 0;

  gst_harness_set_caps_str (rig->harness, input, output);
  gst_buffer_unref (rig_process (rig, gst_buffer_new ()));
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (rig->harness->sinkpad);
  gst_structure_get (gst_caps_get_structure (caps, 0), "channels", G_TYPE_INT,
      &channels, "channel-mask", GST_TYPE_BITMASK, &mask, NULL);
  assert_equals_int (channels, layouts[__i__].channels);
  assert_equals_uint64 (mask, layouts[__i__].mask);
}
GST_END_TEST;

GST_START_TEST (test_source_learns_the_channels_and_the_format)
{
  g_autoptr (GstElement) pipeline = run_launch (
      "audiotestsrc num-buffers=3 ! %s clmatmul name=m matrix=" ROWS_2
      " ! audio/x-raw,rate=8000,format=" GST_AUDIO_NE (F32) " ! fakesink",
      __i__ ? "audio/x-raw,channels=1 ! audioconvert !" : "");
  g_autoptr (GstElement) element =
      gst_bin_get_by_name (GST_BIN (pipeline), "m");

  assert_equals_uint64 (stat_of (element, "buffers"), 3);
}
GST_END_TEST;

GST_START_TEST (test_silence_keeps_its_flag_unless_there_is_a_bias)
{
  static const gfloat silence[6];
  g_autoptr (Rig) rig = rig_new ("clmatmul matrix=" ROWS_2);

  gst_harness_set_src_caps_str (rig->harness, AUDIO (F32, ",channels=6"));
  for (gint biased = 0; biased < 2; biased++) {
    GstBuffer *input = gst_buffer_new_memdup (silence, sizeof silence);

    GST_BUFFER_FLAG_SET (input, GST_BUFFER_FLAG_GAP);
    g_autoptr (GstBuffer) output = rig_process (rig, input);
    assert_equals_int (GST_BUFFER_FLAG_IS_SET (output, GST_BUFFER_FLAG_GAP),
        !biased);
    g_object_set (rig->element, "bias", "1,1", NULL);
  }
}
GST_END_TEST;

static const gchar *const formats[] = { "RGBA", "BGRA", "ARGB", "ABGR", "RGBx",
  "BGRx", "xRGB", "xBGR", "RGB", "BGR", "RGBA64_LE" };

/* It leaves the range at both ends. */
#define TONE \
  "matrix=1.3,-0.6,0.2;0.1,0.9,-0.4;-0.7,0.5,1.1 alpha=1.25 bias=0.1,0,-0.2"

static gdouble
sample_at (const GstVideoFrame *frame, gint x, gint y, guint offset)
{
  const guint8 *at = (const guint8 *) frame->data[0] +
      (gssize) y * frame->info.stride[0] +
      (gssize) x * frame->info.finfo->pixel_stride[0] + offset;

  return frame->info.finfo->depth[0] == 8 ? *at : GST_READ_UINT16_LE (at);
}

static void
assert_pixel (const GstVideoFrame *in, const GstVideoFrame *out, gint x, gint y)
{
  static const gdouble rows[3][4] = { { 1.3, -0.6, 0.2, 0.1 },
    { 0.1, 0.9, -0.4, 0 }, { -0.7, 0.5, 1.1, -0.2 } };
  const GstVideoFormatInfo *format = in->info.finfo;
  const gdouble white = (1 << format->depth[0]) - 1;

  for (guint to = 0; to < 3; to++) {
    gdouble sum = rows[to][3] * white;

    for (guint from = 0; from < 3; from++)
      sum +=
          1.25 * rows[to][from] * sample_at (in, x, y, format->poffset[from]);
    if (fabs (sample_at (out, x, y, format->poffset[to]) -
            CLAMP (sum, 0, white)) > 0.5 + 1e-6 * white)
      ck_abort_msg ("%s: color %u at %d,%d is %g, not %g", format->name, to, x,
          y, sample_at (out, x, y, format->poffset[to]), sum);
  }
  if (GST_VIDEO_FORMAT_INFO_HAS_ALPHA (format) &&
      sample_at (out, x, y, format->poffset[3]) !=
          sample_at (in, x, y, format->poffset[3]))
    ck_abort_msg ("%s: alpha at %d,%d has changed", format->name, x, y);
}

static void
check_tone (Rig *rig, const gchar *format, gint width, gint height,
    guint padding)
{
  GstVideoInfo info = set_video_caps (rig, format, width, height);
  const gint stride[] = { info.stride[0] + (gint) padding, 0, 0, 0 };
  const gsize offset[] = { padding, 0, 0, 0 };
  g_autoptr (GstBuffer) input =
      random_buffer ((gsize) stride[0] * height + padding);
  GstVideoFrame in;
  GstVideoFrame out;

  if (padding > 0)
    gst_buffer_add_video_meta_full (input, 0, info.finfo->format, width, height,
        1, (gsize *) offset, (gint *) stride);
  g_autoptr (GstBuffer) output = rig_process (rig, gst_buffer_ref (input));
  fail_unless (gst_video_frame_map (&in, &info, input, GST_MAP_READ));
  fail_unless (gst_video_frame_map (&out, &info, output, GST_MAP_READ));
  for (gint i = 0; i < width * height; i++)
    assert_pixel (&in, &out, i % width, i / width);
  gst_video_frame_unmap (&in);
  gst_video_frame_unmap (&out);
}

GST_START_TEST (test_colors_are_mixed_and_saturated)
{
  g_autoptr (Rig) rig = rig_new ("clmatmul " TONE);

  check_tone (rig, formats[__i__], 1, 1, 0);
  check_tone (rig, formats[__i__], 320, 19, 0);
  check_tone (rig, formats[__i__], 4133, 9, 0);
  check_tone (rig, formats[__i__], 70, 21, 20);
  check_tone (rig, formats[__i__], 70, 21, 6);
}
GST_END_TEST;

static const gchar *const hard_ways[][2] = { { "max-alloc=9000", "" },
  { "work-group-size=12", "" }, { "", "tile-size=2" }, { "", "tile-size=32" } };

GST_START_TEST (test_colors_in_bands_and_other_tiles)
{
  lower_limits (hard_ways[__i__][0]);
  g_autoptr (Rig) rig = rig_new ("clmatmul " TONE " %s", hard_ways[__i__][1]);

  check_tone (rig, "BGR", 133, 71, 0);
}
GST_END_TEST;

GST_START_TEST (test_transpose_b_gives_a_row_to_each_input)
{
  g_autoptr (Rig) rig =
      rig_new ("clmatmul " TONE " transpose-b=true "
               "matrix=1.3,0.1,-0.7;-0.6,0.9,0.5;0.2,-0.4,1.1");

  check_tone (rig, "RGBA", 33, 9, 0);
}
GST_END_TEST;

GST_START_TEST (test_frame_keeps_its_regions)
{
  g_autoptr (Rig) rig = rig_new ("clmatmul " TONE);
  GstBuffer *input = random_buffer (set_video_caps (rig, "RGBA", 16, 16).size);

  gst_buffer_add_video_region_of_interest_meta (input, "face", 1, 2, 3, 4);
  g_autoptr (GstBuffer) output = rig_process (rig, input);
  assert_equals_int (gst_buffer_get_video_region_of_interest_meta (output)->h,
      4);
}
GST_END_TEST;

GST_START_TEST (test_faults_are_named)
{
  static const gchar *const cases[][2] = {
    { "audiotestsrc ! audio/x-raw,channels=2 ! clmatmul matrix=" ROWS_2,
        "A is 2-channel audio and B is 2x6" },
    { "audiotestsrc ! clmatmul matrix=" ROW " ! audio/x-raw,channels=2",
        "does not take" },
    { "fakesrc sizetype=fixed sizemax=25 ! " AUDIO (F32,
          ",channels=6") " ! clmatmul matrix=" ROWS_2,
        "25 bytes" },
    { "audiotestsrc ! clmatmul matrix=1 transpose-a=true", "only tensors" },
    { "videotestsrc ! clmatmul matrix=1,2;3,4", "B is 2x2" },
    { "videotestsrc ! clmatmul " TONE " bias=1,2,3,4", "bias has 4" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    expect_launch_error (cases[i][1], "%s ! fakesink", cases[i][0]);
}
GST_END_TEST;

static Suite *
matmulmedia_suite (void)
{
  Suite *suite;
  TCase *tcase = new_kernel_suite ("matmulmedia", &suite);

  add_table_test (tcase, test_audio_of_any_length_is_mixed_and_saturated,
      mixes);
  tcase_add_test (tcase, test_long_audio_buffer_goes_in_bands);
  add_table_test (tcase, test_audio_gets_its_channel_mask, layouts);
  tcase_add_loop_test (tcase, test_source_learns_the_channels_and_the_format, 0,
      2);
  tcase_add_test (tcase, test_silence_keeps_its_flag_unless_there_is_a_bias);
  add_table_test (tcase, test_colors_are_mixed_and_saturated, formats);
  add_table_test (tcase, test_colors_in_bands_and_other_tiles, hard_ways);
  tcase_add_test (tcase, test_transpose_b_gives_a_row_to_each_input);
  tcase_add_test (tcase, test_frame_keeps_its_regions);
  tcase_add_test (tcase, test_faults_are_named);
  return suite;
}

GST_CHECK_MAIN (matmulmedia)
