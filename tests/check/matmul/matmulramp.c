/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* clmatmul on audio whose weights change. */

#include <math.h>

#include "mixed.h"
#include "scalars.h"
#include "seeded.h"

#define MS GST_MSECOND

static const Mix mixes[] = {
  /* Each source of changes alone. */
  { "F32", 6, 2, 48000, 6000, 10 * MS, .n_streamed = 4 },
  { "F32", 6, 2, 44100, 6000, 10 * MS, .n_set = 12 },
  { "F32", 6, 2, 44100, 4000, 10 * MS, .n_points = 9 },
  { "F32", 6, 2, 44100, 4000, 3 * MS, .n_points = 9, .is_linear = TRUE },
  /* Steps, also of several Bs between two samples, and the shortest fade. */
  { "F32", 6, 2, 44100, 3000, 0, .n_streamed = 20, .n_set = 8 },
  { "F32", 6, 2, 8000, 100, 0, .n_streamed = 200 },
  { "F32", 6, 2, 44100, 3000, 0, 10, .n_points = 9, .is_linear = TRUE },
  { "F32", 6, 2, 44100, 3000, 0, .n_points = 9 },
  { "F32", 6, 2, 8000, 1000, MS / 4, 100, 12, 30 },
  /* All at once, with fades that overlap. */
  { "S16", 2, 2, 44100, 5000, 10 * MS, 40, 12, 9, TRUE },
  { "S16", 2, 2, 11025, 3000, 7 * MS, 9, 12 },
  { "S32", 3, 5, 96000, 5000, 2 * MS, 12, 6, 5 },
  { "F64", 65, 1, 44100, 3000, 5 * MS, 12, 6, 5, TRUE },
  { "F32", 40, 37, 22050, 1200, 2 * MS, 6, 4 },
  /* Many seconds in one buffer, and a fade that takes several launches. */
  { "S16", 2, 2, 8000, 80000, 10 * MS, 150 },
  { "F32", 6, 2, 48000, 1500, 4 * MS, 6, 4, .properties = "tile-size=2" },
  /* Bands. */
  { "F32", 6, 2, 44100, 9001, 10 * MS, 14, .limits = "max-alloc=10000" },
  { "F32", 6, 2, 44100, 9001, 0, 14, .limits = "max-alloc=10000" },
  { "S16", 2, 2, 44100, 9001, 10 * MS, 0, 0, 9, TRUE,
      .limits = "max-alloc=10000" },
};

static void
assert_same_bits (GBytes *output, GBytes *model, const gchar *how)
{
  const guint8 *got = g_bytes_get_data (output, NULL);
  const guint8 *expected = g_bytes_get_data (model, NULL);

  assert_equals_uint64 (g_bytes_get_size (output), g_bytes_get_size (model));
  for (gsize i = 0; i < g_bytes_get_size (model); i++) {
    if (got[i] != expected[i])
      ck_abort_msg ("byte %zu differs %s", i, how);
  }
}

/* Returns the output, which must be the same however the input is cut. */
static GBytes *
play_in_all_ways (const Script *script, guint frames)
{
  GBytes *whole = script_play (script, 0, 0);
  g_autoptr (GBytes) cut = script_play (script, frames / 60 + 1, 0);
  g_autoptr (GBytes) jittered = script_play (script, frames / 4, 3 * MS);

  assert_same_bits (cut, whole, "in short buffers");
  assert_same_bits (jittered, whole, "with jitter");
  return whole;
}

GST_START_TEST (test_output_is_the_mean_over_the_ramp_however_it_is_cut)
{
  const Mix *mix = &mixes[__i__];

  skip_unless (!g_str_equal (mix->format, "F64") || has_float64 (),
      "the device has no float64");
  if (mix->limits != NULL)
    lower_limits (mix->limits);

  for (gint i = 0; i < from_environment ("RAMP_CASES", 1); i++) {
    g_autoptr (Script) script = script_new (mix, 1000 * i + __i__);
    g_autoptr (GBytes) output = play_in_all_ways (script, mix->frames);

    script_check (script, output);
  }
}
GST_END_TEST;

