/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclconvertbands.h"

GstCLWeightRequest
gst_cl_convert_bands_request (const GstCLConversion *conversion,
    const GstCLBandAxis *axes, const gint64 start[2])
{
  GstCLWeightRequest request = gst_cl_conversion_request_weights (conversion);

  request.target =
      (GstVideoRectangle){ start[0], start[1], axes[0].length, axes[1].length };
  request.source = (GstVideoRectangle){
    gst_cl_band_axis_input_start (&axes[0], start[0]),
    gst_cl_band_axis_input_start (&axes[1], start[1]),
    gst_cl_band_axis_input_length (&axes[0]),
    gst_cl_band_axis_input_length (&axes[1]),
  };
  return request;
}

static guint64
get_table_size (const GstCLBandLayout *band_layout, gconstpointer conversion)
{
  const GstCLWeightRequest request = gst_cl_convert_bands_request (conversion,
      band_layout->axes, (gint64[2]){ 0 });

  return gst_cl_weights_max_size (&request);
}

static void
set_band_shape (GstCLOperand *operand, guint width, guint height)
{
  GstVideoInfo info;

  gst_video_info_set_format (&info, operand->layout.format, width, height);
  gst_cl_layout_init_video (&operand->layout, &info);
}

/* Returns axis @index, with room in its bands for @headroom times the scale. */
static GstCLBandAxis
band_axis_of (const GstCLConversion *conversion, guint index, gdouble headroom)
{
  const GstVideoRectangle *from = &conversion->params.input.picture;
  const GstVideoRectangle *to = &conversion->params.output.picture;
  const GstCLWeightRequest request =
      gst_cl_conversion_request_weights (conversion);
  const gdouble scale =
      gst_cl_convert_params_scale (&conversion->params, index);

  return (GstCLBandAxis){
    .size = index == 0 ? request.target.w : request.target.h,
    .source = index,
    .scaling = {
      .size = index == 0 ? request.source.w : request.source.h,
      .offset = index == 0 ? from->x - to->x * scale : from->y - to->y * scale,
      .scale = scale,
      .max_scale = headroom * scale,
      /* A sample of chroma covers pixels beyond its place, and in a field
       * may lie beyond the band's last row. */
      .reach = headroom * (gst_cl_weights_reach (&request, index) + 4 + scale),
    },
  };
}

gboolean
gst_cl_convert_bands_move (GstCLBandLayout *band_layout,
    const GstCLConversion *next, const GstCLLimits *limits)
{
  if (band_layout->n_bands == 1) {
    const GstCLWeightRequest request = gst_cl_conversion_request_weights (next);

    return gst_cl_weights_max_size (&request) <= limits->max_alloc;
  }

  for (guint i = 0; i < 2; i++) {
    const GstCLBandAxis needed = band_axis_of (next, i, 1);
    GstCLBandAxis *axis = &band_layout->axes[i];

    if (needed.scaling.scale > axis->scaling.max_scale ||
        needed.scaling.reach > axis->scaling.reach)
      return FALSE;
    axis->scaling.offset = needed.scaling.offset;
    axis->scaling.scale = needed.scaling.scale;
  }
  return get_table_size (band_layout, next) <= limits->max_alloc;
}

gboolean
gst_cl_convert_bands_fit (GstCLOp *op, const GstCLConversion *conversion,
    gdouble headroom, const GstCLLimits *limits, GError **error)
{
  GstCLBandLayout *band_layout = &op->band_layout;
  GstCLBandAxis *axes = band_layout->axes;

  for (guint i = 0; i < 2; i++)
    axes[i] = band_axis_of (conversion, i, headroom);
  band_layout->get_table_size = get_table_size;
  band_layout->table_data = conversion;
  if (!gst_cl_band_layout_fit (band_layout, limits, FALSE, error))
    return FALSE;

  if (band_layout->n_bands > 1) {
    set_band_shape (&op->input, gst_cl_band_axis_input_length (&axes[0]),
        gst_cl_band_axis_input_length (&axes[1]));
    set_band_shape (&op->output, axes[0].length, axes[1].length);
  }
  return TRUE;
}
