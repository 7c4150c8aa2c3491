/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclmatmulop.h"

#include <string.h>

#include "gstclfadepass.h"
#include "gstclsources.h"

#define COLORS 3
/* After this many runs, the shape of A no longer counts as changing. */
#define RUNS_TO_SETTLE 16

/* Reference-counted. */
typedef struct
{
  GstCLOp op;
  GstCLOp loader;
  GstCLTileConstraints constraints;
  GstCLMatmulParams params;
  /* For a frame, it runs the colour kernel. */
  GstCLGemm gemm;
  GBytes *bias;
  guint runs;
  /* With any_rows. The schedule is borrowed, and may be NULL. */
  GstCLFadePass *fade;
  const GstCLSchedule *schedule;
} MatmulOp;

static const GstCLLimits *
limits_of (const MatmulOp *self)
{
  return &self->gemm.context->device.limits;
}

static GstCLPackedB *
get_packed_b (MatmulOp *self)
{
  return gst_cl_matmul_store_get_b (self->gemm.store, &self->gemm.b.shape);
}

/* Gives the product the buffers of its B and its bias. */
static gboolean
bind_weights (MatmulOp *self, GstCLCommands *commands, GError **error)
{
  gsize size;
  gconstpointer numbers = g_bytes_get_data (self->bias, &size);

  self->gemm.packed_b = get_packed_b (self)->packed.buffer;
  self->gemm.bias = gst_cl_constant_buffer_update (self->gemm.store->bias,
      numbers, size, commands, error);
  return self->gemm.bias != NULL;
}

static gboolean
enqueue_product (GstCLOp *op, GstCLCommands *commands, const GstCLPlane *input,
    const GstCLPlane *output, GError **error)
{
  MatmulOp *self = (MatmulOp *) op;

  if (++self->runs == RUNS_TO_SETTLE)
    op->input.size_varies = self->params.any_rows;
  if (!bind_weights (self, commands, error) ||
      (self->fade != NULL &&
          !gst_cl_fade_pass_warm_up (self->fade, &self->gemm, commands, input,
              output, error)))
    return FALSE;
  return self->schedule != NULL
      ? gst_cl_fade_pass_enqueue (self->fade, &self->gemm, self->schedule,
            op->band_start[0], commands, input, output, error)
      : gst_cl_gemm_enqueue (&self->gemm, commands, input, op->band_start[1],
            output, error);
}

static gboolean
enqueue_colors (GstCLOp *op, GstCLCommands *commands, const GstCLPlane *input,
    const GstCLPlane *output, GError **error)
{
  MatmulOp *self = (MatmulOp *) op;

  if (!bind_weights (self, commands, error))
    return FALSE;

  const GstCLLayout *frame = &op->input.layout;
  const guint *places = gst_video_format_get_info (frame->format)->poffset;
  const GstCLKernelArg arguments[] = {
    GST_CL_KERNEL_ARG (cl_mem, input->buffer),
    GST_CL_KERNEL_ARG (cl_ulong, input->offset),
    GST_CL_KERNEL_ARG (cl_ulong, input->stride),
    GST_CL_KERNEL_ARG (cl_mem, output->buffer),
    GST_CL_KERNEL_ARG (cl_ulong, output->offset),
    GST_CL_KERNEL_ARG (cl_ulong, output->stride),
    GST_CL_KERNEL_ARG (cl_mem, self->gemm.packed_b),
    GST_CL_KERNEL_ARG (cl_mem, self->gemm.bias),
    GST_CL_KERNEL_ARG (cl_float, (cl_float) self->gemm.alpha),
    GST_CL_KERNEL_ARG (cl_uint,
        places[GST_VIDEO_COMP_B] < places[GST_VIDEO_COMP_R]),
    GST_CL_KERNEL_ARG (cl_uint, frame->width),
    GST_CL_KERNEL_ARG (cl_uint, frame->height),
    GST_CL_KERNEL_ARG (cl_uint,
        (input->offset | input->stride | output->offset | output->stride) %
                16 ==
            0),
  };
  const GstCLGrid grid = {
    .groups = { gst_cl_div_up (frame->width, op->plan->tile_width),
        gst_cl_div_up (frame->height, op->plan->tile_height), 1 },
    .group_cost = (guint64) op->plan->tile_width * op->plan->tile_height * 32,
  };

  return gst_cl_tiled_kernel_launch (self->gemm.kernel, commands, arguments,
      G_N_ELEMENTS (arguments), &grid, error);
}

static gboolean
enqueue_load (GstCLOp *loader, GstCLCommands *commands, const GstCLPlane *input,
    const GstCLPlane *output, GError **error)
{
  MatmulOp *self =
      G_STRUCT_MEMBER_P (loader, -G_STRUCT_OFFSET (MatmulOp, loader));
  GstCLPackedB *b = get_packed_b (self);

  b->serial = 0;
  return gst_cl_packer_enqueue (&self->gemm.b, commands, input, &b->packed,
      error);
}

