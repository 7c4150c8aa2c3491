/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Describes a frame or a batch of matrices as stencils see it: as planes of
 * samples, each with one subsampling. Stencils know nothing else about
 * formats. */
#pragma once

#include "gst/cl/memory/gstcllayout.h"

#define GST_CL_MAX_SAMPLE_PLANES 3

/* kernels/stencil/samples.cl explains these two types, and has the same
 * numbers. */
typedef enum
{
  GST_CL_PACKING_DENSE,
  GST_CL_PACKING_TRIPLES,
  GST_CL_PACKING_ALTERNATE,
} GstCLSamplePacking;

typedef struct
{
  guint bits;
  guint shift;
  gboolean swap;
  GstCLSamplePacking packing;
} GstCLSampleFormat;

typedef enum
{
  GST_CL_ROLE_PADDING,
  /* Also used for grey formats and matrices. */
  GST_CL_ROLE_LUMA,
  GST_CL_ROLE_CHROMA,
  GST_CL_ROLE_RGB,
  GST_CL_ROLE_ALPHA,
} GstCLComponentRole;

typedef struct
{
  /* The plane of the GstCLLayout that holds these samples. In YUY2, luma and
   * chroma alternate in one plane, and @phase says which of each pair this
   * is. */
  guint buffer_plane;
  guint phase;
  /* Samples in a pixel: 1, 2 or 4. */
  guint channels;
  /* In x and y: the size in pixels, and the base 2 logarithm of the
   * subsampling. */
  guint size[2];
  guint shift[2];

  /* For each lane of a quad of samples. The normalised value of a sample is
   * (sample - black) / range. */
  GstCLComponentRole roles[4];
  gdouble black[4];
  gdouble range[4];
} GstCLSamplePlane;

typedef struct
{
  GstCLSampleFormat format;
  /* Luma comes first, and the other planes differ only in where they lie. */
  guint n_planes;
  GstCLSamplePlane planes[GST_CL_MAX_SAMPLE_PLANES];
  /* 2 for interleaved fields, else 1. */
  guint n_fields;
  gsize batch;
} GstCLSampleLayout;

/* Matrices are assumed to be float32. */
void gst_cl_sample_layout_init (GstCLSampleLayout *sample_layout,
    const GstCLLayout *layout, GstVideoColorRange range, gboolean fields);

/* The lane of alpha in a quad of the first plane, or -1 if there is none. */
gint gst_cl_sample_layout_alpha_lane (const GstCLSampleLayout *sample_layout);

/* How many of a frame's @rows belong to @field. */
static inline guint
gst_cl_sample_layout_field_rows (const GstCLSampleLayout *sample_layout,
    guint rows, guint field)
{
  return (rows + sample_layout->n_fields - 1 - field) / sample_layout->n_fields;
}

/* The base 2 logarithm of the subsampling of one field of @plane along @axis,
 * relative to the luma of the whole frame. */
static inline guint
gst_cl_sample_layout_field_shift (const GstCLSampleLayout *sample_layout,
    guint plane, guint axis)
{
  return sample_layout->planes[plane].shift[axis] +
      axis * (sample_layout->n_fields - 1);
}

static inline guint
gst_cl_sample_format_sample_size (const GstCLSampleFormat *format)
{
  return (format->bits + 7) / 8;
}
