/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The data that tuning runs plans on, and which differences it lets pass. */

#include <math.h>

#include "gst/cl/tune/gstcltestdata.h"
#include "rig.h"

#define COUNT 4096

static const GstCLNumberType bytes = { 'u', 1, 8, 0, FALSE };
static const GstCLNumberType halves = { .kind = 'f', .size = 2 };
static const GstCLNumberType floats = { .kind = 'f', .size = 4 };
static const GstCLNumberType doubles = { .kind = 'f', .size = 8 };

GST_START_TEST (test_floats_are_varied_and_alike_in_each_type)
{
  guint16 half[COUNT];
  gfloat single[COUNT];
  gdouble wide[COUNT];
  gdouble sum = 0;
  gdouble squares = 0;

  gst_cl_test_data_fill ((guint8 *) half, sizeof half, &halves, 1);
  gst_cl_test_data_fill ((guint8 *) single, sizeof single, &floats, 1);
  gst_cl_test_data_fill ((guint8 *) wide, sizeof wide, &doubles, 1);
  for (guint i = 0; i < COUNT; i++) {
    const gdouble magnitude = (half[i] & 0x7fff) == 0
        ? 0
        : ldexp (1024 + (half[i] & 1023), (half[i] >> 10 & 31) - 25);

    fail_unless (fabs (wide[i]) <= 1 && wide[i] * 64 == round (wide[i] * 64));
    fail_unless (single[i] == wide[i]);
    fail_unless ((half[i] >> 15 != 0 ? -magnitude : magnitude) == wide[i]);
    sum += wide[i];
    squares += wide[i] * wide[i];
  }
  fail_unless (fabs (sum / COUNT) < 0.05 && squares / COUNT > 0.3);
}
GST_END_TEST;

static const struct
{
  GstVideoFormat format;
  /* The bits of each byte of a pair that a sample may have. */
  guint8 bits[2];
} formats[] = {
  { GST_VIDEO_FORMAT_NV12, { 0xff, 0xff } },
  { GST_VIDEO_FORMAT_P010_10LE, { 0xc0, 0xff } },
  { GST_VIDEO_FORMAT_I420_10LE, { 0xff, 0x03 } },
  { GST_VIDEO_FORMAT_I420_10BE, { 0x03, 0xff } },
  { GST_VIDEO_FORMAT_GRAY16_BE, { 0xff, 0xff } },
};

static GstCLLayout
layout_of (GstVideoFormat format)
{
  GstVideoInfo info;
  GstCLLayout layout;

  gst_video_info_set_format (&info, format, 32, 32);
  gst_cl_layout_init_video (&layout, &info);
  return layout;
}

GST_START_TEST (test_samples_use_their_bits_and_no_others)
{
  const GstCLLayout layout = layout_of (formats[__i__].format);
  const GstCLNumberType type = gst_cl_number_type_of_layout (&layout);
  guint8 data[COUNT];
  guint8 seen[2] = { 0 };

  gst_cl_test_data_fill (data, sizeof data, &type, 0);
  for (guint i = 0; i < COUNT; i++)
    seen[i % 2] |= data[i];
  fail_unless_equals_int (seen[0], formats[__i__].bits[0]);
  fail_unless_equals_int (seen[1], formats[__i__].bits[1]);
}
GST_END_TEST;

GST_START_TEST (test_frame_is_opaque_but_for_its_last_rows)
{
  const GstCLLayout layout = layout_of (GST_VIDEO_FORMAT_RGBA);
  guint8 data[COUNT] = { 0 };

  gst_cl_test_data_set_alpha (data, 0, 1000, &layout);
  gst_cl_test_data_set_alpha (data + 1000, 1000, COUNT - 1000, &layout);
  for (guint i = 0; i < COUNT; i++)
    fail_unless_equals_int (data[i], i % 4 == 3 && i < 28 * 128 ? 255 : 0);
}
GST_END_TEST;

/* Every sample is 100, and in the other output some are changed. */
static const struct
{
  const GstCLNumberType *type;
  guint every;
  gdouble changes[2];
  gboolean is_rounding;
} differences[] = {
  { &bytes, 100, { 1, 1 }, TRUE },
  { &bytes, 2, { 1, -1 }, TRUE },
  { &bytes, 2, { -1, -1 }, FALSE },
  { &bytes, COUNT, { 2, 2 }, FALSE },
  { &floats, 1, { 1e-4, -1e-4 }, TRUE },
  { &floats, COUNT, { 0.01, 0.01 }, FALSE },
  { &floats, COUNT, { NAN, NAN }, FALSE },
  { &floats, COUNT, { INFINITY, INFINITY }, FALSE },
  { &doubles, 1, { 1e-12, -1e-12 }, TRUE },
  { &doubles, COUNT, { 1e-5, 1e-5 }, FALSE },
};

static void
put (guint8 *data, guint index, guint size, gdouble value)
{
  if (size == 1)
    data[index] = (guint8) value;
  else if (size == 4)
    ((gfloat *) data)[index] = (gfloat) value;
  else
    ((gdouble *) data)[index] = value;
}

GST_START_TEST (test_only_rounding_passes)
{
  const GstCLNumberType *type = differences[__i__].type;
  const guint every = differences[__i__].every;
  g_autofree guint8 *expected = g_malloc_n (COUNT, type->size);
  g_autofree guint8 *actual = g_malloc_n (COUNT, type->size);
  GstCLComparison comparison = { 0 };

  for (guint i = 0; i < COUNT; i++) {
    put (expected, i, type->size, 100);
    put (actual, i, type->size,
        100 + (i % every == 0 ? differences[__i__].changes[i / every % 2] : 0));
  }
  gst_cl_comparison_add (&comparison, expected, actual,
      (gsize) COUNT * type->size, type);
  fail_unless (comparison.differs);
  fail_unless_equals_int (gst_cl_comparison_is_rounding (&comparison, type),
      differences[__i__].is_rounding);
}
GST_END_TEST;

static Suite *
testdata_suite (void)
{
  Suite *suite;
  TCase *tcase = new_suite ("testdata", &suite);

  tcase_add_test (tcase, test_floats_are_varied_and_alike_in_each_type);
  add_table_test (tcase, test_samples_use_their_bits_and_no_others, formats);
  tcase_add_test (tcase, test_frame_is_opaque_but_for_its_last_rows);
  add_table_test (tcase, test_only_rounding_passes, differences);
  return suite;
}

GST_CHECK_MAIN (testdata);
