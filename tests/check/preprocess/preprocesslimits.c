/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* clpreprocess gives the same tensor with any kernel and tile, and says so when
 * a device is too small. */

#include "preprocessed.h"

#define USUAL USUAL_SIZE " border-color=0xff3060c0 "

/* Even iterations take the frame whole, and odd ones a batch of its parts. */
static Preprocessor *
run_either_way (const Preprocessing *preprocessing, gint iteration)
{
  Preprocessor *self =
      preprocessor_new (&preprocessing->source, preprocessing->properties);

  if (iteration % 2 == 1)
    change_settings (self, batch_properties (&preprocessing->source));
  check_preprocessed (self);
  return self;
}

#define add_test_either_way(tcase, test, table) \
  for (gint row = 0; row < (gint) G_N_ELEMENTS (table); row++) { \
    if (is_long_form () || !(table)[row].is_long) \
      tcase_add_loop_test (tcase, test, 2 * row, 2 * row + 2); \
  }

static const Preprocessing tiles[] = {
  { { "NV12 201x113" }, USUAL "method=catrom tile-size=8" },
  { { "NV12 201x113" }, USUAL "method=catrom tile-size=2", TRUE },
  { { "NV12 201x113" }, USUAL "fit=center-crop tile-size=32", TRUE },
  { { "RGB 201x113" }, USUAL "type=uint8 layout=hwc tile-size=4", TRUE },
};

GST_START_TEST (test_forced_tile_equals_the_reference)
{
  skip_without_usual_groups ();

  g_autoptr (Preprocessor) self = run_either_way (&tiles[__i__ / 2], __i__);
  const guint size = setting_int (self->settings, "tile-size");
  assert_equals_int (plan_uint (self->rig->element, "tile-width"), size);
  assert_equals_int (plan_uint (self->rig->element, "tile-height"), size);
}
GST_END_TEST;

static const Preprocessing varied[] = {
  { { "NV12 401x153" }, USUAL "method=lanczos " IMAGENET },
  { { "NV12 2001x153" }, USUAL "method=area fit=stretch" },
  { { "NV12 31x53" }, USUAL "method=mitchell fit=center-crop crop-ratio=0.8" },
  { { "NV12 401x154" INTERLEAVED }, USUAL },
  { { "A420 401x153", .content = CONTENT_HOLES }, USUAL "type=uint8 layout=hwc",
      TRUE },
  { { "YUY2 401x153" }, USUAL "type=int8 channels=gray mean=0.5", TRUE },
  { { "P010_10LE 301x153 colorimetry=bt2100-hlg", .content = CONTENT_SHADES },
      USUAL "type=float16", TRUE },
};

GST_START_TEST (test_no_local_memory_is_needed)
{
  lower_limits ("family=gpu,local-memory=0");
  g_autoptr (Preprocessor) self = run_either_way (&varied[__i__ / 2], __i__);

  assert_equals_int (plan_uint (self->rig->element, "local-memory"), 0);
}
GST_END_TEST;

GST_START_TEST (test_small_device_gives_the_same_tensor)
{
  lower_limits ("local-memory=4096,work-group-size=32");
  g_autoptr (Preprocessor) self = run_either_way (&varied[__i__ / 2], __i__);

  fail_unless (plan_uint (self->rig->element, "local-memory") <= 4096);
  fail_unless (plan_uint (self->rig->element, "work-group-size") <= 32);
}
GST_END_TEST;

/* From half a megapixel on, a GPU's program is compiled for its taps. */
static const Preprocessing large[] = {
  { { "NV12 1280x720" }, "width=320 height=320 " IMAGENET },
  { { "NV12 1280x720" }, "width=224 height=224 fit=center-crop method=bilinear",
      TRUE },
  { { "NV12 1283x723" },
      "width=224 height=224 fit=center-crop crop-ratio=0.875 method=catrom",
      TRUE },
  { { "NV12 1280x720" INTERLEAVED }, "width=451 height=451 type=float16",
      TRUE },
  { { "RGBA 1002x502", .content = CONTENT_HOLES },
      "width=501 height=301 method=area type=uint8 layout=hwc", TRUE },
  { { "BGRx 1203x422", .layout = LAYOUT_ODD },
      "width=201 height=131 method=bilinear channels=gray", TRUE },
  { { "I420 320x240" }, "width=1024 height=600 layout=hwc", TRUE },
};

GST_START_TEST (test_large_frame_equals_the_reference)
{
  preprocessor_free (run_either_way (&large[__i__ / 2], __i__));
}
GST_END_TEST;

/* The taps of the first program would not do for the others. */
GST_START_TEST (test_large_frame_changes_method_and_fit)
{
  static const gchar *const changes[] = { "method=bilinear", "method=lanczos",
    "fit=center-crop crop-ratio=0.3", "fit=stretch method=area" };
  g_autoptr (Preprocessor) self = run_either_way (&large[0], 0);

  for (guint i = 0; i < G_N_ELEMENTS (changes); i++) {
    change_settings (self, changes[i]);
    check_preprocessed (self);
  }
}
GST_END_TEST;

/* With what the message must say beside the limit. */
static const gchar *const oversized[][3] = {
  { "width=320,height=240", USUAL_SIZE, "115200" },
  { "width=160,height=120", "width=100 height=100", "120000" },
  { "width=160,height=120", USUAL_SIZE " batch-size=3", "140400" },
  { "width=4000,height=8", "width=8 height=8 method=lanczos batch-size=64",
      "weights" },
};

GST_START_TEST (test_data_past_the_largest_allocation_is_refused)
{
  lower_limits ("max-alloc=100000");
  for (guint i = 0; i < 2; i++)
    expect_launch_error (i == 0 ? oversized[__i__][2] : "100000",
        "videotestsrc ! video/x-raw,format=NV12,%s ! clpreprocess %s ! "
        "fakesink",
        oversized[__i__][0], oversized[__i__][1]);
}
GST_END_TEST;

GST_START_TEST (test_batch_that_outgrows_the_device_leaves_the_last_good_one)
{
  lower_limits ("max-alloc=200000");
  g_autoptr (Preprocessor) self =
      run_either_way (&(Preprocessing){ { "NV12 101x63" }, USUAL }, 1);

  set_on_element (self, "batch-size=5");
  check_preprocessed (self);
  expect_message (self->rig->bus, GST_MESSAGE_WARNING, "200000");
}
GST_END_TEST;

static Suite *
preprocesslimits_suite (void)
{
  Suite *suite;
  TCase *tcase = new_kernel_suite ("preprocesslimits", &suite);

  add_test_either_way (tcase, test_forced_tile_equals_the_reference, tiles);
  add_test_either_way (tcase, test_no_local_memory_is_needed, varied);
  add_test_either_way (tcase, test_small_device_gives_the_same_tensor, varied);
  add_test_either_way (tcase, test_large_frame_equals_the_reference, large);
  if (is_long_form ())
    tcase_add_test (tcase, test_large_frame_changes_method_and_fit);
  add_table_test (tcase, test_data_past_the_largest_allocation_is_refused,
      oversized);
  tcase_add_test (tcase,
      test_batch_that_outgrows_the_device_leaves_the_last_good_one);
  return suite;
}

GST_CHECK_MAIN (preprocesslimits)
