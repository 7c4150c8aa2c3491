/* The tiles that each operation can run with, for the planner. Pure.
 *
 * Each function returns a tiling that points to @shape, which must outlive it.
 */
#pragma once

#include "gst/cl/gstclplanner.h"

G_BEGIN_DECLS

/* Tiles are in elements of the output. */
typedef struct
{
  /* Of the source. */
  guint width;
  guint height;
  guint element_size;
  gboolean swap_axes;
} GstCLTransposeShape;

GstCLTiling gst_cl_transpose_tiling (const GstCLTransposeShape *shape,
    const GstCLLimits *limits);

/* An @m by @k matrix times a @k by @n one. Tiles are in elements of the
 * product. */
typedef struct
{
  guint64 m;
  guint n;
  guint k;
} GstCLMatmulShape;

GstCLTiling gst_cl_matmul_tiling (const GstCLMatmulShape *shape,
    const GstCLLimits *limits);

typedef enum
{
  GST_CL_STENCIL_SEPARABLE,
  GST_CL_STENCIL_WINDOW,
  GST_CL_STENCIL_COPY,
  GST_CL_STENCIL_TO_IMAGE,
} GstCLStencilKind;

/* Tiles are in rows, and in quads of four samples. */
typedef struct
{
  GstCLStencilKind kind;
  /* Samples in a row, and rows. */
  guint width;
  guint height;
  /* Samples in a pixel. */
  guint channels;
  guint taps_x;
  guint taps_y;
} GstCLStencilShape;

GstCLTiling gst_cl_stencil_tiling (const GstCLStencilShape *shape,
    const GstCLLimits *limits);

G_END_DECLS
