/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclconversion.h"

/* Positions and table sizes stay well within 32 bits. */
#define MAX_LENGTH (1 << 22)
/* The reduction that the tile of a batch is planned for. */
#define USUAL_REGION_SCALE 3
/* With more along one axis, a work-item of convert_regions would take so long
 * that the rest of the device waits for it. */
#define MAX_REGION_TAPS 512

gboolean
gst_cl_conversion_init (GstCLConversion *conversion,
    const GstCLConvertParams *params, GError **error)
{
  const GstCLLayout *layouts[] = { &params->input.layout,
    &params->output.layout };

  for (guint i = 0; i < G_N_ELEMENTS (layouts); i++) {
    if (MAX (layouts[i]->width, layouts[i]->height) <= MAX_LENGTH)
      continue;
    g_set_error (error, GST_CL_ERROR, GST_CL_ERROR_LIMIT,
        "A frame of %ux%u cannot be converted. Use a width and a height of at "
        "most %d.",
        layouts[i]->width, layouts[i]->height, MAX_LENGTH);
    return FALSE;
  }

  conversion->params = *params;
  conversion->source = gst_cl_convert_format_of (params->input.layout.format);
  conversion->target = gst_cl_convert_format_of (params->output.layout.format);
  return gst_cl_color_conversion_init (&conversion->color, params, error);
}

static GstVideoRectangle
area_of (const GstCLLayout *layout)
{
  return (GstVideoRectangle){ 0, 0, layout->width, layout->height };
}

static gboolean
fills_frame (const GstCLConvertFrame *frame)
{
  return frame->picture.w == (gint) frame->layout.width &&
      frame->picture.h == (gint) frame->layout.height;
}

static gboolean
is_scaled (const GstCLConvertParams *params)
{
  return params->input.picture.w != params->output.picture.w ||
      params->input.picture.h != params->output.picture.h;
}

/* For each grid of the target, the bits of the source's grids that it needs. */
static void
find_grids (const GstCLConversion *conversion, guint grids[2])
{
  for (guint i = 0; i < 2; i++) {
    const guint colors = conversion->color.needed[i];
    /* Channels 1 and 2 are the chroma. Alpha is on the grid of luma. */
    const gboolean needs_chroma =
        conversion->source.shift[0] != 0 && colors > 1;
    const gboolean needs_luma = colors != 0 &&
        (!needs_chroma || (colors & 1) != 0 || conversion->source.has_alpha);

    grids[i] = needs_luma | needs_chroma << 1;
  }
}

gboolean
gst_cl_conversion_suits_blocks (const GstCLConversion *conversion)
{
  const GstCLConvertParams *params = &conversion->params;
  const guint *from = conversion->source.shift;
  const guint *to = conversion->target.shift;
  guint grids[2];

  if (gst_cl_convert_params_make_tensor (params) || params->crop_varies ||
      is_scaled (params) || !fills_frame (&params->input) ||
      !fills_frame (&params->output) ||
      (conversion->source.has_alpha && from[0] != 0))
    return FALSE;

  for (guint axis = 0; axis < 2; axis++) {
    if (from[axis] != 0 && to[axis] != 0 &&
        gst_cl_convert_frame_is_cosited (&params->input, axis) !=
            gst_cl_convert_frame_is_cosited (&params->output, axis))
      return FALSE;
  }

  find_grids (conversion, grids);
  return !params->has_fields ||
      (from[1] == to[1] &&
          (from[1] == 0 || ((grids[0] & 2) == 0 && (grids[1] & 1) == 0)));
}

/* Beside an edge of alpha, negative weights can cancel the positive ones, and
 * the weighted colour is then arbitrary. Without alpha, that would show. */
static gboolean
is_weighted (const GstCLConversion *conversion, gboolean in_blocks)
{
  return conversion->source.has_alpha &&
      (!in_blocks || conversion->target.shift[0] != 0) &&
      (conversion->target.has_alpha ||
          !gst_cl_scale_method_has_lobes (conversion->params.method));
}

gchar *
gst_cl_conversion_get_options (const GstCLConversion *conversion,
    gboolean in_blocks)
{
  const GstCLColorConversion *color = &conversion->color;
  const GstCLConvertParams *params = &conversion->params;
  const gboolean weighted = is_weighted (conversion, in_blocks);
  const guint alpha = 1 << GST_CL_ALPHA_CHANNEL;
  guint needed = color->needed[0] | color->needed[1] << 4;
  GString *options = g_string_new (NULL);

  if (conversion->source.has_alpha && conversion->target.has_alpha)
    needed |= alpha;
  if (weighted && !in_blocks)
    needed |= alpha | (color->needed[1] != 0 ? alpha << 4 : 0);

  g_string_printf (options,
      "-DNEEDED=%#x -DWEIGHTED=%d -DSOURCE_CURVE=%u -DTARGET_CURVE=%u "
      "-DMAPS_TONES=%d -DKEEPS_COLORS=%d",
      needed, weighted, color->curves[0], color->curves[1], color->maps_tones,
      color->keeps_colors);
  if (gst_cl_convert_params_make_tensor (params)) {
    const GstMatrixTypeInfo *type =
        gst_matrix_type_get_info (params->tensor.type);

    g_string_append_printf (options,
        " -DTENSOR_BYTES=%u -DTENSOR_IS_FLOAT=%d -DTENSOR_IS_SIGNED=%d "
        "-DIS_BATCH=%d",
        type->size, type->kind == 'f', type->kind != 'u',
        params->tensor.has_placements);
  }
  gst_cl_convert_format_append_options (&conversion->source, "SOURCE", options);
  gst_cl_convert_format_append_options (&conversion->target, "TARGET", options);

  for (guint axis = 0; in_blocks && axis < 2; axis++)
    g_string_append_printf (options, " -DCOSITED_%c=%d", "XY"[axis],
        conversion -> source.shift[axis] != 0
            ? gst_cl_convert_frame_is_cosited (&params->input, axis)
            : conversion->target.shift[axis] != 0 &&
                gst_cl_convert_frame_is_cosited (&params->output, axis));
  return g_string_free (options, FALSE);
}

