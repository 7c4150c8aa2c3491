/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclalgorithm.h"

#include "filters/gstclmaskdigits.h"
#include "filters/gstclmoments.h"

/* Larger separable windows gain little from being unrolled, and compile
 * slowly. */
#define MAX_FIXED_TAPS 25
#define MAX_TAPS_IN_REGISTERS 5
/* With fewer taps, a field of 4:2:0 chroma would have fewer than nine, and no
 * longer span a whole chunk. */
#define MIN_TAPS_IN_CHUNKS 27
/* Transposing a plane twice takes a CPU as long as this many taps. */
#define MIN_TAPS_IN_CHUNKS_ON_CPU 71
#define MIN_TAPS_IN_RUNNING_SUMS 27
/* The sorting networks of filter-median.cl. */
#define MAX_TAPS_IN_NETWORK 5

static guint
longer_side (const GstCLPlaneFilter *filter)
{
  return MAX (filter->taps[0], filter->taps[1]);
}

/* Their time grows with a mask's width, and hardly with its height. Their
 * outputs lie far apart, which is slow where samples are stored one by one. */
static gboolean
suits_tensor_cores (const GstCLPlaneFilter *luma,
    const GstCLSampleLayout *sample_layout)
{
  const guint min_area =
      sample_layout->format.packing == GST_CL_PACKING_ALTERNATE ? 11 * 11
                                                                : 6 * 6;

  return sample_layout->format.bits == 8 && luma->taps[1] >= 3 &&
      luma->taps[0] * luma->taps[1] >= min_area &&
      gst_cl_mask_digits_are_accurate (luma);
}

/* window-columns.cl loads each pixel many times, and a sampler converts and
 * clamps it for free. In a large window that repays filling the image. */
static gboolean
suits_images (const GstCLPlaneFilter *luma,
    const GstCLSampleLayout *sample_layout, const GstCLFilterCode *code)
{
  return (code->kind == GST_CL_FILTER_KIND_COLUMNS || code->convolves) &&
      sample_layout->planes[0].channels == 4 &&
      sample_layout->format.packing == GST_CL_PACKING_DENSE &&
      luma->taps[0] * luma->taps[1] >= (code->convolves ? 15 * 15 : 7 * 7);
}

/* Two launches of moments take about as long as one launch of this many taps.
 * They cost more where samples are wider, or are stored one by one. */
static guint
min_taps_in_moments (const GstCLSampleLayout *sample_layout)
{
  const GstCLSampleFormat *format = &sample_layout->format;

  if (sample_layout->planes[0].channels == 4)
    return 65;
  return format->bits == 8 && format->packing == GST_CL_PACKING_DENSE ? 85
                                                                      : 125;
}

/* Moments would turn a tensor's infinities into NaNs. */
static gboolean
suits_moments (const GstCLPlaneFilter *luma,
    const GstCLSampleLayout *sample_layout, const GstCLFilterCode *code)
{
  return code->kind == GST_CL_FILTER_KIND_WEIGHTED && code->blurs &&
      luma->taps[0] >= min_taps_in_moments (sample_layout) &&
      sample_layout->format.bits < 32;
}

gboolean
gst_cl_algorithm_options_speed_up (GstCLAlgorithmOptions *options,
    const GstCLSampleLayout *sample_layout, const GstCLFilterSettings *settings,
    gboolean has_regions)
{
  const GstCLLimits *limits = options->limits;
  const GstCLFilterCode code = gst_cl_filter_get_code (settings);
  g_auto (GstCLPlaneFilter) luma = { 0 };

  gst_cl_plane_filter_init (&luma, settings, sample_layout, 0);
  if (suits_moments (&luma, sample_layout, &code)) {
    options->may_use_moments =
        options->tile_size == 0 || options->tile_size >= GST_CL_MOMENT_CHUNK;
    return options->may_use_moments;
  }

  /* The other two have been measured only on NVIDIA's GPUs. */
  if (limits->family != GST_CL_FAMILY_GPU || limits->compute_capability < 80)
    return FALSE;
  if (code.convolves && options->tile_size == 0 && !options->sample_image &&
      suits_tensor_cores (&luma, sample_layout)) {
    options->may_use_tensor_cores = TRUE;
    return TRUE;
  }
  /* The whole frame would be copied for the sake of a few regions. */
  if (settings->sampling == GST_CL_SAMPLING_AUTO && !has_regions &&
      suits_images (&luma, sample_layout, &code)) {
    options->sample_image = TRUE;
    return TRUE;
  }
  return FALSE;
}

static gboolean
has_enough_nodes (const GstCLFilterWork *work, guint nodes)
{
  const GstCLSampleLayout *sample_layout = work->sample_layout;
  /* RGBx and RGB get the same tables as RGBA, and so the same colours. */
  const gboolean may_have_alpha = sample_layout->planes[0].channels == 4;

  /* The planes of chroma are alike. */
  for (guint plane = 0; plane < MIN (work->n_filters, 2); plane++) {
    for (guint axis = 0; axis < 2; axis++) {
      const GstCLMomentWindow window = { work->filters[plane].sigma[axis],
        work->filters[plane].taps[axis], nodes };

      if (!gst_cl_moments_are_accurate (&window, sample_layout->format.bits,
              may_have_alpha))
        return FALSE;
    }
  }
  return TRUE;
}

