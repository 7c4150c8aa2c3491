/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The geometry of a frame or a matrix, with nothing about what it means. */
#pragma once

#include <CL/cl.h>
#include <gst/video/video.h>

typedef struct
{
  /* In elements. An element is a matrix entry, or the fewest pixels of this
   * plane that share no sample with others: two in YUY2, and mostly one. */
  guint width;
  guint height;
  guint element_size;
  /* The frame has 2 to this power pixels for each element. */
  guint x_shift;
  guint y_shift;
  /* Interlaced 4:2:0 with an odd count of chroma rows: GStreamer's layout has
   * one more, which most elements leave alone but videoconvert reads. */
  gboolean has_spare_row;
  /* In bytes, for a buffer that has no GstVideoMeta. */
  gsize offset;
  gsize stride;
} GstCLPlaneLayout;

typedef struct
{
  /* GST_VIDEO_FORMAT_UNKNOWN for matrices. */
  GstVideoFormat format;
  /* Of the frame, or of one matrix. */
  guint width;
  guint height;
  guint n_planes;
  GstCLPlaneLayout planes[GST_VIDEO_MAX_PLANES];
  /* How many matrices follow one another. 1 for video. */
  gsize batch;
  gsize size;
} GstCLLayout;

/* Where one plane of one buffer lies. A buffer that is read ends on a multiple
 * of four bytes, so the word that holds a plane's last byte is inside it. */
typedef struct
{
  /* One of the two is set, @host only for operations that ask for it. */
  cl_mem buffer;
  const guint8 *host;
  gsize offset;
  gsize stride;
} GstCLPlane;

/* False for tiles, palettes, and samples packed across bytes. The planes of a
 * layout say nothing true of those. */
gboolean gst_cl_format_has_plain_rows (const GstVideoFormatInfo *format);

void gst_cl_layout_init_video (GstCLLayout *layout, const GstVideoInfo *info);

/* The component of @plane that has the fewest samples, one to an element. */
guint gst_cl_plane_component (const GstVideoFormatInfo *format, guint plane);

/* The caller has checked that the size fits a gsize. */
void gst_cl_layout_init_matrix (GstCLLayout *layout, guint columns, guint rows,
    gsize batch, guint element_size);

/* A second copy of such a one on the host would show in its peak memory. */
static inline gboolean
gst_cl_layout_is_huge_matrix (const GstCLLayout *layout)
{
  return layout->format == GST_VIDEO_FORMAT_UNKNOWN &&
      layout->size > (gsize) 64 << 20;
}

static inline guint64
gst_cl_div_up (guint64 value, guint64 divisor)
{
  return value / divisor + (value % divisor != 0);
}

static inline guint64
gst_cl_round_up (guint64 value, guint64 multiple)
{
  return gst_cl_div_up (value, multiple) * multiple;
}
