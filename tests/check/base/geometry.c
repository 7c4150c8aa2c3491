/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Where boxes end up when a frame is cropped, rotated and scaled. */

#include "gst/elements/base/meta/gstclmovemeta.h"
#include "rig.h"

#define HAVE_ROTATED_BOXES (HAVE_ANALYTICS && GST_CHECK_VERSION (1, 26, 0))

#if HAVE_ROTATED_BOXES
#define GST_USE_UNSTABLE_API
#include <gst/analytics/analytics.h>
#endif

/* The size in the input's caps. A cropped frame has a border around that. */
#define WIDTH 100
#define HEIGHT 60
#define LEFT 20
#define TOP 10

typedef struct
{
  gboolean is_cropped;
  GstVideoOrientationMethod direction;
  guint output_width;
  guint output_height;
} Change;

static GstCLLayout
layout_of (guint width, guint height)
{
  GstVideoInfo info;
  GstCLLayout layout;

  gst_video_info_set_format (&info, GST_VIDEO_FORMAT_GRAY8, width, height);
  gst_cl_layout_init_video (&layout, &info);
  return layout;
}

/* Gives @frame the metas of the crop, if there is one. */
static GstCLGeometry
geometry_of (GstBuffer *frame, const Change *change)
{
  const GstCLLayout input = layout_of (WIDTH, HEIGHT);
  const GstCLLayout output =
      layout_of (change->output_width, change->output_height);
  const GstCLPermutation permutation =
      gst_cl_permutation_from_direction (change->direction);

  if (change->is_cropped) {
    GstVideoCropMeta *crop = gst_buffer_add_video_crop_meta (frame);

    crop->x = LEFT;
    crop->y = TOP;
    crop->width = WIDTH;
    crop->height = HEIGHT;
    gst_buffer_add_video_meta (frame, GST_VIDEO_FRAME_FLAG_NONE,
        GST_VIDEO_FORMAT_GRAY8, WIDTH + 2 * LEFT, HEIGHT + 2 * TOP);
  }

  GstCLGeometry geometry = gst_cl_geometry_of_frame (frame, &input);
  gst_cl_geometry_set_output (&geometry, &permutation, &output, NULL);
  return geometry;
}

static void
assert_box (GstCLRectangle box, GstCLRectangle expected)
{
  for (guint axis = 0; axis < 2; axis++) {
    assert_equals_float (box.start[axis], expected.start[axis]);
    assert_equals_float (box.length[axis], expected.length[axis]);
  }
}

#define BOX(x, y, width, height) \
  { \
    { x, y }, \
    { \
      width, height \
    } \
  }
#define WHOLE(direction, width, height) \
  { \
    FALSE, GST_VIDEO_ORIENTATION_##direction, width, height \
  }
#define CROPPED(direction, width, height) \
  { \
    TRUE, GST_VIDEO_ORIENTATION_##direction, width, height \
  }

typedef struct
{
  Change change;
  GstCLRectangle given;
  GstCLRectangle expected;
} Case;

static const Case moves[] = {
  { WHOLE (IDENTITY, 100, 60), BOX (10.5, 20, 30, 8), BOX (10.5, 20, 30, 8) },
  { WHOLE (IDENTITY, 200, 120), BOX (10, 20, 30, 8), BOX (20, 40, 60, 16) },
  { WHOLE (IDENTITY, 50, 180), BOX (10, 20, 30, 8), BOX (5, 60, 15, 24) },
  { WHOLE (HORIZ, 50, 180), BOX (10, 20, 30, 8), BOX (30, 60, 15, 24) },
  { WHOLE (90R, 30, 300), BOX (10, 20, 30, 8), BOX (16, 30, 4, 90) },
  { WHOLE (90L, 30, 300), BOX (10, 20, 30, 8), BOX (10, 180, 4, 90) },
  { CROPPED (IDENTITY, 50, 180), BOX (30, 30, 30, 8), BOX (5, 60, 15, 24) },
  { CROPPED (90R, 30, 300), BOX (30, 30, 30, 8), BOX (16, 30, 4, 90) },
  { CROPPED (180, 50, 180), BOX (10, 0, 30, 20), BOX (40, 150, 15, 60) },
  /* Both axes are rounded outward, but not for an error in the last digit. */
  { WHOLE (IDENTITY, 50, 60), BOX (11, 20.5, 30, 8), BOX (5, 20, 16, 9) },
  { WHOLE (IDENTITY, 7, 60), BOX (0, 0, 100, 60), BOX (0, 0, 7, 60) },
  /* Rounding makes neither an empty nor a malformed box valid. */
  { WHOLE (IDENTITY, 50, 30), BOX (11, 20, 0, -1), BOX (5, 10, 0, -1) },
};

