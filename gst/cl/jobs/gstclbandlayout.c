/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclbandlayout.h"

#include <unistd.h>
#ifdef __linux__
#include <sys/sysinfo.h>
#endif

/* Two input and two output bands are staged on the host, and larger bands are
 * no faster. */
#define MAX_BAND_SIZE ((guint64) 32 << 20)
/* Video bands start on a chroma sample of the first field. */
#define VIDEO_ALIGNMENT 4

static gboolean
is_video (const GstCLBandLayout *band_layout)
{
  return band_layout->input.format != GST_VIDEO_FORMAT_UNKNOWN;
}

static guint64
aligned_halo (const GstCLBandAxis *axis)
{
  return gst_cl_round_up (axis->halo, axis->alignment);
}

static guint64
band_step (const GstCLBandAxis *axis)
{
  return axis->length - axis->size % axis->alignment - 2 * aligned_halo (axis);
}

/* How far the bands of a wrapping axis reach past each of its ends. */
static guint64
wrap_overhang (const GstCLBandAxis *axis)
{
  return axis->wraps && axis->length < axis->size ? aligned_halo (axis) : 0;
}

gint64
gst_cl_band_axis_start (const GstCLBandAxis *axis, guint64 index, guint64 *halo)
{
  const guint64 overhang = wrap_overhang (axis);

  *halo = index > 0 ? aligned_halo (axis) : overhang;
  return (gint64) (index + 1 < axis->count
          ? index * band_step (axis) - overhang
          : axis->size - axis->length + overhang);
}

guint64
gst_cl_band_axis_input_length (const GstCLBandAxis *axis)
{
  const guint64 size = axis->scaling.size;

  if (size == 0)
    return axis->length;

  /* The start is rounded down, and the end up. */
  const guint64 needed = axis->alignment + 1 +
      (guint64) (axis->length * axis->scaling.max_scale +
          2 * axis->scaling.reach);
  return MIN (size,
      gst_cl_round_up (needed, axis->alignment) + size % axis->alignment);
}

gint64
gst_cl_band_axis_input_start (const GstCLBandAxis *axis, gint64 start)
{
  if (axis->scaling.size == 0)
    return axis->reversed ? (gint64) (axis->size - axis->length) - start
                          : start;

  const gdouble first =
      axis->scaling.offset + start * axis->scaling.scale - axis->scaling.reach;
  const guint64 last_start =
      axis->scaling.size - gst_cl_band_axis_input_length (axis);
  return (gint64) MIN ((guint64) MAX (first, 0), last_start) / axis->alignment *
      axis->alignment;
}

gsize
gst_cl_band_layout_element_size (const GstCLBandLayout *band_layout,
    const GstCLLayout *layout)
{
  gsize size = layout->size;

  for (guint i = 0; i < GST_CL_MAX_AXES; i++)
    size /= band_layout->axes[i].size;
  return size;
}

/* Assumes interlacing, which can only add a row of chroma. */
static guint64
frame_size (GstVideoFormat format, guint width, guint height)
{
  GstVideoInfo info;

  return gst_video_info_set_interlaced_format (&info, format,
             GST_VIDEO_INTERLACE_MODE_INTERLEAVED, width, height)
      ? info.size
      : G_MAXUINT64;
}

/* The size of a band's input or of its output, whichever is larger. */
static guint64
band_size (const GstCLBandLayout *band_layout)
{
  const GstCLBandAxis *axes = band_layout->axes;

  if (is_video (band_layout))
    return MAX (frame_size (band_layout->output.format, axes[0].length,
                    axes[1].length),
        frame_size (band_layout->input.format,
            gst_cl_band_axis_input_length (&axes[axes[0].source]),
            gst_cl_band_axis_input_length (&axes[axes[1].source])));

  guint64 size =
      MAX (gst_cl_band_layout_element_size (band_layout, &band_layout->input),
          gst_cl_band_layout_element_size (band_layout, &band_layout->output));
  for (guint i = 0; i < GST_CL_MAX_AXES; i++)
    size *= axes[i].length;
  return size;
}

/* The size of the largest buffer that the operation allocates itself. */
static guint64
scratch_size (const GstCLBandLayout *band_layout)
{
  GstCLBandLayout padded = *band_layout;

  if (band_layout->get_table_size != NULL)
    return band_layout->get_table_size (band_layout, band_layout->table_data);
  if (band_layout->scratch_factor == 0)
    return 0;
  for (guint i = 0; i < 2; i++)
    padded.axes[i].length = gst_cl_round_up (band_layout->axes[i].length, 8);
  return MIN (band_size (&padded), G_MAXUINT64 / 4) *
      band_layout->scratch_factor;
}

