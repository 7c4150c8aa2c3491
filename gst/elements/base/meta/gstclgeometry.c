#include "gstclgeometry.h"

#include "gst/cl/memory/gstclbuffermap.h"

GstCLPlacement
gst_cl_placement_of_frame (GstBuffer *frame, const GstCLLayout *layout)
{
  GstCLPlacement placement = {
    .format = layout->format,
    .uncropped = { layout->width, layout->height },
    .cropped = { layout->width, layout->height },
    .permutation =
        gst_cl_permutation_from_direction (GST_VIDEO_ORIENTATION_IDENTITY),
  };

  placement.crop =
      gst_cl_buffer_get_crop_corner (frame, layout, placement.corner);
  if (placement.crop != NULL) {
    const GstVideoMeta *meta = gst_buffer_get_video_meta (frame);

    placement.uncropped[0] = meta->width;
    placement.uncropped[1] = meta->height;
  }
  return placement;
}

gboolean
gst_cl_placement_is_identity (const GstCLPlacement *placement)
{
  return placement->uncropped[0] == placement->cropped[0] &&
      placement->uncropped[1] == placement->cropped[1] &&
      gst_cl_permutation_is_identity (&placement->permutation);
}

GstCLRectangle
gst_cl_placement_move (const GstCLPlacement *placement, GstCLRectangle box)
{
  GstCLRectangle moved;

  for (guint axis = 0; axis < 2; axis++) {
    const guint source = placement->permutation.source[axis];
    const gdouble start = box.start[source] - placement->corner[source];

    moved.length[axis] = box.length[source];
    moved.start[axis] = placement->permutation.reversed[axis]
        ? placement->cropped[source] - start - box.length[source]
        : start;
  }
  return moved;
}

GstCLRectangle
gst_cl_placement_move_clipped (const GstCLPlacement *placement,
    GstCLRectangle box)
{
  if (gst_cl_placement_is_identity (placement))
    return box;

  for (guint axis = 0; axis < 2; axis++) {
    const gdouble first = placement->corner[axis];
    const gdouble last = first + placement->cropped[axis];
    const gdouble end = CLAMP (box.start[axis] + box.length[axis], first, last);

    box.start[axis] = CLAMP (box.start[axis], first, last);
    box.length[axis] = end - box.start[axis];
  }
  return gst_cl_placement_move (placement, box);
}

#if GST_CHECK_VERSION(1, 28, 0)
void
gst_cl_placement_matrix_init (GstCLPlacementMatrix *matrix,
    const GstCLPlacement *placement)
{
  const GstCLPermutation *permutation = &placement->permutation;
  const gint *corner = (const gint *) placement->corner;
  const gint *size = (const gint *) placement->cropped;
  const GstVideoRectangle from = { corner[0], corner[1], size[0], size[1] };
  const GstVideoRectangle to = { 0, 0, size[permutation->source[0]],
    size[permutation->source[1]] };

  gst_video_info_set_format (&matrix->input, placement->format,
      placement->uncropped[0], placement->uncropped[1]);
  gst_video_info_set_format (&matrix->output, placement->format, to.w, to.h);
  gst_video_meta_transform_matrix_init (&matrix->transform, &matrix->input,
      &from, &matrix->output, &to);

  for (guint axis = 0; axis < 2; axis++) {
    const guint source = permutation->source[axis];
    gfloat *row = matrix->transform.matrix[axis];

    row[source] = permutation->reversed[axis] ? -1 : 1;
    row[!source] = 0;
    row[2] = permutation->reversed[axis] ? (gfloat) size[source] : 0;
  }
}
#endif
