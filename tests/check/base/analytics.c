/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What only GstAnalyticsRelationMeta has: relations, rotated boxes and masks.
 */

#include <math.h>

#include "detected.h"

#define WIDTH 160
#define HEIGHT 121
#define HIDE "climagefilter filter=pixelate roi-type=face roi-hold=0"

static const Area face = { 40, 30, 64, 48 };

/* The mask has 4x3 cells of 16 pixels, and these are its marked ones. */
static const guint8 mask_ids[3][4] = { { 0, 7, 7, 0 }, { 7, 7, 0, 0 },
  { 0, 7, 0, 7 } };

static GstAnalyticsMtd
add_face (GstBuffer *frame, gfloat radians)
{
  GstAnalyticsMtd object;

  fail_unless (gst_analytics_relation_meta_add_oriented_od_mtd (
      gst_buffer_add_analytics_relation_meta (frame),
      g_quark_from_string ("face"), face.x, face.y, face.width, face.height,
      radians, 0.5F, &object));
  return object;
}

static GstBuffer *
new_mask (GstVideoFormat format)
{
  const gsize id_size = format == GST_VIDEO_FORMAT_GRAY8 ? 1 : 2;
  const gsize size = sizeof mask_ids * id_size;
  guint8 *ids = g_malloc0 (size);

  for (gsize i = 0; i < sizeof mask_ids; i++)
    ids[i * id_size + (format == GST_VIDEO_FORMAT_GRAY16_BE)] =
        mask_ids[i / 4][i % 4];

  GstBuffer *mask = gst_buffer_new_wrapped (ids, size);
  gst_buffer_add_video_meta (mask, GST_VIDEO_FRAME_FLAG_NONE, format, 4, 3);
  return mask;
}

/* Takes @mask. */
static void
add_mask (const GstAnalyticsMtd *object, GstBuffer *mask, guint id)
{
  GstAnalyticsMtd segmentation;

  fail_unless (gst_analytics_relation_meta_add_segmentation_mtd (object->meta,
      mask, GST_SEGMENTATION_TYPE_INSTANCE, 1, &id, face.x, face.y, face.width,
      face.height, &segmentation));
  gst_analytics_relation_meta_set_relation (object->meta,
      GST_ANALYTICS_REL_TYPE_RELATE_TO, object->id, segmentation.id);
}

static void
expect_hidden (Rig *rig, const GstVideoInfo *info, GstBuffer *frame, Area box)
{
  g_autoptr (GstBuffer) input = frame;
  g_autoptr (GstBuffer) output = rig_process (rig, gst_buffer_ref (input));

  assert_filtered (input, info, output,
      &(Filter){ .name = "pixelate", .regions = &box, .n_regions = 1 });
}

GST_START_TEST (test_a_rotated_box_counts_as_its_bounding_box)
{
  g_autoptr (Rig) rig = rig_new (HIDE);
  const GstVideoInfo info = set_video_caps (rig, "GRAY8", WIDTH, HEIGHT);
  GstBuffer *frame = random_buffer (info.size);

  /* It is 79.4 wide and 73.6 high, about 72,54. */
  add_face (frame, (gfloat) G_PI / -6);
  expect_hidden (rig, &info, frame, (Area){ 32, 17, 80, 74 });

  frame = random_buffer (info.size);
  add_face (frame, NAN);
  expect_hidden (rig, &info, frame, (Area){ 0, 0, WIDTH, HEIGHT });
  expect_message (rig->bus, GST_MESSAGE_WARNING, "no valid angle");
}
GST_END_TEST;

static gboolean
is_marked (guint x, guint y)
{
  return x - face.x < (guint) face.width && y - face.y < (guint) face.height &&
      mask_ids[(y - face.y) / 16][(x - face.x) / 16] != 0;
}

