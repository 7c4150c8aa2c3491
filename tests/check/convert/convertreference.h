/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What clconvertscale should give, in float64, from the manual's definitions
 * and the standards. It shares no code with the plugin. */
#pragma once

#include <gst/video/video.h>

/* The element's properties, and whether the frame is two fields. */
typedef struct
{
  const gchar *method;
  const gchar *color_mode;
  GstVideoRectangle crop;
  gboolean add_borders;
  guint32 border_color;
  gboolean has_fields;
  /* Unless it is empty, where the crop goes. It may reach past the output. */
  GstVideoRectangle picture;
} ConvertSettings;

/* Code values, clamped but not rounded. The bounds equal @exact, except where
 * the result is too ill-conditioned for float32. */
typedef struct
{
  gdouble exact;
  gdouble low;
  gdouble high;
  gboolean is_border;
} ExpectedSample;

/* The rows of each component, without padding. */
typedef struct
{
  ExpectedSample *components[GST_VIDEO_MAX_COMPONENTS];
} ExpectedFrame;

ExpectedFrame *convert_reference (const ConvertSettings *settings,
    const GstVideoFrame *input, const GstCaps *input_caps,
    const GstCaps *output_caps);
void expected_frame_free (ExpectedFrame *frame);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ExpectedFrame, expected_frame_free)

/* A sample's byte or 16-bit word, and the value in its used bits. */
guint8 *sample_address (const GstVideoFrame *frame, guint component, gint x,
    gint y);
guint read_word (const GstVideoFrame *frame, guint component, gint x, gint y);
guint read_sample (const GstVideoFrame *frame, guint component, gint x, gint y);
