#include "gstclturnmeta.h"

#include <gst/video/navigation.h>

#include "gstclturncaps.h"

typedef struct
{
  guint start[2];
  guint length[2];
} Rectangle;

/* It is clipped to the frame, since no coordinate can be negative. */
static Rectangle
turn_rectangle (const GstCLTurn *turn, Rectangle given)
{
  Rectangle turned;

  for (guint axis = 0; axis < 2; axis++) {
    const guint source = turn->permutation.source[axis];
    const guint size = turn->size[source];
    const guint start = MIN (given.start[source], size);

    turned.length[axis] = MIN (given.length[source], size - start);
    turned.start[axis] = turn->permutation.reversed[axis]
        ? size - start - turned.length[axis]
        : start;
  }
  return turned;
}

static void
turn_region (const GstCLTurn *turn, const GstVideoRegionOfInterestMeta *given,
    GstBuffer *output)
{
  const Rectangle turned = turn_rectangle (turn,
      (Rectangle){ { given->x, given->y }, { given->w, given->h } });
  GstVideoRegionOfInterestMeta *region =
      gst_buffer_add_video_region_of_interest_meta_id (output, given->roi_type,
          turned.start[0], turned.start[1], turned.length[0], turned.length[1]);

  region->id = given->id;
  region->parent_id = given->parent_id;
  for (const GList *link = given->params; link != NULL; link = link->next)
    gst_video_region_of_interest_meta_add_param (region,
        gst_structure_copy (link->data));
}

static void
turn_crop (const GstCLTurn *turn, const GstVideoCropMeta *given,
    GstBuffer *output)
{
  const Rectangle turned = turn_rectangle (turn,
      (Rectangle){ { given->x, given->y }, { given->width, given->height } });
  GstVideoCropMeta *crop = gst_buffer_add_video_crop_meta (output);

  crop->x = turned.start[0];
  crop->y = turned.start[1];
  crop->width = turned.length[0];
  crop->height = turned.length[1];
}

gboolean
gst_cl_turn_meta (const GstCLTurn *turn, const GstMeta *meta, GstBuffer *output)
{
  const GType api = meta->info->api;

  if (turn->size[0] == 0)
    return FALSE;
  if (api == GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE)
    turn_region (turn, (const GstVideoRegionOfInterestMeta *) meta, output);
  else if (api == GST_VIDEO_CROP_META_API_TYPE)
    turn_crop (turn, (const GstVideoCropMeta *) meta, output);
  else
    return FALSE;
  return TRUE;
}

gboolean
gst_cl_turn_is_interlaced (const GstCLTurn *turn, GstBuffer *input)
{
  if (turn->interlace_mode == GST_VIDEO_INTERLACE_MODE_MIXED)
    return input != NULL &&
        GST_BUFFER_FLAG_IS_SET (input, GST_VIDEO_BUFFER_FLAG_INTERLACED);
  return turn->interlace_mode != GST_VIDEO_INTERLACE_MODE_PROGRESSIVE;
}

void
gst_cl_turn_field_flags (const GstCLTurn *turn, GstBuffer *output)
{
  /* A progressive frame of a mixed stream may still repeat a field. */
  const gboolean has_fields = gst_cl_turn_is_interlaced (turn, output) ||
      (turn->interlace_mode == GST_VIDEO_INTERLACE_MODE_MIXED &&
          GST_BUFFER_FLAG_IS_SET (output, GST_VIDEO_BUFFER_FLAG_RFF));
  const gboolean caps_decide =
      turn->interlace_mode == GST_VIDEO_INTERLACE_MODE_INTERLEAVED &&
      turn->field_order != GST_VIDEO_FIELD_ORDER_UNKNOWN;
  const gboolean top_first = caps_decide
      ? turn->field_order == GST_VIDEO_FIELD_ORDER_TOP_FIELD_FIRST
      : GST_BUFFER_FLAG_IS_SET (output, GST_VIDEO_BUFFER_FLAG_TFF);

  if (!has_fields ||
      !gst_cl_turn_swaps_fields (&turn->permutation, turn->size[1]))
    return;
  if (top_first)
    GST_BUFFER_FLAG_UNSET (output, GST_VIDEO_BUFFER_FLAG_TFF);
  else
    GST_BUFFER_FLAG_SET (output, GST_VIDEO_BUFFER_FLAG_TFF);
}

GstEvent *
gst_cl_turn_navigation (const GstCLTurn *turn, GstEvent *event)
{
  gdouble turned[2];
  gdouble given[2] = { 0 };

  if (turn->size[0] == 0 ||
      !gst_navigation_event_get_coordinates (event, &turned[0], &turned[1]))
    return event;

  for (guint axis = 0; axis < 2; axis++) {
    const guint source = turn->permutation.source[axis];

    given[source] = turn->permutation.reversed[axis]
        ? turn->size[source] - turned[axis]
        : turned[axis];
  }
  event = gst_event_make_writable (event);
  gst_navigation_event_set_coordinates (event, given[0], given[1]);
  return event;
}
