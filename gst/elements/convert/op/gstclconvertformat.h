/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Describes a video format as the conversion kernels see it, from its
 * GstVideoFormatInfo alone. kernels/convert/convert-frames.cl explains channels
 * and grids. */
#pragma once

#include "gst/cl/memory/gstcllayout.h"

#define GST_CL_ALPHA_CHANNEL 3

typedef struct
{
  const GstVideoFormatInfo *info;
  /* 1 for gray, else 3. */
  guint n_colors;
  /* The GStreamer component of each colour channel. */
  guint components[3];
  gboolean has_alpha;
  /* 1 if chroma is subsampled along x, and along y. */
  guint shift[2];
  guint sample_size;
  /* The bytes to which a kernel needs offsets and strides aligned. */
  guint unit;
  /* For each channel, in samples. The step of an absent channel is 0. */
  guint planes[4];
  guint firsts[4];
  guint steps[4];
  /* For each plane, the samples of two pixels. */
  guint pairs[4];
} GstCLConvertFormat;

/* A kernel argument: Planes in convert-frames.cl. */
typedef struct
{
  cl_long offsets[4];
  cl_int strides[4];
  cl_int row_bytes[4];
  cl_int rows[4];
  cl_int width;
  cl_int height;
} GstCLPlaneArguments;

GstCLConvertFormat gst_cl_convert_format_of (GstVideoFormat format);

/* Appends the compiler options for @format as the @side SOURCE or TARGET. */
void gst_cl_convert_format_append_options (const GstCLConvertFormat *format,
    const gchar *side, GString *options);

GstCLPlaneArguments gst_cl_plane_arguments_of (const GstCLLayout *layout,
    const GstCLPlane *planes);

/* The first entry of a tensor in @plane, whose numbers have @size bytes and are
 * otherwise arranged like a frame of @layout. */
GstCLPlaneArguments gst_cl_plane_arguments_of_tensor (const GstCLLayout *layout,
    guint size, const GstCLPlane *plane);

/* 1 for subsampled chroma, else 0. */
static inline guint
gst_cl_convert_format_grid (const GstCLConvertFormat *format, guint channel)
{
  return channel == 1 || channel == 2 ? format->shift[0] : 0;
}
