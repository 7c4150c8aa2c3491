/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* An operation, planned for one shape: all that a job queue needs to know.
 *
 * Operations embed this struct first. They know nothing of GstBuffers, events
 * or copies. For one thread at a time.
 */
#pragma once

#include "gstclbandlayout.h"
#include "gstcltiledkernel.h"

typedef struct _GstCLOp GstCLOp;

/* What an operation asks of its input or its output. */
typedef struct
{
  GstCLLayout layout;
  /* Offsets, and the strides of video, are multiples of this, and rows may be
   * read up to the next multiple. @layout itself meets that. */
  guint alignment;
  /* The next buffer may have another size. */
  gboolean size_varies;
  /* For input: the next job reads the same buffer as the last, so a copy that
   * was made for that one will do. */
  gboolean is_repeated;
} GstCLOperand;

struct _GstCLOp
{
  /* The whole work. The operands are one band of it. */
  GstCLBandLayout band_layout;
  GstCLOperand input;
  GstCLOperand output;
  /* Where the band that is being queued starts, along each axis. */
  gint64 band_start[GST_CL_MAX_AXES];
  /* The operation uploads input from the host itself. */
  gboolean reads_host;
  /* NULL, or an operation without output that must run before this one. That
   * may have a loader in turn, and they run in any order. */
  GstCLOp *loader;
  /* In a loader: the GstCLLoader's serial of the sample that it has, or 0. */
  guint64 loaded_serial;

  /* Of its kernels, the one with the most local memory. */
  const GstCLPlan *plan;
  /* The largest work-group of any of its kernels. */
  guint max_group_size;

  /* For tuning. Operations with the same fingerprint run the same kernels on
   * the same tiles; it is 0 if there is nothing to tune. */
  guint64 fingerprint;
  /* The ways to run that GstCLVariant's alternative can ask for. */
  guint n_alternatives;
  /* Its plans may round differently. Otherwise they give the same bits. */
  gboolean rounds;
  /* What chose its plan. All zeros if the plan was not measured. */
  GstCLMeasurement measurement;

  /* @input and @output have one entry for each plane, and never overlap. An
   * operation that keeps its result gets no @output. */
  gboolean (*enqueue) (GstCLOp *op, GstCLCommands *commands,
      const GstCLPlane *input, const GstCLPlane *output, GError **error);
  /* Optional: adds fields of its own to the element's plan property. */
  void (*describe) (const GstCLOp *op, GstStructure *plan);
  void (*free) (GstCLOp *op);
};

/* Sets up a zeroed @op for buffers of these layouts, as a single band and with
 * no demands on alignment. */
void gst_cl_op_init (GstCLOp *op, const GstCLLayout *input,
    const GstCLLayout *output);
void gst_cl_op_free (GstCLOp *op);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstCLOp, gst_cl_op_free)

/* As gst_cl_tiled_kernel_new(), for a kernel that counts towards the plan of
 * @op. */
GstCLTiledKernel *gst_cl_op_new_kernel (GstCLOp *op,
    const GstCLPlanParams *params, const GstCLTiling *tiling,
    const GstCLProgramSources *sources, GError **error);

/* Runs one band of @op on scratch memory and waits for it, since some drivers,
 * such as PoCL, generate machine code only at a kernel's first launch. It uses
 * its own queue and counts in no statistics, so any thread may call it while a
 * stream runs. Data that @op keeps on the device is invalid afterwards. */
gboolean gst_cl_op_warm_up (GstCLOp *op, GstCLContext *context, GError **error);
