/* The filters as the manual defines them, in float64, a sample at a time. */
#pragma once

#include "frames.h"

/* Members left at zero have the element's defaults. */
typedef struct
{
  const gchar *name;
  const gchar *components;
  gdouble sigma;
  guint radius;
  gdouble amount;
  gdouble scale;
  gdouble offset;
  gboolean unnormalized;
  guint mask_width;
  guint mask_height;
  const gdouble *mask;
} Filter;

void set_filter (GstElement *element, const Filter *filter);

/* Fails unless every sample of @output is the filter's result, rounded. */
void assert_filtered (GstBuffer *input, const GstVideoInfo *info,
    GstBuffer *output, const Filter *filter);