GST_START_TEST (test_more_changes_than_are_kept_do_not_depend_on_the_cuts)
{
  const Mix mix = { "F32", 6, 2, 48000, 3000, 20 * MS, 250, .n_points = 9 };
  g_autoptr (Script) script = script_new (&mix, 1);

  g_bytes_unref (play_in_all_ways (script, mix.frames));
}
GST_END_TEST;

/* In the tests below, a sample lasts a millisecond and all of them are 1, so
 * the output shows the gain. */

static Rig *
gain_new (const gchar *properties)
{
  Rig *rig = rig_new ("clmatmul matrix=1 %s", properties);

  set_audio_caps (rig, "F32", 1000, 1);
  return rig;
}

static Pair *
streamed_gain_new (const gchar *properties)
{
  Pair *pair = pair_new (properties);

  set_audio_caps (pair->a, "F32", 1000, 1);
  return pair;
}

static void
send_gain (Pair *pair, gdouble gain, GstClockTime time)
{
  send_weights (pair, &gain, 1, 1, time);
}

static GstBuffer *
ones_at (guint start, gsize count)
{
  g_autofree gdouble *ones = g_new (gdouble, count);

  for (gsize i = 0; i < count; i++)
    ones[i] = 1;

  GstBuffer *buffer = buffer_of_floats (ones, count, 4);
  GST_BUFFER_PTS (buffer) = start * MS;
  return buffer;
}

static void
assert_numbers (GstBuffer *output, const gdouble *expected, gsize count)
{
  g_autofree gdouble *got = floats_of_buffer (output, count, 4);

  for (gsize i = 0; i < count; i++) {
    if (isnan (expected[i]) ? !isnan (got[i])
                            : !(fabs (got[i] - expected[i]) < 1e-5))
      ck_abort_msg ("number %zu is %g, not %g", i, got[i], expected[i]);
  }
  gst_buffer_unref (output);
}

#define NUMBERS(...) \
  (const gdouble[]){ __VA_ARGS__ }, \
      sizeof ((const gdouble[]){ __VA_ARGS__ }) / sizeof (gdouble)

static void
assert_gains (Rig *rig, guint start, const gdouble *expected, gsize count)
{
  assert_numbers (rig_process (rig, ones_at (start, count)), expected, count);
}

GST_START_TEST (test_default_ramp_is_ten_milliseconds)
{
  g_autoptr (Rig) rig = gain_new ("alpha=0");

  assert_gains (rig, 0, NUMBERS (0));
  g_object_set (rig->element, "alpha", 10.0, NULL);
  assert_gains (rig, 1, NUMBERS (1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 10));
}
GST_END_TEST;

GST_START_TEST (test_tone_has_no_step_where_its_gain_changes)
{
  const guint change = 5000;
  const gsize length = 1024;
  const gdouble turn = 2 * G_PI * 217 / 48000;
  g_autoptr (Pair) pair = pair_new ("");
  g_autofree gdouble *tone = g_new (gdouble, length);
  gdouble last = 0;

  send_gain (pair, 1, 0);
  send_gain (pair, 0.3, change * GST_SECOND / 48000);
  gst_harness_push_event (pair->b, gst_event_new_eos ());
  set_audio_caps (pair->a, "F32", 48000, 1);
  for (gsize start = 0; start < 7 * length; start += length) {
    for (gsize i = 0; i < length; i++)
      tone[i] = (gfloat) sin (turn * (gdouble) (start + i));
    GstBuffer *input = buffer_of_floats (tone, length, 4);
    GST_BUFFER_PTS (input) = start * GST_SECOND / 48000;

    g_autoptr (GstBuffer) output = rig_process (pair->a, input);
    g_autofree gdouble *got = floats_of_buffer (output, length, 4);
    for (gsize i = 0; i < length; i++) {
      fail_unless (fabs (got[i] - last) <= turn + 0.7 / 480);
      last = got[i];
      if (start + i <= change)
        assert_equals_int (got[i] == tone[i], start + i < change);
      if (start + i >= change + 479)
        fail_unless (fabs (got[i] - 0.3 * tone[i]) < 1e-7);
    }
  }
}
GST_END_TEST;

