/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The sizes, offsets and strides of a frame or a matrix, whatever its
 * content. */
#pragma once

#include <CL/cl.h>
#include <gst/video/video.h>

typedef struct
{
  /* In elements. An element is a matrix entry, or the smallest group of pixels
   * of this plane that shares no sample with others: usually one, two in
   * YUY2. */
  guint width;
  guint height;
  guint element_size;
  /* The subsampling: an element covers 2 to this power pixels of the frame. */
  guint x_shift;
  guint y_shift;
  /* For interlaced 4:2:0 with an odd number of chroma rows, GStreamer's layout
   * has one more row. Most elements leave it alone, but videoconvert reads
   * it. */
  gboolean has_spare_row;
  /* In bytes, for a buffer that has no GstVideoMeta. */
  gsize offset;
  gsize stride;
} GstCLPlaneLayout;

typedef struct
{
  /* GST_VIDEO_FORMAT_UNKNOWN for matrices. */
  GstVideoFormat format;
  /* The size of the frame, or of one matrix. */
  guint width;
  guint height;
  guint n_planes;
  GstCLPlaneLayout planes[GST_VIDEO_MAX_PLANES];
  /* The number of consecutive matrices. 1 for video. */
  gsize batch;
  gsize size;
} GstCLLayout;

/* One plane as a kernel sees it. The size of an input buffer is a multiple of
 * four bytes, so a kernel may read the whole word of a plane's last byte. */
typedef struct
{
  /* Exactly one of these is set, and @host only for operations that ask for
   * it. */
  cl_mem buffer;
  const guint8 *host;
  gsize offset;
  gsize stride;
} GstCLPlane;

/* FALSE for tiled and paletted formats, and for samples packed across bytes. A
 * GstCLLayout cannot describe the planes of those. */
gboolean gst_cl_format_has_plain_rows (const GstVideoFormatInfo *format);

void gst_cl_layout_init_video (GstCLLayout *layout, const GstVideoInfo *info);

/* Returns the most subsampled component of @plane, which has one sample in each
 * element. */
guint gst_cl_plane_component (const GstVideoFormatInfo *format, guint plane);

/* The caller has checked that the size fits a gsize. */
void gst_cl_layout_init_matrix (GstCLLayout *layout, guint columns, guint rows,
    gsize batch, guint element_size);

/* Whether a second copy on the host would noticeably raise peak memory use. */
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
