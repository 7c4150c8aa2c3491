/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Splits work that exceeds the device's maximum allocation into bands. This is
 * pure computation, with no OpenCL calls.
 *
 * All bands have the same shape, so the operation is planned once, for that
 * shape, and is only told where each band starts. The last band along an axis
 * is shifted back to end at the edge. Where bands overlap, the later one
 * overwrites the earlier, which also corrects the earlier one's far edge: a
 * stencil's border, or half a chroma sample.
 */
#pragma once

#include "gst/cl/device/gstclstatus.h"
#include "gst/cl/memory/gstcllayout.h"
#include "gst/cl/device/gstcllimits.h"

/* Four axes that can be permuted, and the batch. */
#define GST_CL_MAX_AXES 5

typedef struct
{
  /* The size in the output, in pixels or elements. 0 marks an unused axis. */
  guint64 size;
  /* The input axis that this one comes from, and whether it is flipped. */
  guint source;
  gboolean reversed;
  /* How many neighbours on each side an output value depends on. */
  guint halo;
  /* For rows only: the halo of the first rows is the last rows, and vice versa.
   * If such an axis is split, its bands reach past both ends. */
  gboolean wraps;
  /* For video that is scaled, in place of a halo: the input's @size, or 0. The
   * output at t depends on the input within @reach of @offset + t * @scale.
   * Bands are long enough for any @scale up to @max_scale. */
  struct
  {
    guint64 size;
    gdouble offset;
    gdouble scale;
    gdouble max_scale;
    gdouble reach;
  } scaling;

  /* gst_cl_band_layout_fit() sets the multiple at which bands start, their
   * length, and their number. */
  guint alignment;
  guint64 length;
  guint64 count;
} GstCLBandAxis;

/* The axes are those of the output, innermost first. For matrices, the size of
 * the input or the output divided by all axes is one element, which is never
 * split. */
typedef struct _GstCLBandLayout GstCLBandLayout;
struct _GstCLBandLayout
{
  GstCLLayout input;
  GstCLLayout output;
  GstCLBandAxis axes[GST_CL_MAX_AXES];
  /* Rows wrap within their own field. This is the number of fields. */
  guint n_fields;
  /* If not 0, an input element is not contiguous: it consists of this many
   * numbers, which form an extra axis between the first and the second. */
  guint input_depth;
  /* If not 0, the operation allocates up to this many times the size of a band,
   * with its width and height rounded up to a multiple of 8. */
  guint scratch_factor;
  /* Optional: the size of the tables that the operation allocates for a band of
   * the axes' lengths. */
  guint64 (
      *get_table_size) (const GstCLBandLayout *band_layout, gconstpointer data);
  gconstpointer table_data;
  guint64 n_bands;
};

/* Chooses the bands. Work that fits the device stays one band, unless @always
 * is set. Fails if no band is small enough, or if the host cannot hold the
 * output. */
gboolean gst_cl_band_layout_fit (GstCLBandLayout *band_layout,
    const GstCLLimits *limits, gboolean always, GError **error);

/* Returns where band @index starts along @axis of the output. @halo is set to
 * how much at its start is halo, which must be discarded. */
gint64 gst_cl_band_axis_start (const GstCLBandAxis *axis, guint64 index,
    guint64 *halo);

/* The length of every band along @axis of the input, and where the one for the
 * output from @start on begins. */
guint64 gst_cl_band_axis_input_length (const GstCLBandAxis *axis);
gint64 gst_cl_band_axis_input_start (const GstCLBandAxis *axis, gint64 start);

/* The size in bytes of one element of @layout, which is the input or the output
 * matrix of @band_layout. */
gsize gst_cl_band_layout_element_size (const GstCLBandLayout *band_layout,
    const GstCLLayout *layout);
