/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "detected.h"

void
add_detection (GstBuffer *frame, MetaKind kind, const gchar *type, Area box)
{
  if (kind == IN_REGION_META) {
    gst_buffer_add_video_region_of_interest_meta (frame, type, box.x, box.y,
        box.width, box.height);
    return;
  }
#if HAVE_ANALYTICS
  GstAnalyticsRelationMeta *meta =
      gst_buffer_get_analytics_relation_meta (frame);
  GstAnalyticsODMtd object;

  fail_unless (gst_analytics_relation_meta_add_od_mtd (meta != NULL
          ? meta
          : gst_buffer_add_analytics_relation_meta (frame),
      g_quark_from_string (type), box.x, box.y, box.width, box.height, 0.75F,
      &object));
#endif
}

void
assert_detection (GstBuffer *frame, MetaKind kind, Area box)
{
  Area got = { 0 };

  if (kind == IN_REGION_META) {
    const GstVideoRegionOfInterestMeta *region =
        gst_buffer_get_video_region_of_interest_meta (frame);

    assert_equals_int (gst_buffer_get_n_meta (frame,
                           GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE),
        1);
    got = (Area){ (gint) region->x, (gint) region->y, (gint) region->w,
      (gint) region->h };
  } else {
#if HAVE_ANALYTICS
    GstAnalyticsRelationMeta *meta =
        gst_buffer_get_analytics_relation_meta (frame);
    GstAnalyticsODMtd object = { 0, meta };
    gfloat confidence = 0;

    fail_unless (meta != NULL);
    assert_equals_int (gst_analytics_relation_get_length (meta), 1);
    gst_analytics_od_mtd_get_location (&object, &got.x, &got.y, &got.width,
        &got.height, &confidence);
    assert_equals_float (confidence, 0.75);
#endif
  }
  fail_unless (memcmp (&got, &box, sizeof box) == 0,
      "The box is %d,%d,%d,%d, not %d,%d,%d,%d", got.x, got.y, got.width,
      got.height, box.x, box.y, box.width, box.height);
}

void
add_crop (GstBuffer *frame, const GstVideoInfo *info, Area crop)
{
  GstVideoCropMeta *meta = gst_buffer_add_video_crop_meta (frame);

  *meta =
      (GstVideoCropMeta){ meta->meta, crop.x, crop.y, crop.width, crop.height };
  gst_buffer_add_video_meta (frame, GST_VIDEO_FRAME_FLAG_NONE,
      GST_VIDEO_INFO_FORMAT (info), info->width, info->height);
}
