/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclfadepass.h"

/* Bounds the factors of one launch. */
#define MAX_FACTORS_SIZE ((guint64) 256 << 10)

/* Some rows of a run, and where they lie in A and in the product. */
typedef struct
{
  const GstCLScheduleRun *run;
  guint skipped;
  guint length;
  GstCLPlane a;
  GstCLPlane c;
} Rows;

GstCLFadePass *
gst_cl_fade_pass_new (const GstCLGemm *gemm, const GstCLPlanParams *plan_params,
    GError **error)
{
  const GstCLTiling tiling = gst_cl_matmul_fade_tiling (&gemm->shape);
  GstCLFadePass *pass = g_new0 (GstCLFadePass, 1);
  GstCLPackShape b = gemm->b.shape;

  for (guint i = 0; i < GST_CL_MAX_TERMS; i++)
    pass->terms[i] = gst_cl_constant_buffer_new (gemm->context);
  pass->factors = gst_cl_constant_buffer_new (gemm->context);
  gst_cl_constant_buffer_reserve (pass->factors, MAX_FACTORS_SIZE);

  b.transposed = FALSE;
  pass->kernel = gst_cl_gemm_new_helper (gemm, plan_params, &tiling, &b, error);
  if (pass->kernel == NULL ||
      !gst_cl_packer_init (&pass->packer, plan_params, &b, error))
    g_clear_pointer (&pass, gst_cl_fade_pass_free);
  return pass;
}

void
gst_cl_fade_pass_free (GstCLFadePass *pass)
{
  g_clear_pointer (&pass->kernel, gst_cl_tiled_kernel_free);
  for (guint i = 0; i < GST_CL_MAX_TERMS; i++)
    gst_cl_constant_buffer_unref (pass->terms[i]);
  gst_cl_constant_buffer_unref (pass->factors);
  gst_cl_packer_clear (&pass->packer);
  gst_cl_scratch_clear (&pass->packed);
  g_free (pass);
}

/* Uploads @count @numbers as sums, followed by @bias unless that is NULL. */
static cl_mem
upload (GstCLConstantBuffer *buffer, const GstCLGemm *gemm,
    const gdouble *numbers, gsize count, const gdouble *bias,
    GstCLCommands *commands, GError **error)
{
  const gsize size = gemm->shape.sum_size;
  const gsize all = count + (bias != NULL ? gemm->shape.n : 0);
  /* The product's kernels read a bias in quads. */
  const gsize padded = count == 0 ? gst_cl_round_up (all, 4) : all;
  g_autofree guint8 *sums = g_malloc0_n (padded, size);

  gst_cl_gemm_convert (gemm, sums, numbers, count, 1);
  gst_cl_gemm_convert (gemm, sums + count * size, bias, all - count,
      gemm->full_scale);
  return gst_cl_constant_buffer_update (buffer, sums, padded * size, commands,
      error);
}

static const gdouble *
bias_of (GBytes *weights, const GstCLGemm *gemm)
{
  return (const gdouble *) g_bytes_get_data (weights, NULL) +
      (gsize) gemm->shape.k * gemm->shape.n;
}

static gboolean
upload_terms (GstCLFadePass *pass, const GstCLGemm *gemm,
    const GstCLScheduleRun *run, cl_mem terms[GST_CL_MAX_TERMS],
    GstCLCommands *commands, GError **error)
{
  for (guint i = 0; i < GST_CL_MAX_TERMS; i++) {
    terms[i] = i >= run->n_terms
        ? terms[0]
        : upload (pass->terms[i], gemm, g_bytes_get_data (run->terms[i], NULL),
              (gsize) gemm->shape.k * gemm->shape.n,
              bias_of (run->terms[i], gemm), commands, error);
    if (terms[i] == NULL)
      return FALSE;
  }
  return TRUE;
}

static gboolean
enqueue_steady (GstCLFadePass *pass, const GstCLGemm *gemm, const Rows *rows,
    cl_mem weights, GstCLCommands *commands, GError **error)
{
  GstCLGemm part = *gemm;

  part.shape.m = rows->length;
  part.alpha = rows->run->alpha;
  part.bias = upload (pass->factors, gemm, NULL, 0,
      bias_of (rows->run->terms[0], gemm), commands, error);
  if (part.bias == NULL ||
      !gst_cl_packer_enqueue (&pass->packer, commands,
          &(GstCLPlane){ .buffer = weights }, &pass->packed, error))
    return FALSE;
  part.packed_b = pass->packed.buffer;
  return gst_cl_gemm_enqueue (&part, commands, &rows->a, 0, &rows->c, error);
}

