/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Chooses which of the kernels that can compute a filter is the fastest. Makes
 * no OpenCL calls. */
#pragma once

#include "filters/gstclfilters.h"
#include "gstclstenciltiling.h"

typedef struct
{
  const GstCLLimits *limits;
  /* The tile-size property. */
  guint tile_size;
  /* The window's size is being animated, and so should not be compiled in. */
  gboolean sweeping;
  gboolean sample_image;
  gboolean may_use_tensor_cores;
  gboolean may_use_moments;
} GstCLAlgorithmOptions;

/* A filter on a frame. */
typedef struct
{
  const GstCLSampleLayout *sample_layout;
  const GstCLFilterCode *code;
  /* Of the planes that are not idle. Luma comes first, and has the largest
   * window. */
  const GstCLPlaneFilter *filters;
  guint n_filters;
  /* The filter is a blur under a matte. */
  gboolean is_matted_blur;
} GstCLFilterWork;

typedef struct
{
  GstCLStencilKind kind;
  gboolean is_separable;
  /* The window's size is compiled in. */
  gboolean fixed;
  /* For GST_CL_STENCIL_MOMENTS, the moments of a chunk. Otherwise 0. */
  guint nodes;
} GstCLAlgorithm;

/* Allows in @options what makes this filter faster, but what a device may turn
 * out to refuse: tensor cores, images for sampling=auto, and the buffer between
 * two launches of moments. Returns whether there is any such thing. */
gboolean gst_cl_algorithm_options_speed_up (GstCLAlgorithmOptions *options,
    const GstCLSampleLayout *sample_layout, const GstCLFilterSettings *settings,
    gboolean has_regions);

GstCLAlgorithm gst_cl_algorithm_choose (const GstCLFilterWork *work,
    const GstCLAlgorithmOptions *options);

/* Whether the algorithm takes a launch for each axis, each of which transposes
 * the planes. */
static inline gboolean
gst_cl_algorithm_transposes (const GstCLAlgorithm *algorithm)
{
  return algorithm->kind == GST_CL_STENCIL_CHUNKS ||
      algorithm->kind == GST_CL_STENCIL_MOMENTS;
}
