/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclgemm.h"

#include "tiling/gstclloadbalance.h"
#include "gstclsources.h"

/* What the tensor cores' kernel reads of A at a time, in bytes. */
#define WORD_SIZE 16
/* Spans of k start on a slab of any kernel. */
#define SPAN_GRAIN 128
/* The last arguments of a product, which only stream-K takes. */
#define STREAM_ARGUMENTS 3

static const gchar *const type_names[] = {
  [GST_MATRIX_TYPE_INT16] = "short",
  [GST_MATRIX_TYPE_INT32] = "int",
  [GST_MATRIX_TYPE_FLOAT16] = "half",
  [GST_MATRIX_TYPE_FLOAT32] = "float",
  [GST_MATRIX_TYPE_FLOAT64] = "double",
};

static const GstCLLimits *
limits_of (const GstCLGemm *self)
{
  return &self->context->device.limits;
}

/* A CPU reads unaligned addresses just as fast. */
static guint
alignment_of_rows (const GstCLGemm *self, guint64 length)
{
  const guint size = self->shape.data_size;

  return length % 4 == 0 && limits_of (self)->family == GST_CL_FAMILY_GPU
      ? MIN (4 * size, WORD_SIZE)
      : size;
}

static gchar *
describe_numbers (const GstCLGemm *self, const GstCLPackShape *b,
    gboolean a_aligned)
{
  const gboolean is_double = self->shape.sum_size == 8;
  const gboolean half_weights = b->number_size == 2 && !b->widen;
  const gchar *sum = is_double ? "double" : "float";

  return g_strdup_printf (
      "-DDATA=%s -DDATA_IS_HALF=%d -DDATA_IS_INTEGER=%d -DWEIGHT=%s "
      "-DWEIGHT_IS_HALF=%d -DSUM=%s -DSUM_IS_DOUBLE=%d -DA_ALIGNED=%d",
      type_names[self->type], self->type == GST_MATRIX_TYPE_FLOAT16,
      self->type < GST_MATRIX_TYPE_FLOAT16, half_weights ? "half" : sum,
      half_weights, sum, is_double, a_aligned);
}

/* Tensor cores read A in rows of whole words. */
static gboolean
needs_copy (const GstCLMatmulShape *shape)
{
  return shape->transpose_a ||
      (guint64) shape->k * shape->data_size % WORD_SIZE != 0;
}
static GstCLPackShape
shape_of_copy (const GstCLMatmulShape *shape)
{
  const guint grain = WORD_SIZE / shape->data_size;

  return (GstCLPackShape){
    .rows = shape->m,
    .columns = shape->k,
    .batch = shape->batch,
    .transposed = shape->transpose_a,
    .number_size = shape->data_size,
    .packing = { .width = gst_cl_round_up (shape->k, grain),
        .depth = shape->m },
  };
}

static gboolean
has_room_for_copy (const GstCLGemm *self)
{
  const GstCLPackShape copy = shape_of_copy (&self->shape);

  return !self->shape.any_rows && self->shape.k < G_MAXINT &&
      gst_cl_pack_shape_get_size (&copy) <= limits_of (self)->max_alloc;
}

/* Plans the main kernel; GST_CL_MATMUL_TILED stands for any portable one. It
 * fails if B would not fit once it is padded. */
static gboolean
plan_kernel (GstCLGemm *self, const GstCLPlanParams *plan_params,
    GstCLMatmulAlgorithm wanted, GstCLPackShape *b, GError **error)
{
  const GstCLLimits *limits = limits_of (self);
  const GstCLPackShape copy = shape_of_copy (&self->shape);
  const gboolean on_tensor_cores = wanted != GST_CL_MATMUL_TILED;
  const gboolean copies_a = on_tensor_cores && needs_copy (&self->shape);
  GstCLMatmulShape shape = self->shape;

  if (copies_a) {
    shape.k = copy.packing.width;
    shape.transpose_a = FALSE;
  }

  const guint a_alignment = on_tensor_cores
      ? WORD_SIZE
      : alignment_of_rows (self, shape.transpose_a ? shape.m : shape.k);
  self->a_alignment = copies_a ? shape.data_size : a_alignment;
  self->c_alignment = alignment_of_rows (self, shape.n);

  const GstCLTiling tiling = wanted == GST_CL_MATMUL_WARPGROUPS
      ? gst_cl_matmul_warpgroup_tiling (&shape)
      : wanted == GST_CL_MATMUL_TENSOR
      ? gst_cl_matmul_tensor_tiling (&shape, limits)
      : gst_cl_matmul_tiling (&shape, limits);
  g_autofree gchar *types =
      describe_numbers (self, b, a_alignment > shape.data_size);
  g_autofree gchar *options = g_strdup_printf (
      "%s -DC_ALIGNED=%d -DTRANSPOSE_A=%d -DPTX=%u -DSPLIT_FLOATS=%d", types,
      self->c_alignment > shape.data_size, shape.transpose_a,
      on_tensor_cores ? limits->compute_capability : 0,
      on_tensor_cores && shape.split_floats);
  const GstCLProgramSources sources = {
    .before = { gst_cl_source_common, gst_cl_source_matmul_numbers,
        gst_cl_source_matmul_product,
        wanted == GST_CL_MATMUL_TENSOR ? gst_cl_source_matmul_mma : NULL,
        on_tensor_cores ? NULL : gst_cl_source_matmul_stream },
    .options = options,
    .patch_binary = wanted == GST_CL_MATMUL_WARPGROUPS
        ? gst_cl_matmul_patch_for_sm_90a
        : NULL,
  };

  gst_cl_gemm_clear (self);
  self->kernel =
      gst_cl_tiled_kernel_new (plan_params, &tiling, &sources, error);
  if (self->kernel == NULL)
    return FALSE;

  b->packing = gst_cl_matmul_panels (&shape, &self->kernel->plan);
  return gst_cl_limits_check_alloc (limits, gst_cl_pack_shape_get_size (b), "B",
             error) &&
      (!copies_a ||
          gst_cl_packer_init (&self->a_copy, plan_params, &copy, error));
}

