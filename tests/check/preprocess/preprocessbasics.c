/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The commonest uses of clpreprocess, with few programs to compile. */

#include "preprocessed.h"

static const Preprocessing usual[] = {
  { { "NV12 320x180" }, USUAL_SIZE " border-color=0xff727272" },
  { { "NV12 320x180 colorimetry=bt709 chroma-site=mpeg2" },
      USUAL_SIZE " fit=center-crop crop-ratio=0.875 method=catrom " IMAGENET },
  { { "NV12 201x153" },
      USUAL_SIZE " fit=stretch channels=bgr mean=0.5 std=0.5" },
};

GST_START_TEST (test_usual_frame_equals_the_reference)
{
  check_whole (&usual[__i__]);
}
GST_END_TEST;

GST_START_TEST (test_usual_regions_equal_the_reference)
{
  check_batch (&usual[__i__]);
}
GST_END_TEST;

GST_START_TEST (test_faces_are_cut_out_as_they_come_and_go)
{
  static const gint counts[] = { 1, 5, 0, 4, 2 };
  g_autoptr (Preprocessor) self = preprocessor_new (&usual[0].source,
      USUAL_SIZE " roi-type=face region-margin=0.2 batch-size=4 " IMAGENET);

  for (guint frame = 0; frame < G_N_ELEMENTS (counts); frame++) {
    g_array_set_size (self->detections, 0);
    detect (self, "car", (GstVideoRectangle){ 10, 10, 90, 50 });
    for (gint i = 0; i < counts[frame]; i++)
      detect (self, "face",
          (GstVideoRectangle){ 61 * i, 33 * i, 20 + 17 * i, 90 - 13 * i });
    check_preprocessed (self);
  }
}
GST_END_TEST;

static Suite *
preprocessbasics_suite (void)
{
  Suite *suite;
  TCase *tcase = new_kernel_suite ("preprocessbasics", &suite);

  add_table_test (tcase, test_usual_frame_equals_the_reference, usual);
  add_table_test (tcase, test_usual_regions_equal_the_reference, usual);
  tcase_add_test (tcase, test_faces_are_cut_out_as_they_come_and_go);
  return suite;
}

GST_CHECK_MAIN (preprocessbasics)
