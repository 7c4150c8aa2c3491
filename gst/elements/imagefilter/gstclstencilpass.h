/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One kernel of a stencil, on up to three planes: how it is compiled, and its
 * launches. This is the host's side of kernels/stencil/stencil-kernel.cl. */
#pragma once

#include "gst/cl/jobs/gstclop.h"
#include "gst/cl/memory/gstclconstantbuffer.h"
#include "gstclfilters.h"
#include "gstclregions.h"
#include "gstclstenciltiling.h"

/* What a pass reads or writes. */
typedef struct
{
  GstCLSampleFormat coding;
  /* It has the frame's columns as its rows. */
  gboolean turned;
  /* It is the operation's own memory, whose quads are aligned. */
  gboolean aligned;
  gboolean is_image;
} GstCLPassSide;

typedef struct
{
  /* Must outlive the pass. */
  const GstCLSampleLayout *sample_layout;
  guint first_plane;
  guint n_planes;

  GstCLStencilKind kind;
  /* The filter's files. Any may be NULL, and a separable filter has one. */
  const gchar *sources[2];
  gboolean is_separable;
  gboolean ranks;
  /* The window is only the taps whose weights are not 0. */
  gboolean is_shaped;
  /* The kernel treats alpha apart from the colours, if the picture has any. */
  gboolean uses_alpha;
  /* The window's size is compiled in. */
  gboolean fixed;
  GstCLBorder border;
  /* It covers the planes, and leaves the input wherever the regions, or with
   * @invert_regions all else, are not. */
  gboolean restores;
  gboolean invert_regions;
  GstCLPassSide from;
  GstCLPassSide to;

  /* These two are by plane of the picture, and along the source's axes. The
   * margin is how far beyond a region later passes read, in pixels. */
  GstCLPlaneFilter filters[GST_CL_MAX_SAMPLE_PLANES];
  guint margins[GST_CL_MAX_SAMPLE_PLANES][2];
} GstCLPassSpec;

/* One run of a pass. */
typedef struct
{
  guint field;
  /* By plane of the picture, with the rows of that field. */
  const GstCLPlane *from;
  const GstCLPlane *to;
  /* Stands in for local memory. */
  cl_mem spill;
  guint64 spill_size;

  /* The regions, on both sides. A pass may leave out the tiles that touch none
   * of the @n_needed from @first_needed on; if that is 0, it runs all. Blocks
   * are made in just those regions, and restored around only with the first. */
  const GstCLFilterRegion *regions;
  cl_mem table;
  guint n_regions;
  guint first_needed;
  guint n_needed;
} GstCLPassRun;

typedef struct _GstCLStencilPass GstCLStencilPass;

/* The kernel counts towards the plan of @op. @previous is the pass that this
 * one replaces, or NULL. */
GstCLStencilPass *gst_cl_stencil_pass_new (GstCLOp *op,
    const GstCLPlanParams *target, const GstCLPassSpec *spec,
    const GstCLStencilPass *previous, GError **error);
void gst_cl_stencil_pass_free (GstCLStencilPass *pass);

/* The size of spill memory that the pass wants, if it may have @budget. */
guint64 gst_cl_stencil_pass_get_spill_size (const GstCLStencilPass *pass,
    guint64 budget);

gboolean gst_cl_stencil_pass_run (GstCLStencilPass *pass,
    GstCLCommands *commands, const GstCLPassRun *run, GError **error);