static void
restart_stream (GstHarness *harness)
{
  gst_harness_push_event (harness, gst_event_new_stream_start ("next"));
  start_segment (harness, 0);
}

static void
send_gap (GstHarness *harness)
{
  gst_harness_push_event (harness, gst_event_new_gap (3 * MS, MS));
}

static void (*const interruptions[]) (
    GstHarness *) = { flush, restart_stream, send_gap };

GST_START_TEST (test_weights_apply_at_once_after_an_interruption)
{
  g_autoptr (Rig) rig = gain_new ("ramp=4000000");

  assert_gains (rig, 0, NUMBERS (1));
  g_object_set (rig->element, "matrix", "5", NULL);
  assert_gains (rig, 1, NUMBERS (2, 3));
  interruptions[__i__](rig->harness);
  g_object_set (rig->element, "matrix", "9", NULL);
  assert_gains (rig, 4, NUMBERS (9, 9));
}
GST_END_TEST;

GST_START_TEST (test_new_shape_starts_with_the_next_buffer_and_does_not_fade)
{
  g_autoptr (Pair) pair = streamed_gain_new ("ramp=4000000");

  send_gain (pair, 1, 0);
  send_gain (pair, 5, 1 * MS);
  send_weights (pair, (const gdouble[]){ 7, 8 }, 2, 1, 2 * MS);
  send_weights (pair, (const gdouble[]){ 3, 0 }, 2, 1, 4 * MS);
  gst_harness_push_event (pair->b, gst_event_new_eos ());
  assert_gains (pair->a, 0, NUMBERS (1, 2, 3));
  assert_numbers (rig_process (pair->a, ones_at (3, 3)),
      NUMBERS (7, 8, 6, 6, 5, 4));
}
GST_END_TEST;

GST_START_TEST (test_timestamps_that_jump_are_followed)
{
  g_autoptr (Pair) pair = streamed_gain_new ("ramp=0");

  send_gain (pair, 1, 0);
  send_gain (pair, 2, 101 * MS);
  send_gain (pair, 3, 106 * MS);
  gst_harness_push_event (pair->b, gst_event_new_eos ());
  assert_gains (pair->a, 0, NUMBERS (1, 1));
  assert_gains (pair->a, 100, NUMBERS (1, 2));

  /* Only its flag tells this from jitter. */
  GstBuffer *input = ones_at (105, 2);
  GST_BUFFER_FLAG_SET (input, GST_BUFFER_FLAG_DISCONT);
  assert_numbers (rig_process (pair->a, input), NUMBERS (2, 3));
}
GST_END_TEST;

GST_START_TEST (test_b_without_a_timestamp_fades_in_from_the_next_buffer)
{
  g_autoptr (Pair) pair = streamed_gain_new ("ramp=2000000");

  for (gint gain = 1; gain <= 5; gain += 2)
    send_gain (pair, gain, GST_CLOCK_TIME_NONE);
  assert_gains (pair->a, 0, NUMBERS (1, 1, 1));
  assert_gains (pair->a, 3, NUMBERS (2, 3, 3));
  assert_gains (pair->a, 6, NUMBERS (4, 5, 5));
}
GST_END_TEST;

GST_START_TEST (test_new_ramp_goes_on_from_where_the_fade_has_come)
{
  g_autoptr (Rig) rig = gain_new ("ramp=8000000");

  assert_gains (rig, 0, NUMBERS (1));
  g_object_set (rig->element, "alpha", 9.0, NULL);
  assert_gains (rig, 1, NUMBERS (2, 3));
  g_object_set (rig->element, "ramp", 2 * MS, NULL);
  assert_gains (rig, 3, NUMBERS (4, 5));
  g_object_set (rig->element, "matrix", "-1", NULL);
  assert_gains (rig, 5, NUMBERS (-2, -9, -9));
}
GST_END_TEST;

