/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A frame or a batch of matrices as stencils see it: planes of samples, each
 * with one subsampling. All that they know of formats is here. Pure. */
#pragma once

#include "gst/cl/memory/gstcllayout.h"

#define GST_CL_MAX_SAMPLE_PLANES 3

/* These two are explained in kernels/stencil/samples.cl, which has the same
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
  /* Grey too. */
  GST_CL_ROLE_LUMA,
  GST_CL_ROLE_CHROMA,
  GST_CL_ROLE_RGB,
  GST_CL_ROLE_ALPHA,
} GstCLComponentRole;

typedef struct
{
  /* The layout's plane that holds it. That of YUY2 holds two, in turns. */
  guint home;
  guint phase;
  /* Samples in a pixel: 1, 2 or 4. */
  guint channels;
  /* Across and down: pixels, and the power of two that gives luma pixels. */
  guint size[2];
  guint shift[2];

  /* For each place in a quad of samples. v is (code - black) / range. */
  GstCLComponentRole roles[4];
  gdouble black[4];
  gdouble range[4];
} GstCLSamplePlane;

typedef struct
{
  GstCLSampleFormat coding;
  /* Luma comes first, and the others differ in nothing but their home. */
  guint n_planes;
  GstCLSamplePlane planes[GST_CL_MAX_SAMPLE_PLANES];
  /* 2 for interleaved fields, else 1. */
  guint n_fields;
  gsize batch;
} GstCLSampleLayout;

/* Matrices are taken as float32. */
void gst_cl_sample_layout_init (GstCLSampleLayout *sample_layout,
    const GstCLLayout *layout, GstVideoColorRange range, gboolean fields);

/* The place of alpha in a quad of the first plane, or -1 if there is none. */
gint gst_cl_sample_layout_alpha_place (const GstCLSampleLayout *sample_layout);

/* Of @rows that alternate between the fields, those in @field. */
static inline guint
gst_cl_sample_layout_field_rows (const GstCLSampleLayout *sample_layout,
    guint rows, guint field)
{
  return (rows + sample_layout->n_fields - 1 - field) / sample_layout->n_fields;
}

/* The power of two that gives luma pixels of the frame from those of a field of
 * @plane, along @axis. */
static inline guint
gst_cl_sample_layout_field_shift (const GstCLSampleLayout *sample_layout,
    guint plane, guint axis)
{
  return sample_layout->planes[plane].shift[axis] +
      axis * (sample_layout->n_fields - 1);
}

static inline guint
gst_cl_sample_format_sample_size (const GstCLSampleFormat *coding)
{
  return (coding->bits + 7) / 8;
}