/* Returns the fewest nodes that give an accurate Gaussian, or 0 if it should
 * not use moments. */
static guint
choose_nodes (const GstCLFilterWork *work, const GstCLAlgorithmOptions *options)
{
  /* One number is enough for all but the narrowest windows, so that animating
   * sigma compiles no more programs. */
  const guint in_sweep = work->sample_layout->format.bits == 8 ? 5 : 7;
  const guint last = options->sweeping ? in_sweep : GST_CL_MAX_NODES;

  if (!options->may_use_moments)
    return 0;
  for (guint nodes = options->sweeping ? last : GST_CL_MIN_NODES; nodes <= last;
       nodes++) {
    if (has_enough_nodes (work, nodes))
      return nodes;
  }
  return 0;
}

/* On a CPU they are faster than two launches, where 32 bits can hold them. */
static gboolean
suits_running_sums (const GstCLFilterWork *work,
    const GstCLAlgorithmOptions *options)
{
  const GstCLSampleLayout *sample_layout = work->sample_layout;
  const guint max_bits = sample_layout->planes[0].channels == 4 ? 8 : 16;

  return options->limits->family == GST_CL_FAMILY_CPU &&
      work->code->kind == GST_CL_FILTER_KIND_UNWEIGHTED && !work->code->ranks &&
      sample_layout->format.bits <= max_bits &&
      longer_side (&work->filters[0]) >= MIN_TAPS_IN_RUNNING_SUMS;
}

static GstCLAlgorithm
choose_separable (const GstCLFilterWork *work,
    const GstCLAlgorithmOptions *options)
{
  const guint taps = longer_side (&work->filters[0]);
  const gboolean is_gpu = options->limits->family == GST_CL_FAMILY_GPU;
  /* Small windows slide in registers. When a quad is one pixel, or a texel
   * takes four registers, the halo of a 5-tap sum costs at least as much as
   * using local memory. */
  const gboolean halo_is_costly = options->sample_image ||
      (work->sample_layout->planes[0].channels == 4 && !work->code->ranks);
  GstCLAlgorithm algorithm = { GST_CL_STENCIL_SEPARABLE, .is_separable = TRUE };
  const GstCLAlgorithm running = { GST_CL_STENCIL_RUNNING_SUMS,
    .is_separable = TRUE };

  if (work->is_matted_blur)
    return algorithm;
  if (suits_running_sums (work, options))
    return running;

  algorithm.fixed = !options->sweeping && taps <= MAX_FIXED_TAPS;
  algorithm.nodes = choose_nodes (work, options);
  if (algorithm.nodes != 0)
    algorithm.kind = GST_CL_STENCIL_MOMENTS;
  else if (work->code->kind == GST_CL_FILTER_KIND_UNWEIGHTED &&
      taps >= (is_gpu ? MIN_TAPS_IN_CHUNKS : MIN_TAPS_IN_CHUNKS_ON_CPU))
    algorithm.kind = GST_CL_STENCIL_CHUNKS;
  else if (is_gpu && algorithm.fixed &&
      taps <= (halo_is_costly ? 3 : MAX_TAPS_IN_REGISTERS))
    algorithm.kind = GST_CL_STENCIL_SLIDING;
  return algorithm;
}

static GstCLStencilKind
choose_window (const GstCLFilterWork *work, gboolean is_gpu)
{
  const GstCLFilterCode *code = work->code;
  const guint taps = longer_side (&work->filters[0]);

  if (code->finds_median && (code->is_shaped || taps > MAX_TAPS_IN_NETWORK))
    return GST_CL_STENCIL_BIT_PLANES;
  if (code->kind == GST_CL_FILTER_KIND_COLUMNS ||
      (code->columns_source != NULL && taps > (is_gpu ? 7 : 5)))
    return GST_CL_STENCIL_COLUMNS;
  return is_gpu && taps <= MAX_TAPS_IN_REGISTERS ? GST_CL_STENCIL_SLIDING
                                                 : GST_CL_STENCIL_WINDOW;
}

GstCLAlgorithm
gst_cl_algorithm_choose (const GstCLFilterWork *work,
    const GstCLAlgorithmOptions *options)
{
  const GstCLFilterKind filter = work->code->kind;
  const gboolean is_gpu = options->limits->family == GST_CL_FAMILY_GPU;

  if (options->may_use_tensor_cores)
    return (GstCLAlgorithm){ .kind = GST_CL_STENCIL_TENSOR_CORES };
  if (filter == GST_CL_FILTER_KIND_BLOCKS)
    return (GstCLAlgorithm){ .kind = GST_CL_STENCIL_BLOCKS };
  if (filter == GST_CL_FILTER_KIND_WEIGHTED ||
      filter == GST_CL_FILTER_KIND_UNWEIGHTED)
    return choose_separable (work, options);

  /* Small windows are few, and gain the most from being compiled in. Columns
   * gain a tenth, and only on a GPU. */
  const GstCLStencilKind kind = choose_window (work, is_gpu);
  return (GstCLAlgorithm){ kind,
    .fixed = kind == GST_CL_STENCIL_COLUMNS
        ? is_gpu && !options->sweeping
        : !options->sweeping || longer_side (&work->filters[0]) <= 7 };
}