GST_START_TEST (test_controller_of_ramp_counts_at_the_sample_of_a_change)
{
  g_autoptr (Pair) pair = streamed_gain_new ("");
  GstTimedValueControlSource *ramp =
      bind_source (pair->a, "ramp", interpolation_new (FALSE));

  gst_timed_value_control_source_set (ramp, 0, 2 * MS);
  gst_timed_value_control_source_set (ramp, 4 * MS, 4 * MS);
  send_gain (pair, 1, 0);
  send_gain (pair, 5, 1 * MS);
  send_gain (pair, 1, 4 * MS);
  gst_harness_push_event (pair->b, gst_event_new_eos ());
  assert_gains (pair->a, 0, NUMBERS (1, 3, 5, 5, 4, 3, 2, 1));
}
GST_END_TEST;

GST_START_TEST (test_controller_of_transpose_b_starts_at_its_sample)
{
  g_autoptr (Rig) rig = rig_new ("clmatmul matrix=0,4;0,0 ramp=2000000");
  g_autoptr (GstControlSource) source = interpolation_new (FALSE);
  GstObject *element = GST_OBJECT (rig->element);

  gst_object_add_control_binding (element,
      gst_direct_control_binding_new (element, "transpose-b", source));
  gst_timed_value_control_source_set (GST_TIMED_VALUE_CONTROL_SOURCE (source),
      2 * MS, 1);
  set_audio_caps (rig, "F32", 1000, 2);
  assert_numbers (rig_process (rig, ones_at (0, 6)),
      NUMBERS (4, 0, 4, 0, 2, 2));
  assert_numbers (rig_process (rig, ones_at (3, 4)), NUMBERS (0, 4, 0, 4));
}
GST_END_TEST;

GST_START_TEST (test_value_of_a_trigger_lasts_into_the_next_buffer)
{
  g_autoptr (Rig) rig = gain_new ("ramp=0");

  gst_timed_value_control_source_set (bind_source (rig, "alpha",
                                          gst_trigger_control_source_new ()),
      2 * MS, 3);
  assert_gains (rig, 0, NUMBERS (1, 1, 3, 3));
  assert_gains (rig, 4, NUMBERS (3, 3));
}
GST_END_TEST;

GST_START_TEST (test_nan_and_huge_weights_leave_with_their_ramp)
{
  g_autoptr (Pair) pair = streamed_gain_new ("ramp=3000000");
  const gdouble gains[] = { 3, 1e30, NAN, 3, 6, 9, 12, 15 };

  for (guint i = 0; i < G_N_ELEMENTS (gains); i++)
    send_gain (pair, gains[i], i * MS);
  gst_harness_push_event (pair->b, gst_event_new_eos ());
  gst_buffer_unref (rig_process (pair->a, ones_at (0, 2)));
  assert_gains (pair->a, 2, NUMBERS (NAN, NAN, NAN, 6, 9, 12, 14, 15));
}
GST_END_TEST;

/* The gain is wanted to rise by 1 with each sample, up to 250. */
GST_START_TEST (test_more_changes_than_are_kept_still_fade_evenly)
{
  const gint window = 200;
  g_autoptr (Pair) pair = streamed_gain_new ("ramp=200000000");

  for (gint i = 0; i <= 250; i++)
    send_gain (pair, i, i * MS);
  gst_harness_push_event (pair->b, gst_event_new_eos ());

  g_autoptr (GstBuffer) output = rig_process (pair->a, ones_at (0, 500));
  g_autofree gdouble *got = floats_of_buffer (output, 500, 4);
  for (gint i = 1; i < 500; i++) {
    gdouble mean = 0;

    for (gint age = 0; age < window; age++)
      mean += CLAMP (i - age, 0, 250) / (gdouble) window;
    fail_unless (fabs (got[i] - mean) < 0.05, "%g is not %g", got[i], mean);
  }
  assert_equals_float (got[499], 250);
}
GST_END_TEST;

