/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclconvertop.h"

#include "gst/cl/memory/gstclconstantbuffer.h"
#include "gstclcolor.h"
#include "gstclconvertformat.h"
#include "gstclconverttiling.h"
#include "gstclsources.h"
#include "gstclweights.h"

/* Positions and table sizes stay well within 32 bits. */
#define MAX_LENGTH (1 << 22)

/* All that follows from the parameters alone. */
typedef struct
{
  GstCLConvertParams params;
  GstCLConvertFormat source;
  GstCLConvertFormat target;
  GstCLColorConversion color;
} Conversion;

typedef struct
{
  GstCLOp op;
  Conversion conversion;
  GstCLTiledKernel *kernel;
  /* The kernel's compiler options, but for PTX. */
  gchar *options;

  GstCLConstantBuffer *table_buffer;
  /* NULL while the tables are out of date. */
  cl_mem tables;
  GstCLSamplingArguments sampling;
  GstCLTiledArguments tiling;
} ConvertOp;

static gboolean
conversion_init (Conversion *conversion, const GstCLConvertParams *params,
    GError **error)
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

static gboolean
is_cosited (const GstCLConvertFrame *frame, guint axis)
{
  return (frame->chroma_site &
             (axis == 0 ? GST_VIDEO_CHROMA_SITE_H_COSITED
                        : GST_VIDEO_CHROMA_SITE_V_COSITED)) != 0;
}

/* For each grid of the target, the bits of the source's grids that it needs. */
static void
find_grids (const Conversion *conversion, guint grids[2])
{
  for (guint i = 0; i < 2; i++) {
    const guint colors = conversion->color.needed[i];

    grids[i] = colors == 0 ? 0
        : conversion->source.shift[0] == 0
        ? 1
        : ((colors & 1) != 0 || conversion->source.has_alpha) |
            ((colors & 6) != 0) << 1;
  }
}

/* Whether convert_blocks, with its fixed filters, can do the work. A crop is
 * left to the tables, so that it can change without a change of kernel. */