/* The filter makes every pixel white. */
GST_START_TEST (test_a_segment_follows_the_picture_in_every_direction)
{
  static const GstVideoFormat formats[] = { GST_VIDEO_FORMAT_GRAY8,
    GST_VIDEO_FORMAT_GRAY16_LE, GST_VIDEO_FORMAT_GRAY16_BE };
  g_autoptr (Rig) rig =
      rig_new ("cltranspose video-direction=%d ! climagefilter filter=convolve "
               "mask=0 offset=1 roi-type=face region-shape=segment",
          __i__);
  GstBuffer *input =
      sparse_buffer (set_video_caps (rig, "GRAY8", WIDTH, HEIGHT).size);
  const GstAnalyticsMtd object = add_face (input, 0);
  GstVideoFrame frame;

  add_mask (&object, new_mask (formats[__i__ % 3]), 7);
  g_autoptr (GstBuffer) output = rig_process (rig, input);
  const GstVideoInfo info = output_info (rig);
  fail_unless (gst_video_frame_map (&frame, &info, output, GST_MAP_READ));
  for (gint i = 0; i < WIDTH * HEIGHT; i++) {
    guint x = i % info.width;
    guint y = i / info.width;
    const guint8 got =
        ((const guint8 *) frame.data[0])[y * frame.info.stride[0] + x];

    source_of (__i__, WIDTH, HEIGHT, &x, &y);
    fail_unless (got == (is_marked (x, y) ? 255 : 0), "%u,%u is %u", x, y, got);
  }
  gst_video_frame_unmap (&frame);
}
GST_END_TEST;

static const gchar *const mask_faults[] = { "missing", "empty", "two", "id 0",
  "short", "stride", "stale stride" };

static GstBuffer *
pooled_mask (void)
{
  g_autoptr (GstBufferPool) pool = gst_video_buffer_pool_new ();
  g_autoptr (GstCaps) caps =
      gst_caps_from_string ("video/x-raw,format=GRAY8,width=16,height=16");
  GstStructure *config = gst_buffer_pool_get_config (pool);
  GstBuffer *mask = NULL;

  gst_buffer_pool_config_set_params (config, caps, 256, 0, 0);
  gst_buffer_pool_config_add_option (config, GST_BUFFER_POOL_OPTION_VIDEO_META);
  gst_buffer_pool_set_config (pool, config);
  gst_buffer_pool_set_active (pool, TRUE);
  gst_buffer_pool_acquire_buffer (pool, &mask, NULL);
  gst_buffer_pool_set_active (pool, FALSE);

  gst_buffer_memset (mask, 0, 0, 256);
  gst_buffer_fill (mask, 0, mask_ids, sizeof mask_ids);
  gst_buffer_get_video_meta (mask)->width = 4;
  gst_buffer_get_video_meta (mask)->height = 3;
  return mask;
}

GST_START_TEST (test_a_doubtful_mask_gives_the_rectangle)
{
  const gchar *fault = mask_faults[__i__];
  g_autoptr (Rig) rig = rig_new (HIDE " region-shape=segment");
  g_autoptr (Rig) flips =
      rig_new ("cltranspose method=rotate-180 ! cltranspose method=rotate-180");
  const GstVideoInfo info = set_video_caps (rig, "GRAY8", WIDTH, HEIGHT);
  GstBuffer *frame = random_buffer (info.size);
  const GstAnalyticsMtd object = add_face (frame, 0);
  g_autoptr (GstBuffer) mask = g_str_equal (fault, "stale stride")
      ? pooled_mask ()
      : new_mask (GST_VIDEO_FORMAT_GRAY8);

  if (g_str_equal (fault, "empty"))
    gst_buffer_memset (mask, 0, 0, sizeof mask_ids);
  else if (g_str_equal (fault, "short"))
    gst_buffer_get_video_meta (mask)->height = G_MAXINT;
  else if (g_str_equal (fault, "stride"))
    gst_buffer_get_video_meta (mask)->stride[0] = -4;
  else if (g_str_equal (fault, "two"))
    add_mask (&object, gst_buffer_ref (mask), 7);
  if (!g_str_equal (fault, "missing"))
    add_mask (&object, gst_buffer_ref (mask),
        g_str_equal (fault, "id 0") ? 0 : 7);

  set_video_caps (flips, "GRAY8", WIDTH, HEIGHT);
  expect_hidden (rig, &info, gst_buffer_ref (frame), face);
  expect_hidden (rig, &info, rig_process (flips, frame), face);
}
GST_END_TEST;