GST_START_TEST (test_silence_loses_its_flag_while_a_bias_fades_out)
{
  g_autoptr (Rig) rig = gain_new ("ramp=2000000 bias=1");

  assert_gains (rig, 0, NUMBERS (2));
  g_object_set (rig->element, "bias", NULL, NULL);
  for (guint i = 1; i <= 2; i++) {
    GstBuffer *input = buffer_of_floats (&(gdouble){ 0 }, 1, 4);

    GST_BUFFER_FLAG_SET (input, GST_BUFFER_FLAG_GAP);
    GstBuffer *output = rig_process (rig, input);
    assert_equals_int (GST_BUFFER_FLAG_IS_SET (output, GST_BUFFER_FLAG_GAP),
        i == 2);
    assert_numbers (output, NUMBERS (1 - i / 2.0));
  }
}
GST_END_TEST;

GST_START_TEST (test_b_beyond_the_type_inside_a_buffer_is_named)
{
  g_autoptr (Pair) pair = streamed_gain_new ("");

  send_gain (pair, 1, 0);
  send_gain (pair, 1e60, 1 * MS);
  send_gain (pair, 1, 2 * MS);
  gst_harness_push_event (pair->b, gst_event_new_eos ());
  gst_harness_push (pair->a->harness, ones_at (0, 4));
  expect_message (pair->a->bus, GST_MESSAGE_ERROR, "B has 1e+60");
}
GST_END_TEST;

GST_START_TEST (test_b_that_does_not_fit_inside_a_buffer_is_named)
{
  g_autoptr (Pair) pair = streamed_gain_new ("");

  send_gain (pair, 1, 0);
  send_weights (pair, (const gdouble[]){ 7, 8 }, 1, 2, 1 * MS);
  send_gain (pair, 1, 2 * MS);
  gst_harness_push_event (pair->b, gst_event_new_eos ());
  gst_harness_push (pair->a->harness, ones_at (0, 4));
  expect_message (pair->a->bus, GST_MESSAGE_ERROR, "B is 1x2");
}
GST_END_TEST;

static Suite *
matmulramp_suite (void)
{
  Suite *suite;
  TCase *tcase = new_kernel_suite ("matmulramp", &suite);

  tcase_add_test (tcase, test_default_ramp_is_ten_milliseconds);
  tcase_add_test (tcase, test_tone_has_no_step_where_its_gain_changes);
  add_table_test (tcase, test_weights_apply_at_once_after_an_interruption,
      interruptions);
  tcase_add_test (tcase,
      test_new_shape_starts_with_the_next_buffer_and_does_not_fade);
  tcase_add_test (tcase, test_timestamps_that_jump_are_followed);
  tcase_add_test (tcase,
      test_b_without_a_timestamp_fades_in_from_the_next_buffer);
  tcase_add_test (tcase, test_new_ramp_goes_on_from_where_the_fade_has_come);
  tcase_add_test (tcase,
      test_controller_of_ramp_counts_at_the_sample_of_a_change);
  tcase_add_test (tcase, test_controller_of_transpose_b_starts_at_its_sample);
  tcase_add_test (tcase, test_value_of_a_trigger_lasts_into_the_next_buffer);
  tcase_add_test (tcase, test_nan_and_huge_weights_leave_with_their_ramp);
  tcase_add_test (tcase, test_more_changes_than_are_kept_still_fade_evenly);
  tcase_add_test (tcase, test_silence_loses_its_flag_while_a_bias_fades_out);
  tcase_add_test (tcase, test_b_beyond_the_type_inside_a_buffer_is_named);
  tcase_add_test (tcase, test_b_that_does_not_fit_inside_a_buffer_is_named);
  tcase_add_test (tcase,
      test_more_changes_than_are_kept_do_not_depend_on_the_cuts);
  add_table_test (tcase,
      test_output_is_the_mean_over_the_ramp_however_it_is_cut, mixes);
  return suite;
}

GST_CHECK_MAIN (matmulramp)