static gboolean
suits_blocks (const Conversion *conversion)
{
  const GstCLConvertParams *params = &conversion->params;
  const guint *from = conversion->source.shift;
  const guint *to = conversion->target.shift;
  guint grids[2];

  if (is_scaled (params) || !fills_frame (&params->input) ||
      !fills_frame (&params->output) ||
      (conversion->source.has_alpha && from[0] != 0))
    return FALSE;

  for (guint axis = 0; axis < 2; axis++) {
    if (from[axis] != 0 && to[axis] != 0 &&
        is_cosited (&params->input, axis) != is_cosited (&params->output, axis))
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
is_weighted (const Conversion *conversion, gboolean in_blocks)
{
  const GstCLConvertParams *params = &conversion->params;

  if (!conversion->source.has_alpha)
    return FALSE;
  if (in_blocks)
    return conversion->target.shift[0] != 0;
  return conversion->target.has_alpha || !is_scaled (params) ||
      !gst_cl_scale_method_has_lobes (params->method);
}

/* The options that convert-frames.cl, convert-light.cl and convert-blocks.cl
 * describe. */
static gchar *
build_options (const Conversion *conversion, gboolean in_blocks)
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
  gst_cl_convert_format_append_options (&conversion->source, "SOURCE", options);
  gst_cl_convert_format_append_options (&conversion->target, "TARGET", options);

  for (guint axis = 0; in_blocks && axis < 2; axis++)
    g_string_append_printf (options, " -DCOSITED_%c=%d", "XY"[axis],
        conversion -> source.shift[axis] != 0
            ? is_cosited (&params->input, axis)
            : conversion->target.shift[axis] != 0 &&
                is_cosited (&params->output, axis));
  return g_string_free (options, FALSE);
}

static GstCLWeightRequest
request_weights (const Conversion *conversion)
{
  GstCLWeightRequest request = {
    .params = &conversion->params,
    .source = area_of (&conversion->params.input.layout),
    .target = area_of (&conversion->params.output.layout),
  };

  find_grids (conversion, request.grids);
  return request;
}

static GstCLWeightRequest
request_for_band (const Conversion *conversion, const GstCLBandAxis *axes,
    const gint64 start[2])
{
  GstCLWeightRequest request = request_weights (conversion);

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

static GstCLConvertShape
shape_of (const Conversion *conversion, gboolean in_blocks)
{
  const GstCLConvertParams *params = &conversion->params;
  const GstCLWeightRequest request = request_weights (conversion);
  const guint *pairs = conversion->source.pairs;

  return (GstCLConvertShape){
    .is_unscaled = in_blocks,
    .has_few_taps = !gst_cl_scale_method_widens (params->method),
    .scale = { gst_cl_convert_params_scale (params, 0),
        gst_cl_convert_params_scale (params, 1) },
    .reach = gst_cl_weights_reach (&request, 0),
    .pair_samples = MAX (pairs[0], pairs[1]),
  };
}

static GstCLConvertAlgorithm
algorithm_of (const ConvertOp *self)
{
  return GST_CL_CONVERT_PLAN (&self->kernel->plan)->algorithm;
}

/* Each band has tables of its own, so the kernels know nothing of bands. */
static gboolean
update_tables (ConvertOp *self, GstCLCommands *commands, GError **error)
{
  const GstCLBandLayout *band_layout = &self->op.band_layout;
  const gboolean has_bands = band_layout->n_bands > 1;

  if (algorithm_of (self) == GST_CL_CONVERT_BLOCKS ||
      (self->tables != NULL && !has_bands))
    return TRUE;

  g_autoptr (GArray) words = g_array_new (FALSE, TRUE, sizeof (cl_int));
  GstCLWeightRequest request = has_bands
      ? request_for_band (&self->conversion, band_layout->axes,
            self->op.band_start)
      : request_weights (&self->conversion);

  request.rows_share_taps = algorithm_of (self) != GST_CL_CONVERT_DIRECT;
  if (algorithm_of (self) == GST_CL_CONVERT_TILED) {
    const GstCLConvertShape shape = shape_of (&self->conversion, FALSE);

    self->tiling = gst_cl_convert_fit_tile (&shape, &self->kernel->plan);
  }
  self->sampling = gst_cl_weights_build (&request, words);
  self->tables = gst_cl_constant_buffer_update (self->table_buffer, words->data,
      words->len * sizeof (cl_int), commands, error);
  return self->tables != NULL;
}

/* Roughly the operations for one pixel of the output. */
static guint64
pixel_cost (const ConvertOp *self)
{
  const GstCLWeightTable (*tables)[2][2] = self->sampling.tables;
  const guint64 across = MAX (tables[0][0][0].taps, 1);
  const guint64 down = MAX (tables[1][0][0].taps, 1);
  const gdouble scale =
      gst_cl_convert_params_scale (&self->conversion.params, 0);

  return 64 +
      16 *
      (algorithm_of (self) == GST_CL_CONVERT_DIRECT
              ? across * down
              : across + (guint64) (down * scale));
}

/* convert_tiled has rows of tiles for chroma between those for luma. */
static gsize
count_tile_rows (const ConvertOp *self)
{
  const guint *shift = self->conversion.target.shift;
  const guint height = self->op.output.layout.height;
  const guint tile_height = self->kernel->plan.tile_height;

  if (algorithm_of (self) != GST_CL_CONVERT_TILED)
    return gst_cl_div_up (height, tile_height);
  return gst_cl_div_up (height, tile_height << shift[1]) *
      ((1 << shift[1]) + shift[0]);
}

#define ADD_ARGUMENT(variable) \
  (arguments[count++] = (GstCLKernelArg){ sizeof (variable), &(variable) })

static gboolean
enqueue (GstCLOp *op, GstCLCommands *commands, const GstCLPlane *input,
    const GstCLPlane *output, GError **error)
{
  ConvertOp *self = (ConvertOp *) op;
  const GstCLPlan *plan = &self->kernel->plan;
  const GstCLLayout *from = &op->input.layout;
  const GstCLLayout *to = &op->output.layout;
  const GstCLPlaneArguments source = gst_cl_plane_arguments_of (from, input);
  const GstCLPlaneArguments target = gst_cl_plane_arguments_of (to, output);
  const gboolean is_tiled = algorithm_of (self) == GST_CL_CONVERT_TILED;
  GstCLKernelArg arguments[15];
  guint count = 0;

  if (!update_tables (self, commands, error))
    return FALSE;

  for (guint i = 0; i < GST_VIDEO_MAX_PLANES; i++)
    ADD_ARGUMENT (input[i < from->n_planes ? i : 0].buffer);
  for (guint i = 0; i < GST_VIDEO_MAX_PLANES; i++)
    ADD_ARGUMENT (output[i < to->n_planes ? i : 0].buffer);
  ADD_ARGUMENT (source);
  ADD_ARGUMENT (target);
  ADD_ARGUMENT (self->conversion.color.arguments);
  if (algorithm_of (self) != GST_CL_CONVERT_BLOCKS) {
    ADD_ARGUMENT (self->sampling);
    ADD_ARGUMENT (self->tables);
  }
  if (plan->local_is_argument)
    arguments[count++] = (GstCLKernelArg){ plan->local_memory, NULL };
  if (algorithm_of (self) == GST_CL_CONVERT_STRIPS)
    ADD_ARGUMENT (GST_CL_CONVERT_PLAN (plan)->columns);
  if (is_tiled)
    ADD_ARGUMENT (self->tiling);

  const GstCLGrid grid = {
    .groups = { gst_cl_div_up (to->width,
                    is_tiled ? (guint) self->tiling.width : plan->tile_width),
        count_tile_rows (self), 1 },
    .group_cost = pixel_cost (self) * MIN (plan->tile_width, to->width) *
        plan->tile_height,
  };
  return gst_cl_tiled_kernel_launch (self->kernel, commands, arguments, count,
      &grid, error);
}

static void
convert_op_free (GstCLOp *op)
{
  ConvertOp *self = (ConvertOp *) op;

  g_clear_pointer (&self->kernel, gst_cl_tiled_kernel_free);
  g_clear_pointer (&self->table_buffer, gst_cl_constant_buffer_unref);
  g_free (self->options);
  g_free (self);
}

static guint64
get_table_size (const GstCLBandLayout *band_layout, gconstpointer conversion)
{
  const GstCLWeightRequest request =
      request_for_band (conversion, band_layout->axes, (gint64[2]){ 0 });

  return gst_cl_weights_max_size (&request);
}

static void
set_band_shape (GstCLOperand *operand, guint width, guint height)
{
  GstVideoInfo info;

  gst_video_info_set_format (&info, operand->layout.format, width, height);
  gst_cl_layout_init_video (&operand->layout, &info);
}

static gboolean
fit_bands (ConvertOp *self, const GstCLLimits *limits, GError **error)
{
  const GstCLConvertParams *params = &self->conversion.params;
  const GstVideoRectangle *from = &params->input.picture;
  const GstVideoRectangle *to = &params->output.picture;
  const GstCLWeightRequest request = request_weights (&self->conversion);
  GstCLBandLayout *band_layout = &self->op.band_layout;
  GstCLBandAxis *axes = band_layout->axes;

  for (guint i = 0; i < 2; i++) {
    const gdouble scale = gst_cl_convert_params_scale (params, i);

    axes[i] = (GstCLBandAxis){
      .size = i == 0 ? request.target.w : request.target.h,
      .source = i,
      .scaling = {
        .size = i == 0 ? request.source.w : request.source.h,
        .offset = i == 0 ? from->x - to->x * scale : from->y - to->y * scale,
        .scale = scale,
        /* A sample of chroma covers pixels beyond its place, and in a field
         * may lie beyond the band's last row. */
        .reach = gst_cl_weights_reach (&request, i) + 4 + scale,
      },
    };
  }
  band_layout->get_table_size = get_table_size;
  band_layout->table_data = &self->conversion;
  if (!gst_cl_band_layout_fit (band_layout, limits, FALSE, error))
    return FALSE;

  if (band_layout->n_bands > 1) {
    set_band_shape (&self->op.input, gst_cl_band_axis_input_length (&axes[0]),
        gst_cl_band_axis_input_length (&axes[1]));
    set_band_shape (&self->op.output, axes[0].length, axes[1].length);
  }
  return TRUE;
}

/* No crop is reduced by more than the whole frame is along its longer axis. */
static gsize
get_size_for_any_crop (const Conversion *conversion)
{
  Conversion whole = *conversion;
  GstCLConvertFrame *input = &whole.params.input;
  const GstCLLayout *output = &whole.params.output.layout;
  const guint scale = MAX (gst_cl_div_up (input->layout.width, output->width),
      gst_cl_div_up (input->layout.height, output->height));

  whole.params.output.picture = (GstVideoRectangle){ 0, 0, 1, 1 };
  input->picture = (GstVideoRectangle){ 0, 0, MAX (scale, 2), MAX (scale, 2) };

  const GstCLWeightRequest request = request_weights (&whole);
  return gst_cl_weights_max_size (&request);
}

static GstCLTiledKernel *
new_kernel (ConvertOp *self, const GstCLPlanParams *plan_params,
    gboolean in_blocks, guint ptx, GError **error)
{
  const GstCLConvertShape shape = shape_of (&self->conversion, in_blocks);
  const GstCLTiling tiling =
      gst_cl_convert_tiling (&shape, &plan_params->context->device.limits);
  g_autofree gchar *options =
      g_strdup_printf ("%s -DPTX=%u", self->options, ptx);
  const GstCLProgramSources sources = {
    .before = { gst_cl_source_common, gst_cl_source_convert_frames,
        gst_cl_source_convert_light, gst_cl_source_convert_color,
        gst_cl_source_convert_pairs,
        in_blocks ? NULL : gst_cl_source_convert_taps,
        in_blocks ? NULL : gst_cl_source_convert_spans,
        in_blocks ? NULL : gst_cl_source_convert_pixels,
        in_blocks ||
                plan_params->context->device.limits.family == GST_CL_FAMILY_CPU
            ? NULL
            : gst_cl_source_convert_tiled_rows },
    .options = options,
  };

  return gst_cl_op_new_kernel (&self->op, plan_params, &tiling, &sources,
      error);
}

static gboolean
build_kernel (ConvertOp *self, const GstCLPlanParams *plan_params,
    GError **error)
{
  const GstCLLimits *limits = &plan_params->context->device.limits;
  const gboolean in_blocks = suits_blocks (&self->conversion) &&
      self->op.band_layout.n_bands == 1 &&
      gst_cl_convert_blocks_fit (limits, plan_params->constraints.tile_size);
  g_autoptr (GError) failure = NULL;

  self->options = build_options (&self->conversion, in_blocks);
  self->kernel = new_kernel (self, plan_params, in_blocks,
      limits->compute_capability, &failure);
  if (gst_cl_may_be_ptx_failure (limits, failure))
    self->kernel = new_kernel (self, plan_params, in_blocks, 0, error);
  else if (failure != NULL)
    g_propagate_error (error, g_steal_pointer (&failure));
  return self->kernel != NULL;
}

/* The scaling kernels work at any scale, though their tile was planned for one.
 * Only a wide filter is too slow in the direct kernel. */
static gboolean
can_take_over (const ConvertOp *self, const Conversion *next,
    const GstCLLimits *limits)
{
  const gboolean in_blocks = algorithm_of (self) == GST_CL_CONVERT_BLOCKS;
  const GstCLWeightRequest request = request_weights (next);
  g_autofree gchar *options = build_options (next, in_blocks);

  return self->op.band_layout.n_bands == 1 &&
      g_str_equal (options, self->options) &&
      gst_cl_weights_max_size (&request) <= limits->max_alloc &&
      (!in_blocks || suits_blocks (next)) &&
      (algorithm_of (self) != GST_CL_CONVERT_DIRECT ||
          next->params.method == self->conversion.params.method);
}

GstCLOp *
gst_cl_convert_op_new (const GstCLPlanParams *plan_params,
    const GstCLConvertParams *params, GstCLOp *previous, GError **error)
{
  const GstCLLimits *limits = &plan_params->context->device.limits;
  ConvertOp *last = (ConvertOp *) previous;
  Conversion conversion;

  if (!conversion_init (&conversion, params, error))
    return NULL;
  if (last != NULL && can_take_over (last, &conversion, limits)) {
    last->conversion = conversion;
    last->tables = NULL;
    return previous;
  }

  ConvertOp *self = g_new0 (ConvertOp, 1);
  g_autoptr (GstCLOp) op = &self->op;

  gst_cl_op_init (op, &params->input.layout, &params->output.layout);
  op->input.alignment = conversion.source.unit;
  op->output.alignment = sizeof (cl_uint);
  op->enqueue = enqueue;
  op->free = convert_op_free;
  self->conversion = conversion;
  self->table_buffer = last != NULL
      ? gst_cl_constant_buffer_ref (last->table_buffer)
      : gst_cl_constant_buffer_new (plan_params->context);
  if (!fit_bands (self, limits, error) ||
      !build_kernel (self, plan_params, error))
    return NULL;

  gst_cl_constant_buffer_reserve (self->table_buffer,
      get_size_for_any_crop (&conversion));
  return g_steal_pointer (&op);
}
