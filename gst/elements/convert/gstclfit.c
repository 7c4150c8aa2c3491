/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclfit.h"

#include <math.h>

/* Absorbs rounding errors: 224 / (224 / 232.0) must count as exactly 232. */
#define EPSILON 1e-7

static gint
to_length (gdouble whole)
{
  return (gint) CLAMP (whole, 1, GST_CL_MAX_PICTURE_LENGTH);
}

static GstVideoRectangle
letterbox (const GstCLFitting *fitting, gdouble across, gdouble down)
{
  const gint *size = fitting->size;
  const gint width = to_length (MIN (rint (size[1] * across / down), size[0]));
  const gint height = to_length (MIN (rint (size[0] * down / across), size[1]));

  if (fitting->fit == GST_CL_FIT_LETTERBOX_TOP_LEFT)
    return (GstVideoRectangle){ 0, 0, width, height };
  return (GstVideoRectangle){ (size[0] - width) / 2, (size[1] - height) / 2,
    width, height };
}

static GstVideoRectangle
center_crop (const GstCLFitting *fitting, gdouble across, gdouble down)
{
  const gint *size = fitting->size;
  const gdouble cover[2] = { floor (size[0] / fitting->crop_ratio + EPSILON),
    floor (size[1] / fitting->crop_ratio + EPSILON) };
  const gint width =
      to_length (MAX (floor (cover[1] * across / down + EPSILON), cover[0]));
  const gint height =
      to_length (MAX (floor (cover[0] * down / across + EPSILON), cover[1]));

  return (GstVideoRectangle){ (gint) rint ((size[0] - width) / 2.0),
    (gint) rint ((size[1] - height) / 2.0), width, height };
}

GstCLPlacement
gst_cl_fitting_place (const GstCLFitting *fitting, GstVideoRectangle source)
{
  const gdouble across = (gdouble) source.w * fitting->pixel_size[0];
  const gdouble down = (gdouble) source.h * fitting->pixel_size[1];

  switch (fitting->fit) {
    case GST_CL_FIT_STRETCH:
      return (GstCLPlacement){ source,
        { 0, 0, fitting->size[0], fitting->size[1] } };
    case GST_CL_FIT_CENTER_CROP:
      return (GstCLPlacement){ source, center_crop (fitting, across, down) };
    default:
      return (GstCLPlacement){ source, letterbox (fitting, across, down) };
  }
}

void
gst_cl_fitting_describe (const GstCLFitting *fitting,
    GstCLConvertParams *params)
{
  const GstVideoRectangle *frame = &params->input.picture;
  const gdouble ratio =
      (gdouble) fitting->pixel_size[0] / fitting->pixel_size[1];

  if (!params->tensor.has_placements) {
    params->output.picture = gst_cl_fitting_place (fitting, *frame).target;
    return;
  }

  /* No fit reduces more than a letterbox, whose shorter side may be rounded
   * from 1.5 pixels to 1. */
  const gdouble scale = 1.5 *
      MAX (frame->w * ratio / fitting->size[0],
          (gdouble) frame->h / fitting->size[1]);
  params->tensor.max_scale[0] = scale / ratio;
  params->tensor.max_scale[1] = scale;
}
