/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclconvertop.h"

#include "gst/cl/memory/gstclconstantbuffer.h"
#include "gstclbatchtables.h"
#include "gstclconvertbands.h"
#include "gstclsources.h"

#define LEAST_FIXED_PIXELS 500000
/* In bytes. Larger tables would have too many taps, and take long to find out.
 */
#define MAX_FIXED_TABLES (16 << 20)

typedef struct
{
  GstCLOp op;
  GstCLConversion conversion;
  GstCLTiledKernel *kernel;
  /* The kernel's compiler options, without the one that enables inline PTX. */
  gchar *options;
  /* NULL, or further options that fix its taps. */
  gchar *fixed_taps;

  /* Holds the tables, or the placements from which @batch_tables are made. */
  GstCLConstantBuffer *table_buffer;
  GstCLBatchTables *batch_tables;
  /* NULL while the tables are out of date. */
  cl_mem tables;
  GstCLSamplingArguments sampling;
  GstCLTiledArguments tiling;
} ConvertOp;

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

  GstCLWeightRequest request = has_bands
      ? gst_cl_convert_bands_request (&self->conversion, band_layout->axes,
            self->op.band_start)
      : gst_cl_conversion_request_weights (&self->conversion);

  request.rows_share_taps = algorithm_of (self) != GST_CL_CONVERT_DIRECT;
  if (algorithm_of (self) == GST_CL_CONVERT_TILED) {
    const GstCLConvertShape shape =
        gst_cl_conversion_get_shape (&self->conversion, FALSE);

    request.rows_overhang = self->fixed_taps != NULL;

    self->tiling = gst_cl_convert_fit_tile (&shape, &self->kernel->plan);
  }
  if (self->batch_tables != NULL) {
    const GstCLBatchLayout layout = gst_cl_weights_lay_out_batch (&request);

    self->sampling = layout.sampling;
    self->sampling.entry_bytes =
        self->op.output.layout.size / self->op.output.layout.batch;
    self->tables =
        gst_cl_batch_tables_lay_out (self->batch_tables, &layout, error);
    return self->tables != NULL;
  }

  g_autoptr (GArray) words = g_array_new (FALSE, TRUE, sizeof (cl_int));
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

  if (self->batch_tables != NULL)
    return 64 +
        (guint64) (16 *
            gst_cl_batch_tables_get_work (self->batch_tables,
                !self->kernel->plan.local_is_argument));

  return 64 +
      16 *
      (algorithm_of (self) == GST_CL_CONVERT_DIRECT
              ? across * down
              : across + (guint64) (down * scale));
}

static gboolean
makes_tensor (const ConvertOp *self)
{
  return gst_cl_convert_params_make_tensor (&self->conversion.params);
}

/* The output or its band, or one entry of a tensor. */
static const GstCLLayout *
target_frame (const ConvertOp *self)
{
  return makes_tensor (self) ? &self->conversion.params.output.layout
                             : &self->op.output.layout;
}

/* convert_tiled has rows of tiles for chroma between those for luma. */
static gsize
count_tile_rows (const ConvertOp *self)
{
  const guint *shift = self->conversion.target.shift;
  const guint height = target_frame (self)->height;
  const guint tile_height = self->kernel->plan.tile_height;

  if (algorithm_of (self) != GST_CL_CONVERT_TILED)
    return gst_cl_div_up (height, tile_height);

  const guint pass = GST_CL_CONVERT_PASS_HEIGHT;
  const gsize passes =
      gst_cl_div_up (height, pass << shift[1]) * ((1 << shift[1]) + shift[0]);
  return gst_cl_div_up (passes, tile_height / pass);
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
  const GstCLLayout *to = target_frame (self);
  const GstCLPlaneArguments source = gst_cl_plane_arguments_of (from, input);
  const GstCLPlaneArguments target = makes_tensor (self)
      ? gst_cl_plane_arguments_of_tensor (to, op->output.alignment, output)
      : gst_cl_plane_arguments_of (to, output);
  const gboolean is_tiled = algorithm_of (self) == GST_CL_CONVERT_TILED;
  GstCLKernelArg arguments[15];
  guint count = 0;

  if (!update_tables (self, commands, error) ||
      (self->batch_tables != NULL &&
          !gst_cl_batch_tables_fill (self->batch_tables, commands, error)))
    return FALSE;

  for (guint i = 0; i < GST_VIDEO_MAX_PLANES; i++)
    ADD_ARGUMENT (input[i < from->n_planes ? i : 0].buffer);
  for (guint i = 0; i < GST_VIDEO_MAX_PLANES; i++)
    ADD_ARGUMENT (output[i < op->output.layout.n_planes ? i : 0].buffer);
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
        count_tile_rows (self),
        MAX (self->conversion.params.tensor.batch_size, 1) },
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
  g_clear_pointer (&self->batch_tables, gst_cl_batch_tables_free);
  g_free (self->options);
  g_free (self->fixed_taps);
  g_free (self);
}

