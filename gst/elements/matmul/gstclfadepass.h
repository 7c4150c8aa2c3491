/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Multiplies an audio buffer in which the weights change, run by run. A steady
 * run goes through the product's own kernel, and so has the bits that it would
 * have in a buffer of its own. For one thread and one queue. */
#pragma once

#include "gst/elements/matmul/fade/gstclschedule.h"
#include "gstclgemm.h"

typedef struct
{
  GstCLTiledKernel *kernel;
  gboolean has_launched;
  GstCLConstantBuffer *terms[GST_CL_MAX_TERMS];
  /* The factors of a fading run, or the bias of a steady one. */
  GstCLConstantBuffer *factors;
  /* For the B of a steady run. The product's own stays as it is. */
  GstCLPacker packer;
  GstCLScratch packed;
} GstCLFadePass;

/* For the planned @gemm, whose B has its packer. */
GstCLFadePass *gst_cl_fade_pass_new (const GstCLGemm *gemm,
    const GstCLPlanParams *plan_params, GError **error);
void gst_cl_fade_pass_free (GstCLFadePass *pass);

/* Launches the kernel on no rows, the first time that it is called. Some
 * drivers, such as PoCL, generate machine code only then, which would otherwise
 * hold up a live stream at its first change. */
gboolean gst_cl_fade_pass_warm_up (GstCLFadePass *pass, const GstCLGemm *gemm,
    GstCLCommands *commands, const GstCLPlane *a, const GstCLPlane *c,
    GError **error);

/* In place of @gemm, for its rows. They start at @first_row of @schedule. */
gboolean gst_cl_fade_pass_enqueue (GstCLFadePass *pass, const GstCLGemm *gemm,
    const GstCLSchedule *schedule, guint first_row, GstCLCommands *commands,
    const GstCLPlane *a, const GstCLPlane *c, GError **error);
