/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstcldetections.h"

#include "gst/cl/gstclerror.h"
#include "gstclanalytics.h"

/* Marks a frame that has lost detections. The meta has no tags, so that every
 * element passes it on. */
#define LOST_META_NAME "GstCLLostDetectionsMeta"

static void
clear_detection (gpointer detection)
{
  g_clear_pointer (&((GstCLDetection *) detection)->area.segment,
      g_array_unref);
}

GArray *
gst_cl_detections_new (void)
{
  GArray *detections = g_array_new (FALSE, TRUE, sizeof (GstCLDetection));

  g_array_set_clear_func (detections, clear_detection);
  return detections;
}

static gboolean
is_region (const GstMeta *meta)
{
  return meta->info->api == GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE;
}

/* Compares names, since a build without the analytics library can still receive
 * this meta. */
static gboolean
is_analytics (const GstMeta *meta)
{
  return g_str_equal (g_type_name (meta->info->api),
      "GstAnalyticsRelationMetaAPI");
}

static gpointer
register_lost_meta (gpointer unused)
{
  static const gchar *tags[] = { NULL };

  return (gpointer) gst_meta_register_custom (LOST_META_NAME, tags, NULL, NULL,
      NULL);
}

static const GstMetaInfo *
get_lost_meta_info (void)
{
  static GOnce once = G_ONCE_INIT;

  return g_once (&once, register_lost_meta, NULL);
}

/* Detectors store negative coordinates in the unsigned fields, wrapped. */
static GstCLDetection
read_region (const GstVideoRegionOfInterestMeta *region)
{
  return (GstCLDetection){
    .type = region->roi_type,
    .is_malformed = region->w > G_MAXINT || region->h > G_MAXINT,
    .area.box = { { (gint32) region->x, (gint32) region->y },
        { region->w, region->h } },
    .id = region->id,
  };
}

static gboolean
read_all (GArray *detections, GstBuffer *frame, gboolean with_segments)
{
  gboolean has_read_all = TRUE;
  gpointer state = NULL;
  GstMeta *meta;

  while ((meta = gst_buffer_iterate_meta (frame, &state)) != NULL) {
    if (is_region (meta)) {
      const GstCLDetection detection = read_region ((gconstpointer) meta);

      g_array_append_val (detections, detection);
    } else if (is_analytics (meta)) {
      has_read_all &= gst_cl_analytics_read (meta, detections, with_segments);
    } else if (meta->info == get_lost_meta_info ()) {
      has_read_all = FALSE;
    }
  }
  return has_read_all;
}

gboolean
gst_cl_detections_read (GArray *detections, GstBuffer *frame,
    const GstCLRegionSpec *roi_type, gboolean with_segments, GError **error)
{
  if (roi_type->types == NULL)
    return TRUE;

  const gboolean has_read_all = read_all (detections, frame, with_segments);
  gboolean are_valid = TRUE;

  for (guint i = detections->len; i-- > 0;) {
    const GstCLDetection *detection =
        &g_array_index (detections, GstCLDetection, i);

    if (gst_cl_region_spec_has_type (roi_type, detection->type))
      are_valid &= !detection->is_malformed;
    else
      g_array_remove_index (detections, i);
  }

  if (!has_read_all)
    g_set_error_literal (error, GST_CL_ERROR, GST_CL_ERROR_DATA,
        "A frame has detections that this build cannot read. Rebuild the "
        "plugin with gstreamer-analytics-1.0 installed.");
  else if (!are_valid)
    g_set_error_literal (error, GST_CL_ERROR, GST_CL_ERROR_DATA,
        "A detection has a negative size or no valid angle. Fix the element "
        "that attached it.");
  return has_read_all && are_valid;
}

gboolean
gst_cl_detections_check_count (const GArray *detections, guint n_listed,
    const GstCLRegionSpec *roi_type, GError **error)
{
  if (n_listed + detections->len <= GST_CL_MAX_REGIONS)
    return TRUE;

  g_set_error (error, GST_CL_ERROR, GST_CL_ERROR_DATA,
      "With its metas of roi-type=%s, a frame has more regions than the "
      "limit of %d. Have the detector report fewer, or name a narrower type.",
      roi_type->text, GST_CL_MAX_REGIONS);
  return FALSE;
}

/* A malformed region is not clipped, which would make it look valid. */
static void
move_region (const GstCLGeometry *geometry,
    const GstVideoRegionOfInterestMeta *given, GstBuffer *output)
{
  const GstCLDetection detection = read_region (given);
  const GstCLRectangle box = detection.is_malformed
      ? detection.area.box
      : gst_cl_geometry_move_clipped (geometry, detection.area.box);
  GstVideoRegionOfInterestMeta *region =
      gst_buffer_add_video_region_of_interest_meta_id (output, given->roi_type,
          (gint32) box.start[0], (gint32) box.start[1], (guint) box.length[0],
          (guint) box.length[1]);

  region->id = given->id;
  region->parent_id = given->parent_id;
  for (const GList *link = given->params; link != NULL; link = link->next)
    gst_video_region_of_interest_meta_add_param (region,
        gst_structure_copy (link->data));
}

gboolean
gst_cl_detections_move (const GstCLGeometry *geometry, GstMeta *meta,
    GstBuffer *input, GstBuffer *output)
{
  if (is_region (meta)) {
    move_region (geometry, (gconstpointer) meta, output);
    return TRUE;
  }
  if (!is_analytics (meta))
    return FALSE;

  /* Even the identity is done here, because GStreamer 1.28.1 loses the
   * relations when it copies the meta. */
  if (gst_cl_analytics_move (geometry, meta, input, output))
    return TRUE;
  if (gst_cl_geometry_is_identity (geometry))
    return FALSE;
  gst_buffer_add_custom_meta (output,
      g_type_name (get_lost_meta_info ()->type));
  return TRUE;
}