/* Returns the length of a band if there were twice as many. The length keeps
 * the axis's remainder modulo the alignment, so that chroma is rounded as in
 * the whole frame, and at least one halo's worth of each band is output. */
static guint64
halved_length (const GstCLBandAxis *axis)
{
  const guint64 halo = aligned_halo (axis);
  const guint64 fixed = 2 * halo + axis->size % axis->alignment;

  if (axis->length <= fixed)
    return axis->length;

  const guint64 step = gst_cl_round_up (gst_cl_div_up (axis->length - fixed, 2),
      axis->alignment);
  return MIN (fixed + MAX (step, halo), axis->length);
}

/* Returns the longest axis that can be halved. Axes that are contiguous in the
 * input or the output come last, so that the host copies long runs. */
static GstCLBandAxis *
axis_to_halve (GstCLBandLayout *band_layout)
{
  GstCLBandAxis *best = NULL;
  gboolean best_is_outer = FALSE;

  for (guint i = 0; i < GST_CL_MAX_AXES; i++) {
    GstCLBandAxis *axis = &band_layout->axes[i];
    const gboolean is_outer = i != 0 && axis->source != 0;

    if (halved_length (axis) < axis->length &&
        (best == NULL || is_outer > best_is_outer ||
            (is_outer == best_is_outer && axis->length >= best->length))) {
      best = axis;
      best_is_outer = is_outer;
    }
  }
  return best;
}

static guint64
host_memory_size (void)
{
#if defined(__linux__)
  struct sysinfo info;

  if (sysinfo (&info) == 0)
    return ((guint64) info.totalram + info.totalswap) * info.mem_unit;
#elif defined(_SC_PHYS_PAGES)
  if (sysconf (_SC_PHYS_PAGES) > 0)
    return (guint64) sysconf (_SC_PHYS_PAGES) * sysconf (_SC_PAGESIZE);
#endif
  return G_MAXUINT64;
}

static gboolean
check_host (const GstCLBandLayout *band_layout, GError **error)
{
  if (band_layout->output.size <= host_memory_size ())
    return TRUE;

  g_set_error (error, GST_CL_ERROR, GST_CL_ERROR_LIMIT,
      "The output needs %" G_GSIZE_FORMAT " bytes, but the host's memory is "
      "%" G_GUINT64_FORMAT ". Use smaller data.",
      band_layout->output.size, host_memory_size ());
  return FALSE;
}

gboolean
gst_cl_band_layout_fit (GstCLBandLayout *band_layout, const GstCLLimits *limits,
    gboolean always, GError **error)
{
  band_layout->n_bands = 1;
  for (guint i = 0; i < GST_CL_MAX_AXES; i++) {
    GstCLBandAxis *axis = &band_layout->axes[i];

    if (axis->size == 0)
      *axis = (GstCLBandAxis){ .size = 1, .source = i };
    axis->alignment = is_video (band_layout) ? VIDEO_ALIGNMENT : 1;
    axis->length = axis->size;
    axis->count = 1;
  }
  if (!always &&
      MAX (band_layout->input.size, band_layout->output.size) <=
          limits->max_alloc &&
      scratch_size (band_layout) <= limits->max_alloc)
    return TRUE;
  if (!check_host (band_layout, error))
    return FALSE;

  /* The one band of a small crop may fit where its frame does not. */
  while (band_size (band_layout) > MIN (limits->max_alloc, MAX_BAND_SIZE) ||
      (band_layout->n_bands == 1 &&
          band_layout->input.size > limits->max_alloc) ||
      scratch_size (band_layout) > limits->max_alloc) {
    GstCLBandAxis *axis = axis_to_halve (band_layout);

    if (axis == NULL)
      break;
    axis->length = halved_length (axis);
    band_layout->n_bands /= axis->count;
    axis->count = 1 +
        gst_cl_div_up (axis->size - axis->length + 2 * wrap_overhang (axis),
            band_step (axis));
    band_layout->n_bands *= axis->count;
  }

  const guint64 smallest = band_layout->n_bands > 1
      ? band_size (band_layout)
      : MAX (band_layout->input.size, band_layout->output.size);
  return gst_cl_limits_check_alloc (limits, smallest,
             "The smallest band of this data", error) &&
      gst_cl_limits_check_alloc (limits, scratch_size (band_layout),
          band_layout->get_table_size != NULL
              ? "The table of weights for the smallest band"
              : "Between its passes, the smallest band for this window",
          error);
}
