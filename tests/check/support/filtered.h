/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Puts frames and tensors through climagefilter, and compares the result with
 * the reference. */
#pragma once

#include "filterreference.h"
#include "frames.h"

/* The common ones, of 8 bits, come first. */
#define N_COMMON_FORMATS 11
extern const gchar *const filter_formats[28];
extern const gchar *const samplings[2];
extern const gchar *const borders[4];

/* Lopsided, with an even side, so that a flip or a wrong anchor shows. */
extern const gdouble lopsided[12];
#define LOPSIDED \
  .name = "convolve", .mask = lopsided, .mask_width = 4, .mask_height = 3

void set_filter (GstElement *element, const Filter *filter);

/* Fails unless every sample of @output is the filter's result, rounded. */
void assert_filtered (GstBuffer *input, const GstVideoInfo *info,
    GstBuffer *output, const Filter *filter);

/* Puts a random frame through the rig, whose filter and caps are set. */
void check_frame (Rig *rig, const GstVideoInfo *info, Layout layout,
    const Filter *filter);

/* These set the filter and the caps first. */
void check_filter (Rig *rig, const Filter *filter, const gchar *format,
    guint width, guint height);
void check_fields (Rig *rig, const Filter *filter, const gchar *format,
    guint width, guint height);

/* A batch of float32 matrices. */
typedef struct
{
  guint width;
  guint height;
  guint batch;
} Shape;

/* Returns the result for @values. */
gfloat *filter_tensor (Rig *rig, const Filter *filter, Shape shape,
    const gfloat *values);

/* With random values between minus and plus @largest. */
void check_tensor (Rig *rig, const Filter *filter, Shape shape,
    gdouble largest);
