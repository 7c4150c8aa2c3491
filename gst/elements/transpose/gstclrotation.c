/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclrotation.h"

#include <gst/video/navigation.h>

#include "gst/cl/gstclerror.h"
#include "gstcltransposecaps.h"

static gboolean
is_interlaced (const GstCLRotation *rotation, GstBuffer *input)
{
  if (rotation->info.interlace_mode == GST_VIDEO_INTERLACE_MODE_MIXED)
    return input != NULL &&
        GST_BUFFER_FLAG_IS_SET (input, GST_VIDEO_BUFFER_FLAG_INTERLACED);
  return rotation->info.interlace_mode != GST_VIDEO_INTERLACE_MODE_PROGRESSIVE;
}

gboolean
gst_cl_rotation_check_fields (const GstCLRotation *rotation, GstBuffer *input,
    GError **error)
{
  const GstCLPermutation *permutation = &rotation->permutation;
  const guint height = rotation->info.height;

  if (!is_interlaced (rotation, input))
    return TRUE;
  if (gst_cl_permutation_swaps_axes (permutation))
    g_set_error_literal (error, GST_CL_ERROR, GST_CL_ERROR_DATA,
        "A rotation by 90 degrees would turn the fields of interlaced video "
        "into columns. Put a deinterlace element first.");
  else if (rotation->info.finfo->h_sub[1] != 0 &&
      gst_cl_permutation_swaps_fields (permutation, height) !=
          gst_cl_permutation_swaps_fields (permutation, (height + 1) / 2))
    g_set_error (error, GST_CL_ERROR, GST_CL_ERROR_DATA,
        "Upside down, interlaced 4:2:0 video of height %u would have its "
        "chroma in the wrong field. Put a deinterlace element first.",
        height);
  else
    return TRUE;
  return FALSE;
}

void
gst_cl_rotation_update_field_flags (const GstCLRotation *rotation,
    GstBuffer *output)
{
  /* A progressive frame of a mixed stream may still repeat a field. */
  const gboolean has_fields = is_interlaced (rotation, output) ||
      (rotation->info.interlace_mode == GST_VIDEO_INTERLACE_MODE_MIXED &&
          GST_BUFFER_FLAG_IS_SET (output, GST_VIDEO_BUFFER_FLAG_RFF));
  const gboolean caps_decide =
      rotation->info.interlace_mode == GST_VIDEO_INTERLACE_MODE_INTERLEAVED &&
      GST_VIDEO_INFO_FIELD_ORDER (&rotation->info) !=
          GST_VIDEO_FIELD_ORDER_UNKNOWN;
  const gboolean top_first = caps_decide
      ? GST_VIDEO_INFO_FIELD_ORDER (&rotation->info) ==
          GST_VIDEO_FIELD_ORDER_TOP_FIELD_FIRST
      : GST_BUFFER_FLAG_IS_SET (output, GST_VIDEO_BUFFER_FLAG_TFF);

  if (!has_fields ||
      !gst_cl_permutation_swaps_fields (&rotation->permutation,
          rotation->info.height))
    return;
  if (top_first)
    GST_BUFFER_FLAG_UNSET (output, GST_VIDEO_BUFFER_FLAG_TFF);
  else
    GST_BUFFER_FLAG_SET (output, GST_VIDEO_BUFFER_FLAG_TFF);
}

GstEvent *
gst_cl_rotation_map_navigation (const GstCLRotation *rotation, GstEvent *event)
{
  const gint size[2] = { rotation->info.width, rotation->info.height };
  gdouble rotated[2];
  gdouble given[2] = { 0 };

  if (rotation->info.width == 0 ||
      !gst_navigation_event_get_coordinates (event, &rotated[0], &rotated[1]))
    return event;

  for (guint axis = 0; axis < 2; axis++) {
    const guint source = rotation->permutation.source[axis];

    given[source] = rotation->permutation.reversed[axis]
        ? size[source] - rotated[axis]
        : rotated[axis];
  }
  event = gst_event_make_writable (event);
  gst_navigation_event_set_coordinates (event, given[0], given[1]);
  return event;
}
