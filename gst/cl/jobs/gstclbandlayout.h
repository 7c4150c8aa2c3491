/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Cuts work that exceeds the device's largest allocation into bands. Pure.
 *
 * All bands have one shape, so the operation is planned once, for that shape,
 * and is only told where each starts. The last band along an axis moves back to
 * end at the edge. Where bands overlap the later one counts, which also mends
 * the far edge of the one before: a stencil's border, or half a chroma sample.
 */
#pragma once

#include "gst/cl/device/gstclstatus.h"
#include "gst/cl/memory/gstcllayout.h"
#include "gst/cl/device/gstcllimits.h"

/* Four that can be permuted, and the batch. */
#define GST_CL_MAX_AXES 5

typedef struct
{
  /* In the output, in pixels or elements. 0 is an axis that is not there. */
  guint64 size;
  /* The axis of the input that it comes from, and whether backwards. */
  guint source;
  gboolean reversed;
  /* How far an output depends on its neighbours in the input. */
  guint halo;
  /* For rows: the halo before the first is the last ones, and the reverse. Once
   * such an axis is cut, its bands reach past both ends. */
  gboolean wraps;

  /* These two are set by gst_cl_band_layout_fit(): a band's length, and how
   * many. */
  guint64 length;
  guint64 count;
} GstCLBandAxis;

/* The axes are the output's, innermost first. On a matrix, what they leave
 * over of each side's size is one element, which is never cut. */
typedef struct
{
  GstCLLayout input;
  GstCLLayout output;
  GstCLBandAxis axes[GST_CL_MAX_AXES];
  /* Rows that wrap do so within each of this many fields. */
  guint n_fields;
  /* If not 0, the input's element is not in one piece: it is this many numbers,
   * which form an axis between the first and the second. */
  guint input_depth;
  /* If not 0, the operation allocates up to this many times a band whose width
   * and height are rounded up to 8. */
  guint scratch_factor;
  guint64 n_bands;
} GstCLBandLayout;

/* Leaves work that fits as one band, unless @always is set. Fails if no band is
 * small enough, or if the host could not hold the output. */
gboolean gst_cl_band_layout_fit (GstCLBandLayout *band_layout,
    const GstCLLimits *limits, gboolean always, GError **error);

/* Where band @index starts along @axis of the output, and how much at its start
 * is halo, which is not to be kept. */
gint64 gst_cl_band_axis_start (const GstCLBandAxis *axis, guint64 index,
    gboolean is_video, guint64 *halo);

/* The bytes in an element of @layout, one side of a cut of matrices. */
gsize gst_cl_band_layout_element_size (const GstCLBandLayout *band_layout,
    const GstCLLayout *layout);