GST_START_TEST (test_box_is_cropped_then_rotated_then_scaled)
{
  const Case *move = &moves[__i__];
  g_autoptr (GstBuffer) frame = gst_buffer_new ();
  const GstCLGeometry geometry = geometry_of (frame, &move->change);

  assert_box (gst_cl_geometry_move (&geometry, move->given), move->expected);
}
GST_END_TEST;

static const Case clips[] = {
  { WHOLE (IDENTITY, 100, 60), BOX (-10, 50, 30, 20), BOX (-10, 50, 30, 20) },
  { WHOLE (IDENTITY, 50, 180), BOX (-10, 50, 30, 20), BOX (0, 150, 10, 30) },
  { CROPPED (180, 50, 180), BOX (10, 0, 30, 20), BOX (40, 150, 10, 30) },
  { CROPPED (90R, 30, 300), BOX (0, 0, 140, 80), BOX (0, 0, 30, 300) },
  { CROPPED (IDENTITY, 50, 180), BOX (0, 30, 10, 8), BOX (0, 60, 0, 24) },
};

GST_START_TEST (test_clipped_box_stays_within_the_scaled_frame)
{
  const Case *clip = &clips[__i__];
  g_autoptr (GstBuffer) frame = gst_buffer_new ();
  const GstCLGeometry geometry = geometry_of (frame, &clip->change);

  assert_box (gst_cl_geometry_move_clipped (&geometry, clip->given),
      clip->expected);
}
GST_END_TEST;

/* 20,10,40,20 of what the crop meta leaves is shown in a frame of 100x100. */
static const struct
{
  gboolean is_cropped;
  GstVideoRectangle picture;
  GstCLRectangle given;
  GstCLRectangle expected;
} framed[] = {
  { FALSE, { 10, 30, 80, 40 }, BOX (25, 15, 10, 5), BOX (20, 40, 20, 10) },
  { TRUE, { 10, 30, 80, 40 }, BOX (45, 25, 10, 5), BOX (20, 40, 20, 10) },
  { FALSE, { 30, 40, 40, 20 }, BOX (25, 15, 10, 5), BOX (35, 45, 10, 5) },
  { FALSE, { 45, 47, 10, 5 }, BOX (25, 15, 10, 5), BOX (46, 48, 3, 2) },
  /* No box reaches into a border. */
  { FALSE, { 10, 30, 80, 40 }, BOX (0, 0, 100, 60), BOX (10, 30, 80, 40) },
  { TRUE, { 10, 30, 80, 40 }, BOX (70, 0, 50, 25), BOX (70, 30, 20, 10) },
};

