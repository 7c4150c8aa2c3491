/* A frame or a batch of matrices as stencils see it: planes of samples, each
 * with one subsampling. All that they know of formats is here. Pure. */
#pragma once

#include "gst/cl/memory/gstcllayout.h"

G_BEGIN_DECLS

#define GST_CL_MAX_PICTURE_PLANES 3

/* These two are explained in kernels/stencil/samples.cl, which has the same numbers. */
typedef enum
{
  GST_CL_PACKING_DENSE,
  GST_CL_PACKING_TRIPLES,
  GST_CL_PACKING_ALTERNATE,
} GstCLPacking;

typedef struct
{
  guint bits;
  guint shift;
  gboolean swap;
  GstCLPacking packing;
} GstCLCoding;

typedef enum
{
  GST_CL_ROLE_PADDING,
  /* Grey too. */
  GST_CL_ROLE_LUMA,
  GST_CL_ROLE_CHROMA,
  GST_CL_ROLE_RGB,
  GST_CL_ROLE_ALPHA,
} GstCLRole;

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
  GstCLRole roles[4];
  gdouble black[4];
  gdouble range[4];
} GstCLPicturePlane;

typedef struct
{
  GstCLCoding coding;
  /* Luma comes first, and the others differ in nothing but their home. */
  guint n_planes;
  GstCLPicturePlane planes[GST_CL_MAX_PICTURE_PLANES];
  /* 2 for interleaved fields, else 1. */
  guint n_fields;
  gsize batch;
} GstCLPicture;

/* Matrices are taken as float32. */
void gst_cl_picture_init (GstCLPicture *picture, const GstCLLayout *layout,
    GstVideoColorRange range, gboolean fields);

/* The place of alpha in a quad of the first plane, or -1 if there is none. */
gint gst_cl_picture_alpha_place (const GstCLPicture *picture);

/* Of @rows that alternate between the fields, those in @field. */
static inline guint
gst_cl_picture_field_rows (const GstCLPicture *picture, guint rows, guint field)
{
  return (rows + picture->n_fields - 1 - field) / picture->n_fields;
}

/* The power of two that gives luma pixels of the frame from those of a field of
 * @plane, along @axis. */
static inline guint
gst_cl_picture_field_shift (const GstCLPicture *picture, guint plane,
    guint axis)
{
  return picture->planes[plane].shift[axis] + axis * (picture->n_fields - 1);
}

static inline guint
gst_cl_coding_sample_size (const GstCLCoding *coding)
{
  return (coding->bits + 7) / 8;
}

G_END_DECLS
