#include "gstcldetections.h"

#include "gst/cl/gstclmapping.h"
#include "gstclallocation.h"

static void
clear_detection (gpointer detection)
{
  g_clear_pointer (&((GstCLDetection *) detection)->segment, g_array_unref);
}

GArray *
gst_cl_detections_new (void)
{
  GArray *detections = g_array_new (FALSE, TRUE, sizeof (GstCLDetection));

  g_array_set_clear_func (detections, clear_detection);
  return detections;
}

/* Detectors store a corner left of or above the frame as it wraps. */
static GstCLDetection
read_region (const GstVideoRegionOfInterestMeta *region, const guint crop[2])
{
  return (GstCLDetection){
    .type = region->roi_type,
    .is_malformed = region->w > G_MAXINT || region->h > G_MAXINT,
    .box = { { (gdouble) (gint32) region->x - crop[0],
                 (gdouble) (gint32) region->y - crop[1] },
        { region->w, region->h } },
  };
}

gboolean
gst_cl_detections_read (GArray *detections, GstBuffer *frame,
    const GstCaps *caps, gboolean with_segments, guint crop[2])
{
  gboolean has_read_all = TRUE;
  gpointer state = NULL;
  GstCLLayout layout;
  GstMeta *meta;

  crop[0] = crop[1] = 0;
  if (gst_buffer_get_video_crop_meta (frame) != NULL &&
      gst_cl_layout_from_caps (&layout, caps, NULL))
    gst_cl_buffer_get_crop_corner (frame, &layout, crop);

  g_array_set_size (detections, 0);
  while ((meta = gst_buffer_iterate_meta (frame, &state)) != NULL) {
    if (meta->info->api == GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE) {
      const GstCLDetection detection = read_region ((gconstpointer) meta, crop);

      g_array_append_val (detections, detection);
    } else if (g_str_equal (g_type_name (meta->info->api),
                   "GstAnalyticsRelationMetaAPI")) {
      has_read_all = FALSE;
    }
  }
  return has_read_all;
}
