/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The kernels of one product of matrices: which are chosen, and their launches.
 * For one thread and one queue. */
#pragma once

#include "gstclmatmulop.h"
#include "gstclmatmulstore.h"

typedef struct
{
  GstCLContext *context;
  GstMatrixType type;
  /* Of one band. With any_rows, m may change between runs. */
  GstCLMatmulShape shape;
  GstCLTiledKernel *kernel;
  /* What a bias of 1 is in the numbers of the result. */
  gdouble full_scale;
  /* These stay from one A to the next, and belong to the operation. The bias is
   * in the type that is summed in, padded to a multiple of four. */
  GstCLMatmulStore *store;
  GstCLPacker b;
  cl_mem packed_b;
  cl_mem bias;
  gdouble alpha;
  /* For a kernel that cannot read A as it is stored. */
  GstCLPacker a_copy;
  /* For a kernel that splits k, or shares tiles. */
  GstCLTiledKernel *reduce;
  /* What the kernel needs of the addresses of A and of the result. */
  guint a_alignment;
  guint c_alignment;
} GstCLGemm;

/* Plans the product whose first three members are set. @b gets its packing. */
gboolean gst_cl_gemm_plan (GstCLGemm *self, const GstCLPlanParams *plan_params,
    GstCLPrecision precision, GstCLPackShape *b, GError **error);
void gst_cl_gemm_clear (GstCLGemm *self);

/* Compiles a further kernel on the numbers of this product and its @b. */
GstCLTiledKernel *gst_cl_gemm_new_helper (const GstCLGemm *self,
    const GstCLPlanParams *plan_params, const GstCLTiling *tiling,
    const GstCLPackShape *b, GError **error);

/* Writes @count @numbers times @scale to @sums, in the type that is summed in.
 */
void gst_cl_gemm_convert (const GstCLGemm *self, gpointer sums,
    const gdouble *numbers, gsize count, gdouble scale);

/* @first_entry is where in a batch of B this one starts. */
gboolean gst_cl_gemm_enqueue (GstCLGemm *self, GstCLCommands *commands,
    const GstCLPlane *a, guint64 first_entry, const GstCLPlane *c,
    GError **error);
