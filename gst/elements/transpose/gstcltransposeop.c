/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstcltransposeop.h"

#include "gstclplanetranspose.h"
#include "gstclsources.h"

/* Moving a byte takes as long as this many multiply-adds. */
#define BYTE_COST 32

/* Planes that one launch moves. On a GPU, a launch for each would take as long
 * again as the chroma of a 4K frame does. */
typedef struct
{
  guint first_plane;
  guint n_planes;
  GstCLTiledKernel *kernel;
} Pass;

typedef struct
{
  GstCLOp op;
  GstCLPlaneTranspose planes[GST_VIDEO_MAX_PLANES];
  Pass passes[GST_VIDEO_MAX_PLANES];
  guint n_passes;
} TransposeOp;

static gboolean
is_video (const GstCLOp *op)
{
  return op->band_layout.input.format != GST_VIDEO_FORMAT_UNKNOWN;
}

/* The geometry argument of the kernels. */
static cl_long8
geometry_of (const TransposeOp *self, guint plane, const GstCLPlane *input,
    const GstCLPlane *output)
{
  const GstCLPlaneTranspose *transpose = &self->planes[plane];
  const GstCLPlaneLayout *source = &self->op.input.layout.planes[plane];
  const gboolean video = is_video (&self->op);
  const cl_long width = transpose->shape.width;
  const cl_long height = transpose->shape.height;
  const cl_long source_width = video ? source->width
      : transpose->shape.swap_axes   ? height
                                     : width;
  const cl_long source_height = video ? source->height
      : transpose->shape.swap_axes    ? width
                                      : height;
  const cl_long from = video ? input->stride : transpose->source_stride;
  const cl_long to = video ? output->stride : transpose->target_stride;

  return (cl_long8){ {
      input->offset +
          (transpose->reverse_source_rows ? (source_height - 1) * from : 0),
      transpose->reverse_source_rows ? -from : from,
      output->offset + (transpose->reverse_target_rows ? (height - 1) * to : 0),
      transpose->reverse_target_rows ? -to : to,
      source_width,
      source_height,
      width,
      height,
  } };
}

static cl_long4
batch_vector (const guint64 values[GST_CL_BATCH_AXES], guint64 last)
{
  return (cl_long4){ { values[0], values[1], values[2], last } };
}

static GstCLGrid
grid_of (const TransposeOp *self, const Pass *pass)
{
  const GstCLPlan *plan = &pass->kernel->plan;
  const GstCLTransposePlan *own = GST_CL_TRANSPOSE_PLAN (plan);
  const GstCLTransposeShape *first = &self->planes[pass->first_plane].shape;
  GstCLGrid grid = {
    .groups[2] =
        pass->n_planes * gst_cl_div_up (first->batch, own->matrices_per_tile),
    .group_cost = (guint64) plan->tile_width * plan->tile_height *
        own->matrices_per_tile * first->element_size * BYTE_COST,
  };

  for (guint i = 0; i < pass->n_planes; i++) {
    const GstCLTransposeShape *shape =
        &self->planes[pass->first_plane + i].shape;
    const guint tile_width =
        MAX (plan->tile_width * first->element_size / shape->element_size, 1);

    grid.groups[0] = MAX (grid.groups[0],
        gst_cl_div_up (shape->width - own->overlap, tile_width - own->overlap));
    grid.groups[1] =
        MAX (grid.groups[1], gst_cl_div_up (shape->height, plan->tile_height));
  }
  return grid;
}

static gboolean
enqueue_pass (const TransposeOp *self, const Pass *pass,
    GstCLCommands *commands, const GstCLPlane *input, const GstCLPlane *output,
    GError **error)
{
  const GstCLPlaneTranspose *transpose = &self->planes[pass->first_plane];
  const GstCLGrid grid = grid_of (self, pass);
  const cl_long4 batch[] = {
    batch_vector (transpose->batch_sizes, transpose->shape.batch),
    batch_vector (transpose->source_steps, 0),
    batch_vector (transpose->target_steps, 0),
  };
  cl_long8 geometries[GST_VIDEO_MAX_PLANES];
  GstCLKernelArg
      arguments[3 * G_N_ELEMENTS (geometries) + G_N_ELEMENTS (batch)];
  GstCLKernelArg *next = arguments;

  for (guint i = 0; i < GST_VIDEO_MAX_PLANES; i++) {
    const guint plane = pass->first_plane + MIN (i, pass->n_planes - 1);

    geometries[i] = geometry_of (self, plane, &input[plane], &output[plane]);
    *next++ = (GstCLKernelArg){ sizeof (cl_mem), &input[plane].buffer };
    *next++ = (GstCLKernelArg){ sizeof (cl_mem), &output[plane].buffer };
    *next++ = (GstCLKernelArg){ sizeof geometries[i], &geometries[i] };
  }
  for (guint i = 0; i < G_N_ELEMENTS (batch); i++)
    *next++ = (GstCLKernelArg){ sizeof batch[i], &batch[i] };

  return gst_cl_tiled_kernel_launch (pass->kernel, commands, arguments,
      G_N_ELEMENTS (arguments), &grid, error);
}

