/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The commonest uses of clconvertscale, with few programs to compile. */

#include "converted.h"

static const Conversion usual[] = {
  { "NV12 333x75 colorimetry=bt709 chroma-site=mpeg2", "RGBA 333x75" },
  { "RGBA 333x75", "I420 333x75", .content = CONTENT_HOLES },
  { "NV12 640x360", "NV12 427x240", .method = "lanczos" },
  { "NV12 640x360", "NV12 300x300", .crop = { 31, 17, 501, 301 },
      .add_borders = TRUE, .border_color = 0xff3060c0 },
  { "NV12 640x360" INTERLEAVED, "NV12 427x240" INTERLEAVED },
  { "RGBA 133x37", "RGBA 333x75", .method = "catrom",
      .content = CONTENT_HOLES },
  { "NV12 1280x720", "NV12 640x360" },
  { "P010_10LE 333x75 colorimetry=bt2100-pq", "NV12 333x75 colorimetry=bt709",
      .content = CONTENT_SHADES },
};

GST_START_TEST (test_usual_conversion_equals_the_reference)
{
  check_conversion (&usual[__i__]);
}
GST_END_TEST;

static Suite *
convertbasics_suite (void)
{
  Suite *suite;
  TCase *tcase = new_kernel_suite ("convertbasics", &suite);

  add_table_test (tcase, test_usual_conversion_equals_the_reference, usual);
  return suite;
}

GST_CHECK_MAIN (convertbasics)
