/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclplanetranspose.h"

/* A run of up to this many bytes that stays together moves as one element. */
#define MAX_ELEMENT 16

typedef struct
{
  guint64 size;
  guint64 source_step;
  guint64 target_step;
  gboolean reversed;
} Axis;

/* @x is the output's innermost axis. */
static void
set_directions (GstCLPlaneTranspose *transpose, gboolean x_reversed,
    gboolean y_reversed)
{
  const gboolean swap = transpose->shape.swap_axes;

  transpose->mirror = !swap && x_reversed;
  transpose->reverse_source_rows = swap ? x_reversed : y_reversed;
  transpose->reverse_target_rows = swap && y_reversed;
}

void
gst_cl_plane_transpose_init_plane (GstCLPlaneTranspose *transpose,
    const GstCLLayout *input, const GstCLLayout *output, guint plane,
    const GstCLPermutation *permutation)
{
  const GstVideoFormatInfo *format = gst_video_format_get_info (input->format);
  const GstCLPlaneLayout *source = &input->planes[plane];
  const guint component = gst_cl_plane_component (format, plane);
  const gboolean has_luma =
      component != GST_VIDEO_COMP_Y && format->plane[GST_VIDEO_COMP_Y] == plane;

  *transpose = (GstCLPlaneTranspose){
    .shape = {
      .width = output->planes[plane].width,
      .height = output->planes[plane].height,
      .element_size = source->element_size,
      .swap_axes = gst_cl_permutation_swaps_axes (permutation),
      .batch = 1,
    },
    .luma = -1,
  };
  set_directions (transpose, permutation->reversed[0],
      permutation->reversed[1]);

  transpose->shape.pairs = source->x_shift != source->y_shift &&
      (transpose->shape.swap_axes || (has_luma && transpose->mirror));
  if (transpose->shape.pairs) {
    transpose->sample_size = gst_cl_div_up (format->depth[component], 8);
    transpose->big_endian =
        transpose->sample_size > 1 && !GST_VIDEO_FORMAT_INFO_IS_LE (format);
    transpose->luma = has_luma ? (gint) format->poffset[GST_VIDEO_COMP_Y] : -1;
    transpose->odd_width = transpose->mirror && input->width % 2 != 0;
  }
}

/* Lists the output's axes. Those of size 1 are left out, and those that are
 * adjacent in both input and output are merged. Returns how many there are. */
static guint
list_axes (Axis *axes, const GstCLBandLayout *band_layout, gsize element_size)
{
  guint64 target_step = element_size;
  guint rank = 0;

  for (guint i = 0; i < GST_CL_MAX_AXES; i++) {
    const GstCLBandAxis *given = &band_layout->axes[i];
    Axis axis = { given->length, element_size, target_step, given->reversed };
    Axis *inner = &axes[MAX (rank, 1) - 1];

    for (guint j = 0; j < GST_CL_MAX_AXES; j++) {
      if (band_layout->axes[j].source < given->source)
        axis.source_step *= band_layout->axes[j].length;
    }
    target_step *= axis.size;

    if (rank > 0 && inner->reversed == axis.reversed &&
        inner->source_step * inner->size == axis.source_step)
      inner->size *= axis.size;
    else if (axis.size > 1)
      axes[rank++] = axis;
  }
  return rank;
}

void
gst_cl_plane_transpose_init_tensor (GstCLPlaneTranspose *transpose,
    const GstCLBandLayout *band_layout)
{
  gsize element_size =
      gst_cl_band_layout_element_size (band_layout, &band_layout->input);
  Axis listed[GST_CL_MAX_AXES] = { { 1, element_size, element_size, FALSE } };
  guint rank = list_axes (listed, band_layout, element_size);
  const Axis *axes = listed;

  if (rank > 1 && axes->source_step == element_size && !axes->reversed &&
      axes->size * element_size <= MAX_ELEMENT) {
    element_size *= axes->size;
    axes++;
    rank--;
  }

  /* The matrix spans the innermost axes of the output and of the input. If they
   * are the same axis, it spans the output's two innermost. */
  guint second = 1;
  for (guint i = 1; i < rank; i++) {
    if (axes[i].source_step == element_size)
      second = i;
  }

  const Axis x = axes[0];
  const Axis y = rank > 1 ? axes[second] : (Axis){ .size = 1 };
  const gboolean swap = x.source_step != element_size;
  *transpose = (GstCLPlaneTranspose){
    .shape = {
      .width = x.size,
      .height = y.size,
      .element_size = element_size,
      .swap_axes = swap,
      .batch = 1,
      .dense_source = !x.reversed && x.source_step == y.size * element_size,
      .dense_target = !y.reversed && y.target_step == x.size * element_size,
      .ragged_target = y.target_step % GST_CL_SECTOR_SIZE != 0,
    },
    .luma = -1,
    .source_stride = swap ? x.source_step : y.source_step,
    .target_stride = y.target_step,
  };
  set_directions (transpose, x.reversed, y.reversed);

  for (guint i = 1; i < rank; i++) {
    if (i != second) {
      transpose->shape.batch *= axes[i].size;
      transpose->batch_sizes[transpose->batch_rank] = axes[i].size;
      transpose->source_steps[transpose->batch_rank] = axes[i].source_step;
      transpose->target_steps[transpose->batch_rank++] = axes[i].target_step;
    }
  }
}
