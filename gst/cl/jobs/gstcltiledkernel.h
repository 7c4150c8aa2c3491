/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* An OpenCL kernel, compiled for the best tile that the device can run, and its
 * launches. For one thread at a time. */
#pragma once

#include "gst/cl/context/gstclcommands.h"
#include "gst/cl/context/gstclcontext-private.h"
#include "gst/cl/program/gstclfingerprint.h"
#include "gst/cl/program/gstclplanner.h"

/* What an operation is planned for, and whose statistics count its builds. */
typedef struct
{
  GstCLContext *context;
  GstCLStats *stats;
  GstCLTileConstraints constraints;
  /* NULL, or the fingerprint that each new kernel is added to. */
  guint64 *fingerprint;
  /* The operation is for tuning to time and check. Its programs are not kept
   * on disk, and whatever comes with each buffer, such as regions, needs a
   * stand-in that gives it real work. */
  gboolean is_trial;
  /* A search follows, so the kernels must be those of a trial, whatever the
   * previous operation was. */
  gboolean precedes_tuning;
} GstCLPlanParams;

/* For an operation that builds a kernel without gst_cl_tiled_kernel_new().
 * @digest is a hash of that kernel's program. */
void gst_cl_plan_params_add_kernel (const GstCLPlanParams *params,
    guint64 digest, const GstCLPlan *plan);

/* What is compiled before and after a plan's own source, and further compiler
 * options. Any member may be NULL. */
typedef struct
{
  const gchar *before[11];
  const gchar *after[3];
  const gchar *options;
  GstCLPatchFunc patch_binary;
} GstCLProgramSources;

typedef struct
{
  cl_kernel handle;
  GstCLPlan plan;
  /* A hash of its program. */
  guint64 digest;
  guint64 max_launch_cost;
  /* Once a kernel has failed, so does every later command, as on NVIDIA. */
  gboolean failures_persist;
} GstCLTiledKernel;

typedef struct
{
  gsize size;
  gconstpointer value;
} GstCLKernelArg;

/* clang-format off */
#define GST_CL_KERNEL_ARG(type, value) { sizeof (type), &(type) { value } }
/* clang-format on */

typedef struct
{
  /* Work-groups across, down and through a batch. */
  gsize groups[3];
  /* Arithmetic in one group, in multiply-adds or moved elements. */
  guint64 group_cost;
  /* The most groups in one launch; 0 is no limit. */
  gsize max_groups;
  /* The job has a further launch, and nothing else waits for this one. */
  gboolean is_followed;
} GstCLGrid;

/* Lays a single run of @groups out in rows, since NVIDIA's global offsets end
 * at 2^31 items. */
static inline GstCLGrid
gst_cl_grid_fold (guint64 groups, guint64 group_cost)
{
  const guint64 across = 1 << 20;

  return (GstCLGrid){
    .groups = { MIN (groups, across), (groups + across - 1) / across, 1 },
    .group_cost = group_cost,
  };
}

/* Plans @tiling and returns the first candidate that compiles and stays within
 * the figures that the driver gives for the compiled kernel. */
GstCLTiledKernel *gst_cl_tiled_kernel_new (const GstCLPlanParams *params,
    const GstCLTiling *tiling, const GstCLProgramSources *sources,
    GError **error);
void gst_cl_tiled_kernel_free (GstCLTiledKernel *kernel);

/* Whether a program that failed with @error, which may be NULL, is worth
 * building again without inline PTX. */
static inline gboolean
gst_cl_may_be_ptx_failure (const GstCLLimits *limits, const GError *error)
{
  return limits->compute_capability != 0 &&
      (g_error_matches (error, GST_CL_ERROR, GST_CL_ERROR_BUILD) ||
          g_error_matches (error, GST_CL_ERROR, GST_CL_ERROR_DRIVER));
}

/* Queues @grid, as several launches if one would outlast a display watchdog. */
gboolean gst_cl_tiled_kernel_launch (GstCLTiledKernel *kernel,
    GstCLCommands *commands, const GstCLKernelArg *arguments, guint n_arguments,
    const GstCLGrid *grid, GError **error);

/* For a caller that calls clEnqueueNDRangeKernel() itself: what comes before
 * that call, and what takes its results. */
gboolean gst_cl_set_arguments (cl_kernel handle,
    const GstCLKernelArg *arguments, guint n_arguments, GError **error);
gboolean gst_cl_record_launch (GstCLCommands *commands, const GstCLPlan *plan,
    cl_int status, cl_event event, GError **error);