GstCLWeightRequest
gst_cl_conversion_request_weights (const GstCLConversion *conversion)
{
  GstCLWeightRequest request = {
    .params = &conversion->params,
    .source = area_of (&conversion->params.input.layout),
    .target = area_of (&conversion->params.output.layout),
  };

  find_grids (conversion, request.grids);
  return request;
}

/* With `area`, subsampled chroma would be a second pass over the pixels, and a
 * field would load the other's rows too. */
static gboolean
reads_pixels_once (const GstCLConversion *conversion)
{
  const GstCLConvertParams *params = &conversion->params;

  if (conversion->source.pairs[0] != 8 || conversion->source.sample_size != 1)
    return FALSE;
  return params->method == GST_CL_SCALE_AREA
      ? conversion->target.shift[0] == 0 && !params->has_fields
      : !gst_cl_scale_method_widens (params->method);
}

/* That kernel needs room in the source to pad its taps. */
static gboolean
suits_regions (const GstCLConversion *conversion)
{
  GstCLWeightRequest request = gst_cl_conversion_request_weights (conversion);

  if (!conversion->params.tensor.has_placements)
    return FALSE;
  request.rows_share_taps = TRUE;

  const GstCLBatchLayout layout = gst_cl_weights_lay_out_batch (&request);
  for (guint i = 0; i < G_N_ELEMENTS (layout.slots); i++) {
    const GstCLWeightTable *table = &layout.slots[i].table;

    if (table->taps > MAX_REGION_TAPS ||
        (table->taps > 0 && table->last_first == 0))
      return FALSE;
  }
  return TRUE;
}

GstCLConvertShape
gst_cl_conversion_get_shape (const GstCLConversion *conversion,
    gboolean in_blocks)
{
  GstCLConversion planned = *conversion;
  GstCLConvertParams *params = &planned.params;
  const guint *pairs = conversion->source.pairs;

  if (params->tensor.has_placements) {
    params->input.picture.w = params->input.picture.h = USUAL_REGION_SCALE;
    params->output.picture.w = params->output.picture.h = 1;
  }

  const GstCLWeightRequest request =
      gst_cl_conversion_request_weights (&planned);
  return (GstCLConvertShape){
    .is_unscaled = in_blocks,
    .suits_regions = suits_regions (conversion),
    .has_few_taps = !gst_cl_scale_method_widens (params->method),
    .reads_pixels_once = reads_pixels_once (conversion),
    .scale = { gst_cl_convert_params_scale (params, 0),
        gst_cl_convert_params_scale (params, 1) },
    .reach = gst_cl_weights_reach (&request, 0),
    .pair_samples = MAX (pairs[0], pairs[1]),
    .has_chroma_alpha =
        conversion->source.has_alpha && conversion->source.shift[0] != 0,
  };
}

/* No crop is reduced by more than the whole frame is along its longer axis. */
gsize
gst_cl_conversion_table_size_for_any_crop (const GstCLConversion *conversion)
{
  GstCLConversion whole = *conversion;
  GstCLConvertFrame *input = &whole.params.input;
  const GstCLLayout *output = &whole.params.output.layout;
  const guint scale = MAX (gst_cl_div_up (input->layout.width, output->width),
      gst_cl_div_up (input->layout.height, output->height));

  whole.params.output.picture = (GstVideoRectangle){ 0, 0, 1, 1 };
  input->picture = (GstVideoRectangle){ 0, 0, MAX (scale, 2), MAX (scale, 2) };

  const GstCLWeightRequest request = gst_cl_conversion_request_weights (&whole);
  return gst_cl_weights_max_size (&request);
}

GstCLLayout
gst_cl_conversion_get_tensor_layout (const GstCLConversion *conversion)
{
  const GstCLConvertParams *params = &conversion->params;
  GstCLLayout layout;

  gst_cl_layout_init_matrix (&layout,
      params->output.layout.width * conversion->target.n_colors,
      params->output.layout.height, params->tensor.batch_size,
      gst_matrix_type_get_info (params->tensor.type)->size);
  return layout;
}

gboolean
gst_cl_conversion_check_tensor (const GstCLConversion *conversion,
    const GstCLLimits *limits, GError **error)
{
  GstCLWeightRequest request = gst_cl_conversion_request_weights (conversion);

  request.rows_share_taps = TRUE;

  const GstCLBatchLayout batch = gst_cl_weights_lay_out_batch (&request);
  return gst_cl_limits_check_alloc (limits,
             conversion->params.input.layout.size,
             "Unless clconvertscale reduces it first, the frame", error) &&
      gst_cl_limits_check_alloc (limits,
          gst_cl_conversion_get_tensor_layout (conversion).size,
          "With this width, height and batch-size, the tensor", error) &&
      gst_cl_limits_check_alloc (limits,
          !conversion->params.tensor.has_placements
              ? gst_cl_weights_max_size (&request)
              : batch.entry_words > G_MAXINT ? G_MAXUINT64
                                             : batch.size,
          "With this width, height and batch-size, the table of weights",
          error);
}