static gboolean
enqueue (GstCLOp *op, GstCLCommands *commands, const GstCLPlane *input,
    const GstCLPlane *output, GError **error)
{
  const TransposeOp *self = (TransposeOp *) op;

  for (guint i = 0; i < self->n_passes; i++) {
    if (!enqueue_pass (self, &self->passes[i], commands, input, output, error))
      return FALSE;
  }
  return TRUE;
}

static void
transpose_op_free (GstCLOp *op)
{
  TransposeOp *self = (TransposeOp *) op;

  for (guint i = 0; i < self->n_passes; i++)
    g_clear_pointer (&self->passes[i].kernel, gst_cl_tiled_kernel_free);
  g_free (self);
}

/* The largest power of two, up to 8, that divides everything or-ed in @sizes.
 */
static guint
alignment_of (guint64 sizes)
{
  sizes |= 8;
  return sizes & -sizes;
}

/* What all rows of one side start on a multiple of. */
static guint
row_alignment (const GstCLOp *op, const GstCLLayout *layout, guint64 stride,
    const guint64 steps[GST_CL_BATCH_AXES])
{
  guint64 sizes = layout->size | stride | steps[0] | steps[1] | steps[2];

  for (guint i = 0; is_video (op) && i < layout->n_planes; i++)
    sizes |= layout->planes[i].offset | layout->planes[i].stride;
  return alignment_of (sizes);
}

/* Requires word alignment of @operand if its layout allows that. Returns TRUE
 * if its rows may start inside a word. */
static gboolean
ask_alignment (GstCLOperand *operand, guint has, guint word_size, guint unit)
{
  operand->alignment =
      MAX (operand->alignment, has >= word_size ? word_size : unit);
  return has < word_size;
}

static gchar *
describe_pass (TransposeOp *self, const Pass *pass, gboolean in_words)
{
  static const gchar *const
      types[] = { [1] = "uchar", [2] = "ushort", [4] = "uint", [8] = "ulong" };
  GstCLOp *op = &self->op;
  const GstCLPlaneTranspose *transpose = &self->planes[pass->first_plane];
  const guint size = transpose->shape.element_size;
  const guint later_size = transpose[pass->n_planes - 1].shape.element_size;
  const guint unit = alignment_of (size | later_size);
  const guint word_size =
      in_words ? gst_cl_transpose_word_size (&transpose->shape) : unit;
  gboolean loose_source = ask_alignment (&op->input,
      row_alignment (op, &op->input.layout, transpose->source_stride,
          transpose->source_steps),
      word_size, unit);
  const gboolean loose_target = ask_alignment (&op->output,
      row_alignment (op, &op->output.layout, transpose->target_stride,
          transpose->target_steps),
      word_size, unit);

  /* The strides of video always fit an int. */
  const guint64 longest_stride =
      MAX (transpose->source_stride, transpose->target_stride);

  /* A mirror starts each row from its end. */
  for (guint i = 0; transpose->mirror && i < pass->n_planes; i++)
    loose_source |= transpose[i].shape.width * transpose[i].shape.element_size %
            word_size !=
        0;

  return g_strdup_printf (
      "-DELEMENT_SIZE=%u -DLATER_SIZE=%u -DUNIT=%s -DSWAP_AXES=%d -DMIRROR=%d "
      "-DMANY_PLANES=%d -DBATCH_RANK=%u -DPAIRS=%d -DSAMPLE_SIZE=%u "
      "-DBIG_ENDIAN_SAMPLES=%d -DLUMA=%d -DODD_WIDTH=%d -DWORD_SIZE=%u "
      "-DLOOSE_SOURCE=%d -DLOOSE_TARGET=%d -DSTRIDE=%s",
      size, later_size, types[unit], transpose->shape.swap_axes,
      transpose->mirror, pass->n_planes > 1, transpose->batch_rank,
      transpose->shape.pairs, transpose->sample_size, transpose->big_endian,
      transpose->luma, transpose->odd_width, word_size, loose_source,
      loose_target, longest_stride <= G_MAXINT ? "int" : "long");
}