static gboolean
plan_on_tensor_cores (GstCLGemm *self, const GstCLPlanParams *plan_params,
    GstCLPrecision precision, GstCLPackShape *b)
{
  GstCLMatmulShape *shape = &self->shape;
  const guint forced = plan_params->constraints.tile_size;

  if (self->type == GST_MATRIX_TYPE_FLOAT32
          ? precision == GST_CL_PRECISION_FULL
          : self->type < GST_MATRIX_TYPE_FLOAT16)
    return FALSE;

  shape->split_floats = self->type == GST_MATRIX_TYPE_FLOAT32 &&
      precision == GST_CL_PRECISION_SPLIT;
  if (!gst_cl_matmul_suits_tensor_cores (shape, limits_of (self)) ||
      (forced != 0 && forced != 64 && forced != 128) ||
      (needs_copy (shape) && !has_room_for_copy (self)))
    return FALSE;
  return (forced != 64 &&
             gst_cl_matmul_suits_warpgroups (shape, limits_of (self)) &&
             plan_kernel (self, plan_params, GST_CL_MATMUL_WARPGROUPS, b,
                 NULL)) ||
      plan_kernel (self, plan_params, GST_CL_MATMUL_TENSOR, b, NULL);
}

static gboolean
plan_portably (GstCLGemm *self, const GstCLPlanParams *plan_params,
    GstCLPackShape *b, GError **error)
{
  g_autoptr (GError) failure = NULL;

  if (plan_kernel (self, plan_params, GST_CL_MATMUL_TILED, b, &failure))
    return TRUE;
  if (self->kernel == NULL) {
    g_propagate_error (error, g_steal_pointer (&failure));
    return FALSE;
  }

  self->shape.unpadded = TRUE;
  return plan_kernel (self, plan_params, GST_CL_MATMUL_TILED, b, error);
}

GstCLTiledKernel *
gst_cl_gemm_new_helper (const GstCLGemm *self,
    const GstCLPlanParams *plan_params, const GstCLTiling *tiling,
    const GstCLPackShape *b, GError **error)
{
  g_autofree gchar *options = describe_numbers (self, b, FALSE);
  const GstCLProgramSources sources = {
    .before = { gst_cl_source_common, gst_cl_source_matmul_numbers },
    .options = options,
  };
  GstCLPlanParams any_tile = *plan_params;

  gst_cl_constraints_make_auxiliary (&any_tile.constraints);
  return gst_cl_tiled_kernel_new (&any_tile, tiling, &sources, error);
}

static GstCLTiledKernel *
new_join (const GstCLGemm *self, const GstCLPlanParams *plan_params,
    const GstCLPackShape *b, GError **error)
{
  const GstCLPlan *plan = &self->kernel->plan;
  const GstCLJoinShape shape = { &self->shape, plan };
  const GstCLTiling tiling = gst_cl_matmul_join_tiling (&shape);
  g_autofree gchar *types = describe_numbers (self, b, FALSE);
  g_autofree gchar *options = g_strdup_printf (
      "%s -DC_ALIGNED=%d -DSPLIT_K=0 -DPART_WIDTH=%u -DPART_HEIGHT=%u "
      "-DK_STEP=%u",
      types, self->c_alignment > self->shape.data_size, plan->tile_width,
      plan->tile_height, GST_CL_MATMUL_PLAN (plan)->k_step);
  const GstCLProgramSources sources = {
    .before = { gst_cl_source_common, gst_cl_source_matmul_numbers,
        gst_cl_source_matmul_product, gst_cl_source_matmul_stream },
    .options = options,
  };
  GstCLPlanParams any_tile = *plan_params;

  gst_cl_constraints_make_auxiliary (&any_tile.constraints);
  return gst_cl_tiled_kernel_new (&any_tile, &tiling, &sources, error);
}

