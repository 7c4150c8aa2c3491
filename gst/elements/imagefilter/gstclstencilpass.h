/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Builds and launches one stencil kernel, which works on up to three planes.
 * This is the host's side of kernels/stencil/stencil-kernel.cl. */
#pragma once

#include "gst/cl/jobs/gstclop.h"
#include "gst/cl/memory/gstclconstantbuffer.h"
#include "filters/gstclfilters.h"
#include "gstclregions.h"
#include "gstclstenciltiling.h"

typedef enum
{
  GST_CL_PASS_BUFFER_INPUT,
  GST_CL_PASS_BUFFER_OUTPUT,
  /* Intermediate buffers: between two filters, and between two axes. */
  GST_CL_PASS_BUFFER_BETWEEN,
  GST_CL_PASS_BUFFER_TRANSPOSED,
  GST_CL_N_PASS_BUFFERS,
} GstCLPassBuffer;

/* The source or the target of a pass. */
typedef struct
{
  GstCLPassBuffer buffer;
  GstCLSampleFormat format;
  /* The data is transposed: its rows are the frame's columns. */
  gboolean transposed;
  /* It is an intermediate buffer, whose quads are aligned. */
  gboolean aligned;
  gboolean is_image;
} GstCLPassSide;

typedef struct
{
  /* Must outlive the pass. */
  const GstCLSampleLayout *sample_layout;
  /* It works on the planes from @first_plane up to @end_plane. */
  guint first_plane;
  guint end_plane;

  GstCLStencilKind kind;
  /* The filter's source files. Any may be NULL, and a separable filter has
   * one. */
  const gchar *sources[2];
  gboolean is_separable;
  gboolean ranks;
  /* The window is only the taps whose weights are not 0. */
  gboolean is_shaped;
  /* The kernel treats alpha separately from the colours, if there is alpha. */
  gboolean uses_alpha;
  /* It mixes its result with the input, by the shares of a matte. */
  gboolean uses_matte;
  /* With a matte: a black border makes the result transparent. */
  gboolean fades_alpha;
  /* The window's size is compiled in. */
  gboolean fixed;
  /* The moments of a chunk, or 0 for other kinds of pass. */
  guint nodes;
  /* The filter compares each tap with the window's centre. */
  gboolean compares;
  GstCLBorder border;
  /* The pass covers the whole planes, and copies the input outside the regions,
   * or inside them with @invert_regions. */
  gboolean restores;
  gboolean invert_regions;
  /* The pass must run on the whole frame, whatever the regions. */
  gboolean needed_everywhere;
  GstCLPassSide from;
  GstCLPassSide to;

  /* Both are indexed by the plane of @sample_layout, and follow the source's
   * axes. The margin is how far beyond a region later passes read, in
   * pixels. */
  GstCLPlaneFilter filters[GST_CL_MAX_SAMPLE_PLANES];
  guint margins[GST_CL_MAX_SAMPLE_PLANES][2];

  /* The rest is set by gst_cl_stencil_pass_build(). */
  GstCLTiledKernel *kernel;
  /* The coefficients of all planes, on the host and on the device, and where
   * each plane's start, in quads. */
  GArray *coefficients;
  GstCLConstantBuffer *coefficient_buffer;
  guint coefficient_starts[GST_CL_MAX_SAMPLE_PLANES];
} GstCLStencilPass;

/* The arguments of one run of a pass. */
typedef struct
{
  guint field;
  /* Indexed by the plane of the sample layout, with the rows of that field. */
  const GstCLPlane *from;
  const GstCLPlane *to;
  /* With a matte, the shares of each plane. */
  cl_mem shares[GST_CL_MAX_SAMPLE_PLANES];
  /* The global buffer that replaces local memory, if the plan spills. */
  cl_mem spill;
  guint64 spill_size;

  /* The region table, on the host and on the device. A pass may skip the tiles
   * that touch none of the @n_needed regions from @first_needed on; if
   * @n_needed is 0, it runs all tiles. Pixelate makes blocks in just those
   * regions, and restores the input around them only in its first run. */
  const GstCLFilterRegion *regions;
  cl_mem region_buffer;
  guint n_regions;
  guint first_needed;
  guint n_needed;
} GstCLPassRun;

/* The kernel counts towards the plan of @op. @previous is the pass that this
 * one replaces, or NULL. */
gboolean gst_cl_stencil_pass_build (GstCLStencilPass *pass, GstCLOp *op,
    const GstCLPlanParams *plan_params, const GstCLStencilPass *previous,
    GError **error);
void gst_cl_stencil_pass_clear (GstCLStencilPass *pass);

/* The size of the spill buffer that the pass wants, within @budget if
 * possible. */
guint64 gst_cl_stencil_pass_get_spill_size (const GstCLStencilPass *pass,
    guint64 budget);

gboolean gst_cl_stencil_pass_run (GstCLStencilPass *pass,
    GstCLCommands *commands, const GstCLPassRun *run, GError **error);