static gboolean
build_pass (TransposeOp *self, Pass *pass, const GstCLPlanParams *plan_params,
    GError **error)
{
  const GstCLLimits *limits = &plan_params->context->device.limits;
  const gboolean in_words = limits->family == GST_CL_FAMILY_GPU;
  const GstCLPlaneTranspose *planes = &self->planes[pass->first_plane];
  GstCLTransposeShape shape = planes[0].shape;
  g_autofree gchar *options = describe_pass (self, pass, in_words);
  const GstCLProgramSources sources = {
    .before = { gst_cl_source_common, gst_cl_source_transpose_planes,
        in_words ? gst_cl_source_transpose_words : NULL },
    .options = options,
  };

  shape.later_size = planes[pass->n_planes - 1].shape.element_size;
  const GstCLTiling tiling = gst_cl_transpose_tiling (&shape, limits);
  pass->kernel =
      gst_cl_op_new_kernel (&self->op, plan_params, &tiling, &sources, error);
  return pass->kernel != NULL;
}

/* GPU kernels take a second size of element, as the chroma of NV12 has. */
static gboolean
can_join (const TransposeOp *self, const Pass *pass, guint plane,
    GstCLKernelFamily family)
{
  const GstCLTransposeShape *last = &self->planes[plane - 1].shape;
  const GstCLTransposeShape *next = &self->planes[plane].shape;

  return family == GST_CL_FAMILY_GPU && next->pairs == last->pairs &&
      (next->element_size == last->element_size ||
          (pass->n_planes == 1 && !next->pairs &&
              next->element_size == 2 * last->element_size &&
              next->element_size <= 4));
}

static void
group_planes (TransposeOp *self, GstCLKernelFamily family)
{
  Pass *pass = NULL;

  for (guint plane = 0; plane < self->op.input.layout.n_planes; plane++) {
    if (pass == NULL || !can_join (self, pass, plane, family)) {
      pass = &self->passes[self->n_passes++];
      pass->first_plane = plane;
    }
    pass->n_planes++;
  }
}

static GstCLBandLayout
band_layout_of (const GstCLTransposeParams *params)
{
  const GstCLPermutation *permutation = &params->permutation;
  const guint64 sizes[] = { params->input->width, params->input->height,
    MAX (params->outer_dimensions[0], 1),
    MAX (params->outer_dimensions[1], 1) };
  GstCLBandLayout band_layout = { .input = *params->input,
    .output = *params->output };

  for (guint i = 0; i < GST_CL_PERMUTED_AXES; i++)
    band_layout.axes[i] = (GstCLBandAxis){
      .size = sizes[permutation->source[i]],
      .source = permutation->source[i],
      .reversed = permutation->reversed[i],
    };
  band_layout.axes[GST_CL_PERMUTED_AXES] = (GstCLBandAxis){
    .size = params->input->batch / sizes[2] / sizes[3],
    .source = GST_CL_PERMUTED_AXES,
  };
  return band_layout;
}

static void
lay_out_band (GstCLOp *op)
{
  const GstCLBandLayout *band_layout = &op->band_layout;
  const GstCLBandAxis *axes = band_layout->axes;
  GstVideoInfo info;

  if (is_video (op)) {
    gst_video_info_set_format (&info, band_layout->input.format,
        axes[axes[0].source].length, axes[axes[1].source].length);
    gst_cl_layout_init_video (&op->input.layout, &info);
    gst_video_info_set_format (&info, band_layout->output.format,
        axes[0].length, axes[1].length);
    gst_cl_layout_init_video (&op->output.layout, &info);
    return;
  }

  /* The GstCLPlaneTranspose has the shape, so the layouts need only the size.
   */
  guint count = 1;
  for (guint i = 0; i < GST_CL_MAX_AXES; i++)
    count *= axes[i].length;
  gst_cl_layout_init_matrix (&op->input.layout, count, 1, 1,
      band_layout->input.planes[0].element_size);
  op->output.layout = op->input.layout;
}

GstCLOp *
gst_cl_transpose_op_new (const GstCLPlanParams *plan_params,
    const GstCLTransposeParams *params, GError **error)
{
  const GstCLLimits *limits = &plan_params->context->device.limits;
  TransposeOp *self = g_new0 (TransposeOp, 1);
  g_autoptr (GstCLOp) op = &self->op;

  gst_cl_op_init (op, params->input, params->output);
  op->band_layout = band_layout_of (params);
  op->enqueue = enqueue;
  op->free = transpose_op_free;
  if (!gst_cl_band_layout_fit (&op->band_layout, limits,
          plan_params->constraints.in_bands, error))
    return NULL;
  if (op->band_layout.n_bands > 1)
    lay_out_band (op);

  if (!is_video (op))
    gst_cl_plane_transpose_init_tensor (&self->planes[0], &op->band_layout);
  for (guint i = 0; is_video (op) && i < op->input.layout.n_planes; i++)
    gst_cl_plane_transpose_init_plane (&self->planes[i], &op->input.layout,
        &op->output.layout, i, &params->permutation);

  group_planes (self, limits->family);
  for (guint i = 0; i < self->n_passes; i++) {
    if (!build_pass (self, &self->passes[i], plan_params, error))
      return NULL;
  }
  return g_steal_pointer (&op);
}