static void
describe (const GstCLOp *op, GstStructure *plan)
{
  const GstCLMatmulPlan *own = GST_CL_MATMUL_PLAN (op->plan);

  if (own->splits > 1)
    gst_structure_set (plan, "splits", G_TYPE_UINT, own->splits, NULL);
  if (own->k_slices > 1)
    gst_structure_set (plan, "slices", G_TYPE_UINT, own->k_slices, NULL);
}

static void
matmul_op_clear (gpointer op)
{
  MatmulOp *self = op;

  gst_cl_gemm_clear (&self->gemm);
  gst_cl_packer_clear (&self->gemm.b);
  g_clear_pointer (&self->bias, g_bytes_unref);
  g_clear_pointer (&self->fade, gst_cl_fade_pass_free);
  gst_cl_matmul_store_unref (self->gemm.store);
}

static void
matmul_op_free (GstCLOp *op)
{
  g_rc_box_release_full (op, matmul_op_clear);
}

/* A band is some rows of some entries. The shape becomes that of one band. */
static gboolean
split_into_bands (MatmulOp *self, gboolean always, GError **error)
{
  GstCLOp *op = &self->op;
  GstCLMatmulShape *shape = &self->gemm.shape;

  op->band_layout.axes[0] = (GstCLBandAxis){ .size = shape->m, .source = 0 };
  op->band_layout.axes[1] =
      (GstCLBandAxis){ .size = shape->batch, .source = 1 };
  op->band_layout.input_depth = shape->transpose_a ? shape->k : 0;
  op->band_start[0] = op->band_start[1] = 0;
  if (!gst_cl_band_layout_fit (&op->band_layout, limits_of (self), always,
          error))
    return FALSE;

  shape->m = op->band_layout.axes[0].length;
  shape->batch = op->band_layout.axes[1].length;
  op->input.layout = op->band_layout.input;
  op->output.layout = op->band_layout.output;
  if (op->band_layout.n_bands > 1) {
    gst_cl_layout_init_matrix (&op->input.layout, shape->k, shape->m,
        shape->batch, shape->data_size);
    gst_cl_layout_init_matrix (&op->output.layout, shape->n, shape->m,
        shape->batch, shape->data_size);
  }
  return TRUE;
}

static gboolean
plan_matrices (MatmulOp *self, const GstCLPlanParams *plan_params,
    const GstCLMatmulParams *params, GstCLPackShape *b, GError **error)
{
  GstCLOp *op = &self->op;
  GstCLMatmulShape *shape = &self->gemm.shape;

  op->enqueue = enqueue_product;
  gst_cl_layout_init_matrix (&op->band_layout.output, shape->n, shape->m,
      shape->batch, shape->data_size);
  /* With one B for all, a batch is just more rows. */
  if (!params->b_is_batch && !shape->transpose_a) {
    shape->m *= shape->batch;
    shape->batch = 1;
  }
  if (!split_into_bands (self, plan_params->constraints.in_bands, error) ||
      !gst_cl_gemm_plan (&self->gemm, plan_params, params->precision, b, error))
    return FALSE;

  op->input.alignment = self->gemm.a_alignment;
  op->output.alignment = self->gemm.c_alignment;
  op->input.size_varies = op->output.size_varies = params->any_rows;
  self->gemm.full_scale = params->type == GST_MATRIX_TYPE_INT16 ? 0x1p15
      : params->type == GST_MATRIX_TYPE_INT32                   ? 0x1p31
                                                                : 1;
  return TRUE;
}