static gboolean
shares_tiles (const GstCLGemm *self)
{
  return GST_CL_MATMUL_PLAN (&self->kernel->plan)->share_steps != 0;
}

gboolean
gst_cl_gemm_plan (GstCLGemm *self, const GstCLPlanParams *plan_params,
    GstCLPrecision precision, GstCLPackShape *b, GError **error)
{
  if (!plan_on_tensor_cores (self, plan_params, precision, b) &&
      !plan_portably (self, plan_params, b, error))
    return FALSE;
  if (GST_CL_MATMUL_PLAN (&self->kernel->plan)->splits == 1)
    return TRUE;
  self->reduce = shares_tiles (self)
      ? new_join (self, plan_params, b, error)
      : gst_cl_gemm_new_helper (self, plan_params, &gst_cl_matmul_reduce_tiling,
            b, error);
  return self->reduce != NULL;
}

void
gst_cl_gemm_clear (GstCLGemm *self)
{
  g_clear_pointer (&self->kernel, gst_cl_tiled_kernel_free);
  g_clear_pointer (&self->reduce, gst_cl_tiled_kernel_free);
  gst_cl_packer_clear (&self->a_copy);
}

void
gst_cl_gemm_convert (const GstCLGemm *self, gpointer sums,
    const gdouble *numbers, gsize count, gdouble scale)
{
  for (gsize i = 0; i < count; i++) {
    if (self->shape.sum_size == 8)
      ((gdouble *) sums)[i] = numbers[i] * scale;
    else
      ((gfloat *) sums)[i] = (gfloat) (numbers[i] * scale);
  }
}

typedef union
{
  cl_float narrow;
  cl_double wide;
} Alpha;

static Alpha
alpha_of (const GstCLGemm *self)
{
  return self->shape.sum_size == 8
      ? (Alpha){ .wide = self->alpha }
      : (Alpha){ .narrow = (cl_float) self->alpha };
}

static gboolean
reduce (GstCLGemm *self, GstCLCommands *commands, guint splits,
    const GstCLPlane *c, GError **error)
{
  const GstCLMatmulShape *shape = &self->shape;
  const guint count = shape->m * shape->n;
  const guint run = self->reduce->plan.tile_width;
  const Alpha alpha = alpha_of (self);
  const GstCLKernelArg arguments[] = {
    GST_CL_KERNEL_ARG (cl_mem, self->store->partial_sums.buffer),
    GST_CL_KERNEL_ARG (cl_mem, c->buffer),
    GST_CL_KERNEL_ARG (cl_ulong, c->offset / shape->data_size),
    GST_CL_KERNEL_ARG (cl_mem, self->bias),
    { shape->sum_size, &alpha },
    GST_CL_KERNEL_ARG (cl_uint, count),
    GST_CL_KERNEL_ARG (cl_uint, shape->n),
    GST_CL_KERNEL_ARG (cl_uint, splits),
  };
  const GstCLGrid grid = {
    .groups = { gst_cl_div_up (count, run), 1, shape->batch },
    .group_cost = (guint64) run * splits,
  };

  return gst_cl_tiled_kernel_launch (self->reduce, commands, arguments,
      G_N_ELEMENTS (arguments), &grid, error);
}

static guint64
cost_of_tile (const GstCLGemm *self, guint span)
{
  const GstCLPlan *plan = &self->kernel->plan;
  /* Most GPUs take many times as long for float64. */
  const guint weight = self->shape.sum_size == 8 ? 8 : 1;

  return (guint64) plan->tile_width * plan->tile_height * span * weight;
}

static GstCLGrid
grid_of (const GstCLGemm *self, guint splits, guint span)
{
  const GstCLMatmulShape *shape = &self->shape;
  const GstCLPlan *plan = &self->kernel->plan;
  const GstCLGrid grid = {
    .groups = { gst_cl_div_up (shape->n, plan->tile_width),
        gst_cl_div_up (shape->m, plan->tile_height), shape->batch * splits },
    .group_cost = cost_of_tile (self, span),
  };

  if (GST_CL_MATMUL_PLAN (plan)->algorithm == GST_CL_MATMUL_THIN)
    return gst_cl_grid_fold (gst_cl_div_up (shape->m * shape->batch,
                                 plan->tile_height),
        grid.group_cost);
  return grid;
}

