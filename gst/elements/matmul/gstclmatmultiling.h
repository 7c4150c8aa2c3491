/* The tiles that each operation can run with, for the planner. Pure.
 *
 * Each function returns a tiling that points to @shape, which must outlive it.
 */
#pragma once

#include "gst/cl/memory/gstcllayout.h"
#include "gst/cl/program/gstclplanner.h"

/* The least that a GPU's memory reads or writes, in bytes. */
#define GST_CL_SECTOR_SIZE 32

/* Sizes and tiles are in elements of the output. */
typedef struct
{
  guint64 width;
  guint64 height;
  guint element_size;
  gboolean swap_axes;
  /* How many such matrices there are. */
  guint64 batch;
  /* The element size of further planes that share the launch, or 0. */
  guint later_size;
  /* An element is the chroma of two pixels, which are to be parted. */
  gboolean pairs;
  /* Each row on that side starts where the one before ends. */
  gboolean dense_source;
  gboolean dense_target;
  /* Rows of the output start inside a sector. */
  gboolean ragged_target;
} GstCLTransposeShape;

/* The bytes that kernels of the gpu family read and write at a time. */
guint gst_cl_transpose_word_size (const GstCLTransposeShape *shape);

GstCLTiling gst_cl_transpose_tiling (const GstCLTransposeShape *shape,
    const GstCLLimits *limits);

/* @batch products of an @m by @k matrix and a @k by @n one. Tiles are in
 * elements of the product. */
typedef struct
{
  guint64 m;
  guint n;
  guint k;
  guint64 batch;
  /* In bytes: a number of A, and the type that is summed in. */
  guint data_size;
  guint sum_size;
  gboolean transpose_a;
  /* @m is only a guess, and must not affect how a row is summed. */
  gboolean any_rows;
  /* There is no room to pad B. */
  gboolean unpadded;
  /* For tensor cores: each float is two. */
  gboolean split_floats;
} GstCLMatmulShape;

/* Within a panel: row by row, or as a kernel for tensor cores wants it. The
 * numbers are also in matmul-pack.cl. */
typedef enum
{
  GST_CL_PANEL_ORDER_ROWS,
  GST_CL_PANEL_ORDER_TENSOR,
  GST_CL_PANEL_ORDER_WARPGROUPS,
} GstCLPanelOrder;

/* The order that a kernel reads B in: panels of @width columns, each of @depth
 * rows. Both may reach past B, where it is zero. */
typedef struct
{
  guint width;
  guint64 depth;
  GstCLPanelOrder order;
  /* If not 0, each float is this many numbers of tf32, counted in @depth. */
  guint tf32_parts;
} GstCLPanelLayout;

GstCLTiling gst_cl_matmul_tiling (const GstCLMatmulShape *shape,
    const GstCLLimits *limits);

/* Whether it is none of the thin shapes that have kernels of their own. */
gboolean gst_cl_matmul_is_general (const GstCLMatmulShape *shape,
    const GstCLLimits *limits);

/* Whether the device has tensor cores for the type, and the shape has work for
 * them. Their tiling has no plan without local memory, and so may fail. */
gboolean gst_cl_matmul_suits_tensor_cores (const GstCLMatmulShape *shape,
    const GstCLLimits *limits);
GstCLTiling gst_cl_matmul_tensor_tiling (const GstCLMatmulShape *shape,
    const GstCLLimits *limits);

/* The same for the faster instructions of Hopper, which need large tiles. */
gboolean gst_cl_matmul_suits_warpgroups (const GstCLMatmulShape *shape,
    const GstCLLimits *limits);
GstCLTiling gst_cl_matmul_warpgroup_tiling (const GstCLMatmulShape *shape);

/* For a @plan of any of these. */
GstCLPanelLayout gst_cl_matmul_panels (const GstCLMatmulShape *shape,
    const GstCLPlan *plan);

/* A colour matrix, in pixels. */
GstCLTiling gst_cl_matmul_color_tiling (const GstCLLayout *layout);

/* For the kernels around a product, whose tile is a run of TILE_WIDTH steps. */
GstCLTiling gst_cl_matmul_pack_tiling (void);
GstCLTiling gst_cl_matmul_reduce_tiling (void);

/* The algorithms. Each has a file in kernels/. */
typedef enum
{
  GST_CL_STENCIL_SEPARABLE,
  GST_CL_STENCIL_CHUNKS,
  GST_CL_STENCIL_WINDOW,
  GST_CL_STENCIL_SLIDING,
  GST_CL_STENCIL_BLOCKS,
  GST_CL_STENCIL_COPY,
  GST_CL_STENCIL_COPY_ALPHA,
  GST_CL_STENCIL_BLEND,
  GST_CL_STENCIL_TO_IMAGE,
} GstCLStencilKind;

/* Tiles are in rows, and in quads of four samples. */
typedef struct
{
  GstCLStencilKind kind;
  /* Samples in a row, and rows. */
  guint width;
  guint height;
  /* Samples in a pixel, and bytes in a sample. */
  guint channels;
  guint sample_size;
  /* The window: samples to each side, columns and rows. */
  guint reach;
  guint columns;
  guint rows;
  /* If not, the window is an argument, and its size is to change the tile as
   * seldom as can be. */
  gboolean fixed;
  gboolean is_separable;
  /* Values are integers, and not floats. */
  gboolean ranks;
  /* Each pixel that is loaded is multiplied by its alpha. */
  gboolean premultiplies;
  gboolean from_image;
  gboolean has_regions;
  /* Samples are stored one by one. */
  gboolean scatters;
} GstCLStencilShape;

GstCLTiling gst_cl_stencil_tiling (const GstCLStencilShape *shape,
    const GstCLLimits *limits);
