/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclroi.h"

#include <math.h>

#include "gst/cl/gstclerror.h"

/* Fractions of the frame would round outward to one pixel in the corner. */
static gboolean
looks_normalized (const gdouble *numbers, guint count)
{
  gboolean has_fraction = FALSE;

  for (guint i = 0; i < count; i++) {
    if (fabs (numbers[i]) > 1)
      return FALSE;
    has_fraction |= numbers[i] != floor (numbers[i]);
  }
  return has_fraction;
}

gboolean
gst_cl_regions_check (const gdouble *numbers, guint columns, guint rows,
    GError **error)
{
  static const gchar *const names[] = { "x", "y", "width", "height" };

  if (columns != 4) {
    g_set_error (error, GST_CL_ERROR, GST_CL_ERROR_SETTINGS,
        "A region has %u numbers, and needs four. Write x,y,width,height, with "
        "a semicolon between regions.",
        columns);
    return FALSE;
  }
  if (rows > GST_CL_MAX_REGIONS) {
    g_set_error (error, GST_CL_ERROR, GST_CL_ERROR_SETTINGS,
        "There are %u regions, past the limit of %d. Merge neighbours, or "
        "divide them among several elements.",
        rows, GST_CL_MAX_REGIONS);
    return FALSE;
  }
  for (guint i = 0; i < rows * 4; i++) {
    const gdouble minimum = i % 4 < 2 ? -(gdouble) G_MAXUINT32 : 0;

    if (!(numbers[i] >= minimum && numbers[i] <= G_MAXUINT32)) {
      g_set_error (error, GST_CL_ERROR, GST_CL_ERROR_SETTINGS,
          "The %s of region %u must be a number of pixels, from %.0f to "
          "%u.",
          names[i % 4], i / 4 + 1, minimum, G_MAXUINT32);
      return FALSE;
    }
  }
  if (looks_normalized (numbers, rows * 4)) {
    g_set_error (error, GST_CL_ERROR, GST_CL_ERROR_SETTINGS,
        "The regions look like fractions of the frame. Multiply them by its "
        "width and height, to give them in pixels.");
    return FALSE;
  }
  return TRUE;
}

GstCLFrameBox
gst_cl_region_round_outward (const GstCLRectangle *box,
    const GstCLRectangle *part, gdouble margin)
{
  /* Absorbs rounding errors: 0.1 * 30 must count as exactly 3. */
  const gdouble epsilon = 1e-6;
  GstCLFrameBox rect;

  for (guint axis = 0; axis < 2; axis++) {
    const gdouble length = box->length[axis];
    const gdouble more = ceil (margin * length - epsilon);
    const gdouble start =
        box->start[axis] + (part != NULL ? part->start[axis] * length : 0);
    const gdouble end =
        start + (part != NULL ? part->length[axis] * length : length);

    rect.start[axis] = (gint64) (floor (start + epsilon) - more);
    rect.end[axis] =
        length > 0 ? (gint64) (ceil (end - epsilon) + more) : rect.start[axis];
  }
  return rect;
}