static gboolean
launch (GstCLFadePass *pass, const GstCLGemm *gemm, const Rows *rows,
    const cl_mem terms[GST_CL_MAX_TERMS], cl_mem factors,
    GstCLCommands *commands, GError **error)
{
  const GstCLMatmulShape *shape = &gemm->shape;
  const guint height = pass->kernel->plan.tile_height;
  const GstCLKernelArg arguments[] = {
    GST_CL_KERNEL_ARG (cl_mem, rows->a.buffer),
    GST_CL_KERNEL_ARG (cl_ulong, rows->a.offset / shape->data_size),
    GST_CL_KERNEL_ARG (cl_mem, rows->c.buffer),
    GST_CL_KERNEL_ARG (cl_ulong, rows->c.offset / shape->data_size),
    GST_CL_KERNEL_ARG (cl_mem, terms[0]),
    GST_CL_KERNEL_ARG (cl_mem, terms[1]),
    GST_CL_KERNEL_ARG (cl_mem, terms[2]),
    GST_CL_KERNEL_ARG (cl_uint, rows->run->n_terms),
    GST_CL_KERNEL_ARG (cl_mem, factors),
    GST_CL_KERNEL_ARG (cl_uint, rows->length),
    GST_CL_KERNEL_ARG (cl_uint, shape->n),
    GST_CL_KERNEL_ARG (cl_uint, shape->k),
  };
  const GstCLGrid grid = {
    .groups = { MAX (gst_cl_div_up (rows->length, height), 1), 1, 1 },
    /* It loads a weight for each multiply-add. */
    .group_cost = (guint64) height * shape->n * shape->k * GST_CL_MAX_TERMS * 8,
  };

  return gst_cl_tiled_kernel_launch (pass->kernel, commands, arguments,
      G_N_ELEMENTS (arguments), &grid, error);
}

gboolean
gst_cl_fade_pass_warm_up (GstCLFadePass *pass, const GstCLGemm *gemm,
    GstCLCommands *commands, const GstCLPlane *a, const GstCLPlane *c,
    GError **error)
{
  const cl_mem unread[] = { gemm->bias, gemm->bias, gemm->bias };
  const Rows none = { .run = &(GstCLScheduleRun){ 0 }, .a = *a, .c = *c };

  if (!pass->has_launched)
    pass->has_launched =
        launch (pass, gemm, &none, unread, gemm->bias, commands, error);
  return pass->has_launched;
}

static void
skip_rows (Rows *rows, const GstCLMatmulShape *shape, guint count)
{
  rows->a.offset += (gsize) count * shape->k * shape->data_size;
  rows->c.offset += (gsize) count * shape->n * shape->data_size;
}

static gboolean
enqueue_fading (GstCLFadePass *pass, const GstCLGemm *gemm,
    const GstCLSchedule *schedule, Rows rows,
    const cl_mem terms[GST_CL_MAX_TERMS], GstCLCommands *commands,
    GError **error)
{
  const gsize in_row = (gsize) 2 * rows.run->n_terms;
  const guint64 room =
      MIN (MAX_FACTORS_SIZE, gemm->context->device.limits.max_alloc);
  const guint most = MAX (room / in_row / gemm->shape.sum_size, 1);

  for (guint left = rows.length; left > 0; left -= rows.length) {
    rows.length = MIN (left, most);

    cl_mem factors = upload (pass->factors, gemm,
        &g_array_index (schedule->factors, gdouble,
            rows.run->first_factor + rows.skipped * in_row),
        rows.length * in_row, NULL, commands, error);
    if (factors == NULL ||
        !launch (pass, gemm, &rows, terms, factors, commands, error))
      return FALSE;
    rows.skipped += rows.length;
    skip_rows (&rows, &gemm->shape, rows.length);
  }
  return TRUE;
}

gboolean
gst_cl_fade_pass_enqueue (GstCLFadePass *pass, const GstCLGemm *gemm,
    const GstCLSchedule *schedule, guint first_row, GstCLCommands *commands,
    const GstCLPlane *a, const GstCLPlane *c, GError **error)
{
  for (guint i = 0; i < schedule->runs->len; i++) {
    const GstCLScheduleRun *run =
        &g_array_index (schedule->runs, GstCLScheduleRun, i);
    const guint start = MAX (run->start, first_row);
    const guint end = MIN (run->start + run->length, first_row + gemm->shape.m);
    cl_mem terms[GST_CL_MAX_TERMS] = { NULL };

    if (start >= end)
      continue;

    Rows rows = { run, start - run->start, end - start, *a, *c };
    skip_rows (&rows, &gemm->shape, start - first_row);
    if (!upload_terms (pass, gemm, run, terms, commands, error) ||
        !(run->is_steady
                ? enqueue_steady (pass, gemm, &rows, terms[0], commands, error)
                : enqueue_fading (pass, gemm, schedule, rows, terms, commands,
                      error)))
      return FALSE;
  }
  return TRUE;
}
