/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The part of convertreference.h that converts one colour. */
#pragma once

#include <gst/video/video.h>

typedef struct
{
  const GstVideoFormatInfo *format;
  /* No member is unknown. */
  GstVideoColorimetry colorimetry;
} Encoding;

typedef struct
{
  Encoding from;
  Encoding to;
  gboolean converts_light;
  gboolean converts_primaries;
  gdouble gamut[3][3];
  /* In cd/m². Both are 0 if tones are not mapped. */
  gdouble source_peak;
  gdouble target_peak;
} ColorConversion;

/* The smallest and largest value of each component. */
typedef struct
{
  gdouble low[3];
  gdouble high[3];
} ColorBounds;

ColorConversion describe_color_conversion (const GstCaps *input,
    const GstCaps *output, const gchar *color_mode);

/* From and to code values, in the order of the formats' components. Widens
 * @bounds to hold @result and what float32 may make of it. */
void convert_color (const ColorConversion *conversion, const gdouble codes[3],
    gdouble result[3], ColorBounds *bounds);

void convert_border_color (const Encoding *to, guint32 argb, gdouble result[3]);