static gboolean
plan_colors (MatmulOp *self, const GstCLPlanParams *plan_params,
    GstCLPackShape *b, GError **error)
{
  GstCLOp *op = &self->op;
  GstCLBandLayout *band_layout = &op->band_layout;
  const GstVideoFormatInfo *format =
      gst_video_format_get_info (band_layout->input.format);
  const guint sample_size = format->depth[0] / 8;
  GstVideoInfo band;

  op->enqueue = enqueue_colors;
  band_layout->output = band_layout->input;
  band_layout->axes[0] =
      (GstCLBandAxis){ .size = band_layout->input.width, .source = 0 };
  band_layout->axes[1] =
      (GstCLBandAxis){ .size = band_layout->input.height, .source = 1 };
  if (!gst_cl_band_layout_fit (band_layout, limits_of (self), FALSE, error))
    return FALSE;

  gst_video_info_set_format (&band, format->format, band_layout->axes[0].length,
      band_layout->axes[1].length);
  gst_cl_layout_init_video (&op->input.layout, &band);
  op->input.alignment = 4;
  op->output = op->input;
  self->gemm.full_scale = (1U << format->depth[0]) - 1;
  b->packing = (GstCLPanelLayout){ .width = COLORS, .depth = COLORS };

  const GstCLTiling tiling = gst_cl_matmul_color_tiling (&band_layout->input);
  g_autofree gchar *options = g_strdup_printf (
      "-DSAMPLE=%s -DSAMPLE_IS_BYTE=%d -DCHANNELS=%u -DFIRST=%u",
      sample_size == 1 ? "uchar" : "ushort", sample_size == 1,
      format->pixel_stride[0] / sample_size,
      format->poffset[GST_VIDEO_COMP_G] / sample_size - 1);
  const GstCLProgramSources sources = {
    .before = { gst_cl_source_common },
    .options = options,
  };

  self->gemm.kernel =
      gst_cl_tiled_kernel_new (plan_params, &tiling, &sources, error);
  return self->gemm.kernel != NULL;
}

static GstCLMatmulShape
shape_of (const GstCLMatmulParams *params, const GstCLLimits *limits)
{
  const GstCLLayout *a = &params->input;
  const gboolean is_frame = a->format != GST_VIDEO_FORMAT_UNKNOWN;
  /* A float would lose the last eight bits of such an integer. */
  const gboolean is_wide = params->type == GST_MATRIX_TYPE_FLOAT64 ||
      (params->type == GST_MATRIX_TYPE_INT32 && limits->fp64);
  const guint k = params->transpose_a ? a->height : a->width;

  return (GstCLMatmulShape){
    .m = params->transpose_a ? a->width : a->height,
    .n = params->n,
    .k = is_frame ? COLORS : k,
    .batch = a->batch,
    .data_size = gst_matrix_type_get_info (params->type)->size,
    .sum_size = is_wide ? 8 : 4,
    /* A single row or column is stored alike either way. */
    .transpose_a = params->transpose_a && a->width > 1 && a->height > 1,
    .any_rows = params->any_rows,
  };
}

static gboolean
check_device (const GstCLMatmulParams *params, const GstCLLimits *limits,
    GError **error)
{
  if (params->type != GST_MATRIX_TYPE_FLOAT64 || limits->fp64)
    return TRUE;

  g_set_error (error, GST_CL_ERROR, GST_CL_ERROR_LIMIT,
      "A is float64, which \"%s\" cannot compute in. Convert it to float32, "
      "or choose another device.",
      limits->name);
  return FALSE;
}

GstCLOp *
gst_cl_matmul_op_new (const GstCLPlanParams *plan_params,
    const GstCLMatmulParams *params, GError **error)
{
  const GstCLLimits *limits = &plan_params->context->device.limits;
  const GstCLMatmulShape shape = shape_of (params, limits);
  const gboolean is_half = params->type == GST_MATRIX_TYPE_FLOAT16;
  GstCLPackShape b = {
    .rows = shape.k,
    .columns = shape.n,
    .batch = params->b_is_batch ? shape.batch : 1,
    .transposed = params->transpose_b,
    .number_size = is_half ? 2 : shape.sum_size,
    /* A CPU would convert each of them many times over. */
    .widen = is_half && limits->family == GST_CL_FAMILY_CPU,
  };
  MatmulOp *self = g_rc_box_new0 (MatmulOp);
  g_autoptr (GstCLOp) op = &self->op;

  op->describe = describe;
  op->free = matmul_op_free;
  op->loader = &self->loader;
  op->band_layout.input = params->input;
  self->constraints = plan_params->constraints;
  self->params = *params;
  self->gemm = (GstCLGemm){ .context = plan_params->context,
    .type = params->type,
    .shape = shape,
    .store = gst_cl_matmul_store_new (plan_params->context),
    .alpha = 1 };
  self->loader.enqueue = enqueue_load;
  self->loader.input.alignment = b.number_size;
  gst_cl_layout_init_matrix (&self->loader.input.layout, b.columns, b.rows,
      b.batch, b.number_size);

  if (!check_device (params, limits, error) ||
      !gst_cl_limits_check_alloc (limits, self->loader.input.layout.size, "B",
          error))
    return NULL;
  if (!(params->input.format == GST_VIDEO_FORMAT_UNKNOWN
              ? plan_matrices (self, plan_params, params, &b, error)
              : plan_colors (self, plan_params, &b, error)) ||
      !gst_cl_packer_init (&self->gemm.b, plan_params, &b, error))
    return NULL;

  if (params->any_rows) {
    self->fade = gst_cl_fade_pass_new (&self->gemm, plan_params, error);
    if (self->fade == NULL)
      return NULL;
  }

  gst_cl_matmul_op_set_bias (op, NULL);
  op->plan = &self->gemm.kernel->plan;

  const GstCLTiledKernel *kernels[] = { self->gemm.kernel, self->gemm.reduce,
    self->gemm.a_copy.kernel, self->gemm.b.kernel,
    self->fade != NULL ? self->fade->kernel : NULL };
  for (guint i = 0; i < G_N_ELEMENTS (kernels); i++) {
    if (kernels[i] != NULL)
      op->max_group_size =
          MAX (op->max_group_size, kernels[i]->plan.group_size);
  }
  return g_steal_pointer (&op);
}