/* A corner of the rotated box. @across and @down are -0.5 or 0.5. */
static void
find_corner (const GstAnalyticsMtd *object, gdouble across, gdouble down,
    gdouble corner[2])
{
  gint x, y, width, height;
  gfloat radians, confidence;

  gst_analytics_od_mtd_get_oriented_location (object, &x, &y, &width, &height,
      &radians, &confidence);
  assert_equals_float (confidence, 0.5);
  corner[0] = x + width / 2.0 + across * width * cosf (radians) -
      down * height * sinf (radians);
  corner[1] = y + height / 2.0 + across * width * sinf (radians) +
      down * height * cosf (radians);
}

static void
assert_same_corners (const GstAnalyticsMtd *given, const GstAnalyticsMtd *moved,
    GstVideoOrientationMethod direction)
{
  gdouble expected[2];
  guint n_equal = 0;

  find_corner (given, 0.5, 0.5, expected);
  for (guint i = 0; i < 4; i++) {
    gdouble corner[2];

    find_corner (moved, i % 2 ? 0.5 : -0.5, i < 2 ? 0.5 : -0.5, corner);
    guint x = (guint) corner[0];
    guint y = (guint) corner[1];
    source_of (direction, WIDTH, HEIGHT, &x, &y);
    n_equal += x == (guint) expected[0] && y == (guint) expected[1];
  }
  assert_equals_int (n_equal, 1);
}

GST_START_TEST (test_moving_keeps_ids_classes_tracks_and_relations)
{
  g_autoptr (Rig) rig =
      rig_new ("cltranspose video-direction=%d ! climagefilter", __i__);
  g_autoptr (GstBuffer) input =
      random_buffer (set_video_caps (rig, "GRAY8", WIDTH, HEIGHT).size);
  const GstAnalyticsMtd object = add_face (input, 0.3F);
  GstAnalyticsMtd mood;
  GstAnalyticsMtd track;
  guint64 track_id = 0;

  gst_analytics_relation_meta_add_one_cls_mtd (object.meta, 0.25F,
      g_quark_from_string ("smile"), &mood);
  gst_analytics_relation_meta_add_tracking_mtd (object.meta, 42, 0, &track);
  gst_analytics_relation_meta_set_relation (object.meta,
      GST_ANALYTICS_REL_TYPE_CONTAIN, object.id, mood.id);
  gst_analytics_relation_meta_set_relation (object.meta,
      GST_ANALYTICS_REL_TYPE_RELATE_TO, track.id, object.id);

  g_autoptr (GstBuffer) output = rig_process (rig, gst_buffer_ref (input));
  GstAnalyticsRelationMeta *meta =
      gst_buffer_get_analytics_relation_meta (output);
  mood.meta = track.meta = meta;
  assert_equals_int (gst_analytics_relation_get_length (meta), 3);
  assert_same_corners (&object, &(GstAnalyticsMtd){ object.id, meta }, __i__);
  assert_equals_float (gst_analytics_cls_mtd_get_level (&mood, 0), 0.25);
  assert_equals_string (g_quark_to_string (
                            gst_analytics_cls_mtd_get_quark (&mood, 0)),
      "smile");
  gst_analytics_tracking_mtd_get_info (&track, &track_id, NULL, NULL, NULL);
  assert_equals_uint64 (track_id, 42);
  for (guint i = 0; i < 9; i++)
    assert_equals_int (gst_analytics_relation_meta_get_relation (meta, i / 3,
                           i % 3),
        gst_analytics_relation_meta_get_relation (object.meta, i / 3, i % 3));
}
GST_END_TEST;

#if GST_CHECK_VERSION(1, 28, 0)
/* A landmark, as a kind of entry and as a meta that the plugin does not know.
 */