GST_START_TEST (test_box_follows_a_further_crop_and_borders)
{
  const Change change = { framed[__i__].is_cropped,
    GST_VIDEO_ORIENTATION_IDENTITY, WIDTH, HEIGHT };
  const GstCLLayout output = layout_of (100, 100);
  g_autoptr (GstBuffer) frame = gst_buffer_new ();
  GstCLGeometry geometry = geometry_of (frame, &change);

  gst_cl_geometry_crop (&geometry, &(GstVideoRectangle){ 20, 10, 40, 20 });
  gst_cl_geometry_set_output (&geometry, &geometry.permutation, &output,
      &framed[__i__].picture);
  assert_box (gst_cl_geometry_move_clipped (&geometry, framed[__i__].given),
      framed[__i__].expected);

#if GST_CHECK_VERSION(1, 28, 0)
  GstCLGeometryMatrix matrix;
  gint x = (gint) geometry.corner[0] + 8;
  gint y = (gint) geometry.corner[1] + 4;

  gst_cl_geometry_matrix_init (&matrix, &geometry);
  fail_unless (
      gst_video_meta_transform_matrix_point (&matrix.transform, &x, &y));
  assert_equals_int (x, framed[__i__].picture.x + framed[__i__].picture.w / 5);
  assert_equals_int (y, framed[__i__].picture.y + framed[__i__].picture.h / 5);
  fail_unless (matrix.output.width == 100 && matrix.output.height == 100);
#endif
}
GST_END_TEST;

/* The given box is 40x10 at 30,25. Rotated by half a radian, it spans x from
 * 30.05 to 69.95, and y from 16.02 to 43.98. */
static const struct
{
  Change change;
  GstCLRectangle expected;
  gfloat radians;
} rotated[] G_GNUC_UNUSED = {
  { WHOLE (IDENTITY, 200, 120), BOX (60, 50, 80, 20), 0.5F },
  { WHOLE (HORIZ, 200, 120), BOX (60, 50, 80, 20), -0.5F },
  { WHOLE (IDENTITY, 50, 60), BOX (15, 16, 20, 28), 0 },
  { WHOLE (90R, 30, 300), BOX (8, 90, 14, 120), 0 },
  { CROPPED (HORIZ, 50, 120), BOX (25, 12, 20, 56), 0 },
};

GST_START_TEST (test_unequal_scales_turn_a_rotated_box_into_its_bounds)
{
  skip_unless (HAVE_ROTATED_BOXES,
      "it needs the analytics library of GStreamer 1.26");

#if HAVE_ROTATED_BOXES
  g_autoptr (GstBuffer) input = gst_buffer_new ();
  g_autoptr (GstBuffer) output = gst_buffer_new ();
  const GstCLGeometry geometry = geometry_of (input, &rotated[__i__].change);
  GstAnalyticsRelationMeta *meta =
      gst_buffer_add_analytics_relation_meta (input);
  GstAnalyticsMtd object;
  gint x, y, width, height;
  gfloat radians, confidence;

  fail_unless (gst_analytics_relation_meta_add_oriented_od_mtd (meta,
      g_quark_from_string ("face"), 30, 25, 40, 10, 0.5F, 1, &object));
  fail_unless (gst_cl_move_meta (&geometry, (GstMeta *) meta, input, output));

  meta = gst_buffer_get_analytics_relation_meta (output);
  fail_unless (
      gst_analytics_relation_meta_get_od_mtd (meta, object.id, &object));
  gst_analytics_od_mtd_get_oriented_location (&object, &x, &y, &width, &height,
      &radians, &confidence);
  assert_box ((GstCLRectangle) BOX (x, y, width, height),
      rotated[__i__].expected);
  assert_equals_float (radians, rotated[__i__].radians);
#endif
}
GST_END_TEST;

static Suite *
geometry_suite (void)
{
  Suite *suite;
  TCase *tcase = new_suite ("geometry", &suite);

  add_table_test (tcase, test_box_is_cropped_then_rotated_then_scaled, moves);
  add_table_test (tcase, test_clipped_box_stays_within_the_scaled_frame, clips);
  add_table_test (tcase, test_box_follows_a_further_crop_and_borders, framed);
  add_table_test (tcase, test_unequal_scales_turn_a_rotated_box_into_its_bounds,
      rotated);
  return suite;
}

GST_CHECK_MAIN (geometry)