GstCLOp *
gst_cl_matmul_op_ref (GstCLOp *op)
{
  return g_rc_box_acquire (op);
}

gboolean
gst_cl_matmul_op_is_planned_for (const GstCLOp *op,
    const GstCLPlanParams *plan_params, const GstCLMatmulParams *params)
{
  const MatmulOp *self = (const MatmulOp *) op;
  const GstCLLayout *own = &self->params.input;
  const GstCLLayout *a = &params->input;

  return own->format == a->format && own->width == a->width &&
      own->height == a->height && own->batch == a->batch &&
      self->params.type == params->type && !params->any_rows &&
      gst_cl_matmul_op_matches (op, params) &&
      memcmp (&self->constraints, &plan_params->constraints,
          sizeof self->constraints) == 0;
}

gboolean
gst_cl_matmul_op_take_over (GstCLOp *op, GstCLOp *previous)
{
  GstCLGemm *gemm = &((MatmulOp *) op)->gemm;
  GstCLGemm *old = &((MatmulOp *) previous)->gemm;

  if (!gst_cl_pack_shape_has_same_input (&gemm->b.shape, &old->b.shape))
    return FALSE;
  gst_cl_matmul_store_unref (gemm->store);
  gemm->store = gst_cl_matmul_store_ref (old->store);
  /* The staging memory of the last matrix may do for this one too. */
  op->input.size_varies = op->enqueue == enqueue_product;
  ((MatmulOp *) op)->runs = 0;
  return TRUE;
}

gboolean
gst_cl_matmul_op_matches (const GstCLOp *op, const GstCLMatmulParams *params)
{
  const GstCLMatmulParams *own = &((const MatmulOp *) op)->params;

  return own->n == params->n && own->b_is_batch == params->b_is_batch &&
      own->transpose_a == params->transpose_a &&
      own->transpose_b == params->transpose_b &&
      own->precision == params->precision;
}

GstCLOp *
gst_cl_matmul_op_get_loader (GstCLOp *op, GstMatrixType *type)
{
  MatmulOp *self = (MatmulOp *) op;
  const guint size = self->gemm.b.shape.number_size;

  *type = size == 2 ? GST_MATRIX_TYPE_FLOAT16
      : size == 4   ? GST_MATRIX_TYPE_FLOAT32
                    : GST_MATRIX_TYPE_FLOAT64;
  return &self->loader;
}

guint64
gst_cl_matmul_op_get_b_serial (GstCLOp *op)
{
  return get_packed_b ((MatmulOp *) op)->serial;
}

void
gst_cl_matmul_op_set_b_serial (GstCLOp *op, guint64 serial)
{
  get_packed_b ((MatmulOp *) op)->serial = serial;
}

void
gst_cl_matmul_op_set_alpha (GstCLOp *op, gdouble alpha)
{
  ((MatmulOp *) op)->gemm.alpha = alpha;
}

void
gst_cl_matmul_op_set_bias (GstCLOp *op, const gdouble *bias)
{
  MatmulOp *self = (MatmulOp *) op;
  const GstCLMatmulShape *shape = &self->gemm.shape;
  const gsize size = gst_cl_round_up (shape->n, 4) * shape->sum_size;
  gpointer numbers = g_malloc0 (size);

  if (bias != NULL)
    gst_cl_gemm_convert (&self->gemm, numbers, bias, shape->n,
        self->gemm.full_scale);
  g_clear_pointer (&self->bias, g_bytes_unref);
  self->bias = g_bytes_new_take (numbers, size);
}

gboolean
gst_cl_matmul_op_set_rows (GstCLOp *op, guint rows,
    const GstCLSchedule *schedule, GError **error)
{
  MatmulOp *self = (MatmulOp *) op;
  GstCLMatmulShape *shape = &self->gemm.shape;

  self->schedule = schedule;
  shape->m = rows;
  gst_cl_layout_init_matrix (&op->band_layout.input, shape->k, rows, 1,
      shape->data_size);
  gst_cl_layout_init_matrix (&op->band_layout.output, shape->n, rows, 1,
      shape->data_size);
  return split_into_bands (self, FALSE, error);
}
