/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclgeometry.h"

#include <math.h>

#include "gst/cl/memory/gstclbuffermap.h"

GstCLGeometry
gst_cl_geometry_of_frame (GstBuffer *frame, const GstCLLayout *layout)
{
  GstCLGeometry geometry = {
    .format = layout->format,
    .uncropped = { layout->width, layout->height },
    .cropped = { layout->width, layout->height },
    .permutation =
        gst_cl_permutation_from_direction (GST_VIDEO_ORIENTATION_IDENTITY),
    .scale = { 1, 1 },
  };

  geometry.crop =
      gst_cl_buffer_get_crop_origin (frame, layout, geometry.corner);
  if (geometry.crop != NULL) {
    const GstVideoMeta *meta = gst_buffer_get_video_meta (frame);

    geometry.uncropped[0] = meta->width;
    geometry.uncropped[1] = meta->height;
  }
  return geometry;
}

void
gst_cl_geometry_crop (GstCLGeometry *geometry, const GstVideoRectangle *part)
{
  geometry->corner[0] += part->x;
  geometry->corner[1] += part->y;
  geometry->cropped[0] = part->w;
  geometry->cropped[1] = part->h;
}

void
gst_cl_geometry_set_output (GstCLGeometry *geometry,
    const GstCLPermutation *permutation, const GstCLLayout *output,
    const GstVideoRectangle *picture)
{
  gdouble size[2] = { output->width, output->height };

  geometry->permutation = *permutation;
  if (geometry->format == GST_VIDEO_FORMAT_UNKNOWN ||
      output->format == GST_VIDEO_FORMAT_UNKNOWN)
    return;

  if (picture != NULL) {
    size[0] = picture->w;
    size[1] = picture->h;
    geometry->border_before[0] = picture->x;
    geometry->border_before[1] = picture->y;
    geometry->border_after[0] = output->width - picture->x - picture->w;
    geometry->border_after[1] = output->height - picture->y - picture->h;
  }
  for (guint axis = 0; axis < 2; axis++)
    geometry->scale[axis] =
        size[axis] / geometry->cropped[permutation->source[axis]];
}

gboolean
gst_cl_geometry_is_identity (const GstCLGeometry *geometry)
{
  for (guint axis = 0; axis < 2; axis++) {
    if (geometry->uncropped[axis] != geometry->cropped[axis] ||
        geometry->scale[axis] != 1 || geometry->border_before[axis] != 0 ||
        geometry->border_after[axis] != 0)
      return FALSE;
  }
  return gst_cl_permutation_is_identity (&geometry->permutation);
}

GstCLRectangle
gst_cl_geometry_move (const GstCLGeometry *geometry, GstCLRectangle box)
{
  /* Absorbs rounding errors: 100 * 0.07 must count as exactly 7. */
  const gdouble epsilon = 1e-6;
  const gdouble *scale = geometry->scale;
  GstCLRectangle moved;

  for (guint axis = 0; axis < 2; axis++) {
    const guint source = geometry->permutation.source[axis];
    gdouble start = box.start[source] - geometry->corner[source];
    gdouble length = box.length[source];

    if (geometry->permutation.reversed[axis])
      start = geometry->cropped[source] - start - length;
    if (scale[0] != 1 || scale[1] != 1) {
      const gdouble end = ceil ((start + length) * scale[axis] - epsilon);

      start = floor (start * scale[axis] + epsilon);
      /* An empty box stays empty, and a negative length negative. */
      if (length > 0)
        length = end - start;
    }
    moved.start[axis] = geometry->border_before[axis] + start;
    moved.length[axis] = length;
  }
  return moved;
}

GstCLRectangle
gst_cl_geometry_move_clipped (const GstCLGeometry *geometry, GstCLRectangle box)
{
  if (gst_cl_geometry_is_identity (geometry))
    return box;

  for (guint axis = 0; axis < 2; axis++) {
    const gdouble first = geometry->corner[axis];
    const gdouble last = first + geometry->cropped[axis];
    const gdouble end = CLAMP (box.start[axis] + box.length[axis], first, last);

    box.start[axis] = CLAMP (box.start[axis], first, last);
    box.length[axis] = end - box.start[axis];
  }
  return gst_cl_geometry_move (geometry, box);
}

#if GST_CHECK_VERSION(1, 28, 0)
void
gst_cl_geometry_matrix_init (GstCLGeometryMatrix *matrix,
    const GstCLGeometry *geometry)
{
  const GstCLPermutation *permutation = &geometry->permutation;
  const gint *corner = (const gint *) geometry->corner;
  const gint *size = (const gint *) geometry->cropped;
  const GstVideoRectangle from = { corner[0], corner[1], size[0], size[1] };
  const gint *before = (const gint *) geometry->border_before;
  const GstVideoRectangle to = { before[0], before[1],
    (gint) round (size[permutation->source[0]] * geometry->scale[0]),
    (gint) round (size[permutation->source[1]] * geometry->scale[1]) };

  gst_video_info_set_format (&matrix->input, geometry->format,
      geometry->uncropped[0], geometry->uncropped[1]);
  gst_video_info_set_format (&matrix->output, geometry->format,
      to.x + to.w + geometry->border_after[0],
      to.y + to.h + geometry->border_after[1]);
  gst_video_meta_transform_matrix_init (&matrix->transform, &matrix->input,
      &from, &matrix->output, &to);

  for (guint axis = 0; axis < 2; axis++) {
    const guint source = permutation->source[axis];
    gfloat *row = matrix->transform.matrix[axis];
    const gfloat scale = (gfloat) geometry->scale[axis];

    row[source] = permutation->reversed[axis] ? -scale : scale;
    row[!source] = 0;
    row[2] = permutation->reversed[axis] ? scale * (gfloat) size[source] : 0;
  }
}
#endif