/* Both kernels of stream-K take the same @arguments. */
static gboolean
launch_stream (GstCLGemm *self, GstCLCommands *commands,
    const GstCLKernelArg *arguments, guint n_arguments, GError **error)
{
  const GstCLMatmulShape *shape = &self->shape;
  const GstCLPlan *plan = &self->kernel->plan;
  const GstCLMatmulPlan *own = GST_CL_MATMUL_PLAN (plan);
  const guint run = self->reduce->plan.tile_width;
  const GstCLGrid shares = {
    .groups = { own->whole_tiles + gst_cl_count_shares (shape, plan), 1, 1 },
    .group_cost = cost_of_tile (self,
        own->whole_tiles > 0 ? shape->k : own->share_steps * own->k_step),
    .is_followed = TRUE,
  };
  const GstCLGrid joins = {
    .groups = { gst_cl_div_up (plan->tile_width * plan->tile_height / 4, run),
        gst_cl_count_shared_tiles (shape, plan), 1 },
    .group_cost = (guint64) 4 * run * own->splits,
  };

  return gst_cl_tiled_kernel_launch (self->kernel, commands, arguments,
             n_arguments, &shares, error) &&
      gst_cl_tiled_kernel_launch (self->reduce, commands, arguments,
          n_arguments, &joins, error);
}

gboolean
gst_cl_gemm_enqueue (GstCLGemm *self, GstCLCommands *commands,
    const GstCLPlane *a, guint64 first_entry, const GstCLPlane *c,
    GError **error)
{
  const GstCLMatmulShape *shape = &self->shape;
  GstCLScratch *a_copy = &self->store->a_copy;
  GstCLScratch *partial = &self->store->partial_sums;
  const gboolean copies_a = self->a_copy.kernel != NULL;
  const GstCLPlan *plan = &self->kernel->plan;
  const GstCLMatmulPlan *own = GST_CL_MATMUL_PLAN (plan);
  const gboolean is_stream = self->reduce != NULL && shares_tiles (self);
  const gboolean is_split = self->reduce != NULL && !is_stream;
  const guint k = copies_a ? self->a_copy.shape.packing.width : shape->k;
  const guint span = is_split
      ? gst_cl_round_up (gst_cl_div_up (k, own->splits), SPAN_GRAIN)
      : k;
  const guint splits = gst_cl_div_up (k, span);

  if (copies_a &&
      !gst_cl_packer_enqueue (&self->a_copy, commands, a, a_copy, error))
    return FALSE;
  if ((is_split || is_stream) &&
      !gst_cl_scratch_grow (partial,
          is_stream
              ? gst_cl_size_of_parts (shape, plan)
              : shape->batch * splits * shape->m * shape->n * shape->sum_size,
          NULL, self->context, error))
    return FALSE;

  const GstCLPackShape *b = &self->b.shape;
  const guint64 b_step = b->batch > 1 ? gst_cl_pack_shape_get_count (b) : 0;
  const Alpha alpha = alpha_of (self);
  const GstCLKernelArg arguments[] = {
    GST_CL_KERNEL_ARG (cl_mem, copies_a ? a_copy->buffer : a->buffer),
    GST_CL_KERNEL_ARG (cl_ulong, copies_a ? 0 : a->offset / shape->data_size),
    GST_CL_KERNEL_ARG (cl_mem, self->packed_b),
    GST_CL_KERNEL_ARG (cl_ulong, first_entry * b_step),
    GST_CL_KERNEL_ARG (cl_ulong, b_step),
    GST_CL_KERNEL_ARG (cl_mem, is_split ? partial->buffer : c->buffer),
    GST_CL_KERNEL_ARG (cl_ulong, is_split ? 0 : c->offset / shape->data_size),
    GST_CL_KERNEL_ARG (cl_mem, self->bias),
    { shape->sum_size, &alpha },
    GST_CL_KERNEL_ARG (cl_ulong, shape->batch),
    GST_CL_KERNEL_ARG (cl_ulong, shape->m),
    GST_CL_KERNEL_ARG (cl_uint, shape->n),
    GST_CL_KERNEL_ARG (cl_uint, k),
    GST_CL_KERNEL_ARG (cl_uint, splits),
    GST_CL_KERNEL_ARG (cl_uint, is_stream ? own->share_steps : span),
    GST_CL_KERNEL_ARG (cl_mem, partial->buffer),
    GST_CL_KERNEL_ARG (cl_uint, own->whole_tiles),
    GST_CL_KERNEL_ARG (cl_uint,
        gst_cl_count_tiles (shape, plan->tile_width, plan->tile_height)),
  };
  if (is_stream)
    return launch_stream (self, commands, arguments, G_N_ELEMENTS (arguments),
        error);

  const GstCLGrid grid = grid_of (self, splits, span);
  return gst_cl_tiled_kernel_launch (self->kernel, commands, arguments,
             G_N_ELEMENTS (arguments) - STREAM_ARGUMENTS, &grid, error) &&
      (!is_split || reduce (self, commands, splits, c, error));
}