/* A program for one scale and method is a quarter faster on a GPU. That is
 * worth compiling only for a large frame, and its unrolled loops need more
 * registers than Intel has. */
static gchar *
fix_taps (const GstCLConversion *conversion, gboolean is_direct,
    const GstCLLimits *limits)
{
  const GstCLConvertParams *params = &conversion->params;
  GstCLWeightRequest request = gst_cl_conversion_request_weights (conversion);

  request.rows_share_taps = request.rows_overhang = !is_direct;
  if (limits->family != GST_CL_FAMILY_GPU || params->crop_varies ||
      params->tensor.has_placements || gst_cl_has_few_registers (limits) ||
      MAX ((guint64) request.source.w * request.source.h,
          (guint64) request.target.w * request.target.h) < LEAST_FIXED_PIXELS ||
      gst_cl_weights_max_size (&request) >
          MIN (limits->max_alloc, MAX_FIXED_TABLES))
    return NULL;
  return gst_cl_weights_fix_taps (&request, GST_CL_CONVERT_STAGED_TAPS);
}

static GstCLTiledKernel *
new_kernel (ConvertOp *self, const GstCLPlanParams *plan_params,
    const GstCLConvertShape *shape, guint ptx, GError **error)
{
  const gboolean in_blocks = shape->is_unscaled;
  const GstCLTiling tiling =
      gst_cl_convert_tiling (shape, &plan_params->context->device.limits);
  g_autofree gchar *options = g_strdup_printf ("%s%s -DPTX=%u", self->options,
      self->fixed_taps != NULL ? self->fixed_taps : "", ptx);
  const GstCLProgramSources sources = {
    .before = { gst_cl_source_common, gst_cl_source_convert_frames,
        gst_cl_source_convert_light, gst_cl_source_convert_color,
        gst_cl_source_convert_pairs,
        in_blocks ? NULL : gst_cl_source_convert_tables,
        in_blocks ? NULL : gst_cl_source_convert_taps,
        in_blocks ? NULL : gst_cl_source_convert_loads,
        in_blocks                 ? NULL
            : makes_tensor (self) ? gst_cl_source_convert_tensor
                                  : gst_cl_source_convert_pixels,
        in_blocks ? NULL : gst_cl_source_convert_spans,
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
  const gboolean in_blocks =
      gst_cl_conversion_suits_blocks (&self->conversion) &&
      self->op.band_layout.n_bands == 1 &&
      gst_cl_convert_blocks_fit (limits, plan_params->constraints.tile_size);
  GstCLConvertShape shape =
      gst_cl_conversion_get_shape (&self->conversion, in_blocks);
  g_autoptr (GError) failure = NULL;

  self->options = gst_cl_conversion_get_options (&self->conversion, in_blocks);
  /* The taps are counted for the kernel that is the choice if they can be. */
  shape.has_fixed_taps = TRUE;
  if (!in_blocks && self->op.band_layout.n_bands == 1)
    self->fixed_taps = fix_taps (&self->conversion,
        gst_cl_convert_prefers_direct (&shape, limits), limits);
  shape.has_fixed_taps = self->fixed_taps != NULL;

  self->kernel = new_kernel (self, plan_params, &shape,
      limits->compute_capability, &failure);
  if (gst_cl_may_be_ptx_failure (limits, failure))
    self->kernel = new_kernel (self, plan_params, &shape, 0, error);
  else if (failure != NULL)
    g_propagate_error (error, g_steal_pointer (&failure));
  return self->kernel != NULL;
}

/* The scaling kernels work at any scale, though their tile was planned for one.
 * Only a wide filter is too slow in the direct kernel. */
static gboolean
kernel_suits (const ConvertOp *self, const GstCLConversion *next,
    const GstCLLimits *limits)
{
  const gboolean in_blocks = algorithm_of (self) == GST_CL_CONVERT_BLOCKS;
  g_autofree gchar *options = gst_cl_conversion_get_options (next, in_blocks);
  const gboolean is_direct = algorithm_of (self) == GST_CL_CONVERT_DIRECT;
  const gboolean has_fixed_taps =
      GST_CL_CONVERT_PLAN (&self->kernel->plan)->has_fixed_taps;
  g_autofree gchar *fixed_taps =
      has_fixed_taps ? fix_taps (next, is_direct, limits) : NULL;

  return (!has_fixed_taps || g_strcmp0 (fixed_taps, self->fixed_taps) == 0) &&
      g_str_equal (options, self->options) &&
      (algorithm_of (self) != GST_CL_CONVERT_REGIONS ||
          gst_cl_conversion_get_shape (next, FALSE).suits_regions) &&
      (!in_blocks || gst_cl_conversion_suits_blocks (next)) &&
      ((!is_direct && self->batch_tables == NULL) ||
          next->params.method == self->conversion.params.method);
}

GstCLOp *
gst_cl_convert_op_new (const GstCLPlanParams *plan_params,
    const GstCLConvertParams *params, GstCLOp *previous, GError **error)
{
  const GstCLLimits *limits = &plan_params->context->device.limits;
  ConvertOp *last = (ConvertOp *) previous;
  GstCLConversion conversion;
  gboolean has_outgrown_bands = FALSE;

  if (!gst_cl_conversion_init (&conversion, params, error))
    return NULL;

  const gboolean is_tensor = gst_cl_convert_params_make_tensor (params);
  if (is_tensor && !gst_cl_conversion_check_tensor (&conversion, limits, error))
    return NULL;
  if (last != NULL && kernel_suits (last, &conversion, limits)) {
    GstCLBandLayout moved = previous->band_layout;

    if (is_tensor || gst_cl_convert_bands_move (&moved, &conversion, limits)) {
      previous->band_layout = moved;
      last->conversion = conversion;
      last->tables = NULL;
      return previous;
    }
    has_outgrown_bands =
        params->crop_varies && params->method == last->conversion.params.method;
  }

  ConvertOp *self = g_new0 (ConvertOp, 1);
  g_autoptr (GstCLOp) op = &self->op;
  const GstCLLayout output = is_tensor
      ? gst_cl_conversion_get_tensor_layout (&conversion)
      : params->output.layout;

  gst_cl_op_init (op, &params->input.layout, &output);
  op->input.alignment = conversion.source.unit;
  op->output.alignment =
      is_tensor ? output.planes[0].element_size : sizeof (cl_uint);
  op->enqueue = enqueue;
  op->free = convert_op_free;
  op->rounds = TRUE;
  self->conversion = conversion;
  self->table_buffer = last != NULL
      ? gst_cl_constant_buffer_ref (last->table_buffer)
      : gst_cl_constant_buffer_new (plan_params->context);

  /* Such a crop is likely to go on growing. */
  const gboolean has_headroom = has_outgrown_bands &&
      gst_cl_convert_bands_fit (op, &self->conversion, 2, limits, NULL);
  if (!(is_tensor || has_headroom ||
          gst_cl_convert_bands_fit (op, &self->conversion, 1, limits, error)) ||
      !build_kernel (self, plan_params, error))
    return NULL;

  if (params->tensor.has_placements) {
    self->batch_tables = gst_cl_batch_tables_new (op, plan_params, params,
        algorithm_of (self) == GST_CL_CONVERT_REGIONS, self->table_buffer,
        error);
    return self->batch_tables != NULL ? g_steal_pointer (&op) : NULL;
  }
  if (!is_tensor)
    gst_cl_constant_buffer_reserve (self->table_buffer,
        gst_cl_conversion_table_size_for_any_crop (&conversion));
  return g_steal_pointer (&op);
}

gboolean
gst_cl_convert_op_check_tensor (const GstCLConvertParams *params,
    const GstCLLimits *limits, GError **error)
{
  GstCLConversion conversion;

  return gst_cl_conversion_init (&conversion, params, error) &&
      gst_cl_conversion_check_tensor (&conversion, limits, error);
}

void
gst_cl_convert_op_set_placements (GstCLOp *op, const GstCLPlacement *placements,
    guint count)
{
  gst_cl_batch_tables_set_placements (((ConvertOp *) op)->batch_tables,
      placements, count);
}