static gboolean
move_point (gint point[2], GQuark type, gpointer data)
{
  return GST_META_TRANSFORM_IS_COPY (type) ||
      (GST_VIDEO_META_TRANSFORM_IS_MATRIX (type) &&
          gst_video_meta_transform_matrix_point (data, &point[0], &point[1]) &&
          point[1] >= 0);
}

static gboolean
transform_entry (GstBuffer *to, GstAnalyticsMtd *mtd, GstBuffer *from,
    GQuark type, gpointer data)
{
  return move_point (gst_analytics_relation_meta_get_mtd_data (mtd->meta,
                         mtd->id),
      type, data);
}

static gboolean
transform_meta (GstBuffer *to, GstCustomMeta *meta, GstBuffer *from,
    GQuark type, gpointer data, gpointer unused)
{
  gint point[2] = { 60, 25 };

  if (!move_point (point, type, data))
    return FALSE;
  gst_structure_set (gst_buffer_add_custom_meta (to, "Landmark")->structure,
      "x", G_TYPE_INT, point[0], "y", G_TYPE_INT, point[1], NULL);
  return TRUE;
}

GST_START_TEST (test_other_metas_get_the_matrix_transform)
{
  static const GstAnalyticsMtdImpl landmark = { .name = "landmark",
    .mtd_meta_transform = transform_entry };
  static const gchar *tags[] = { "video", "size", "orientation", NULL };
  static const gint points[][2] = { { 1, 1 }, { 60, 25 } };
  g_autoptr (Rig) rig = rig_new ("cltranspose method=clockwise");
  GstVideoInfo uncropped;
  GstAnalyticsMtd mtd;

  set_video_caps (rig, "GRAY8", WIDTH, HEIGHT);
  gst_video_info_set_format (&uncropped, GST_VIDEO_FORMAT_GRAY8, 200, 150);
  GstBuffer *input = random_buffer (uncropped.size);
  GstAnalyticsRelationMeta *meta =
      gst_buffer_add_analytics_relation_meta (input);
  add_crop (input, &uncropped, (Area){ 20, 10, WIDTH, HEIGHT });
  for (guint i = 0; i < G_N_ELEMENTS (points); i++)
    memcpy (gst_analytics_relation_meta_add_mtd (meta, &landmark,
                sizeof *points, &mtd),
        points[i], sizeof *points);
  gst_meta_register_custom ("Landmark", tags, transform_meta, NULL, NULL);
  gst_buffer_add_custom_meta (input, "Landmark");

  /* The first point is cropped away. */
  g_autoptr (GstBuffer) output = rig_process (rig, input);
  meta = gst_buffer_get_analytics_relation_meta (output);
  assert_equals_int (gst_analytics_relation_get_length (meta), 1);

  const gint *point = gst_analytics_relation_meta_get_mtd_data (meta, 0);
  gint x = 0, y = 0;
  gst_structure_get (gst_buffer_get_custom_meta (output, "Landmark")->structure,
      "x", G_TYPE_INT, &x, "y", G_TYPE_INT, &y, NULL);
  fail_unless (point[0] == HEIGHT - 15 && point[1] == 40, "%d,%d", point[0],
      point[1]);
  fail_unless (x == point[0] && y == point[1]);
}
GST_END_TEST;
#else
GST_START_TEST (test_other_metas_get_the_matrix_transform)
{
  skip_unless (FALSE, "the matrix transform needs GStreamer 1.28");
}
GST_END_TEST;
#endif

static Suite *
analytics_suite (void)
{
  Suite *suite;
  TCase *tcase = new_kernel_suite ("analytics", &suite);

  tcase_add_test (tcase, test_a_rotated_box_counts_as_its_bounding_box);
  tcase_add_loop_test (tcase,
      test_a_segment_follows_the_picture_in_every_direction, 0, N_DIRECTIONS);
  add_table_test (tcase, test_a_doubtful_mask_gives_the_rectangle, mask_faults);
  tcase_add_loop_test (tcase,
      test_moving_keeps_ids_classes_tracks_and_relations, 0, N_DIRECTIONS);
  tcase_add_test (tcase, test_other_metas_get_the_matrix_transform);
  return suite;
}

GST_CHECK_MAIN (analytics)
