/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Runs clconvertscale on one case, and compares it with the reference. */
#pragma once

#include "convertreference.h"
#include "frames.h"

typedef enum
{
  /* For a reduction, patches are added, so that the result is not all gray. */
  CONTENT_NOISE,
  /* Muted colours from black to white. Noise has few that are dark, and in YUV
   * most of it is out of gamut. */
  CONTENT_SHADES,
  /* Noise, with transparent, faint and opaque areas. */
  CONTENT_HOLES,
  /* One colour in the crop, and noise around it. The result must be flat. */
  CONTENT_FLAT,
  /* Likewise, with the largest code value in every component. */
  CONTENT_BRIGHTEST,
} Content;

typedef struct
{
  /* A format, a size and any other fields of the caps, with spaces between:
   * "NV12 133x67 colorimetry=bt709". */
  const gchar *from;
  const gchar *to;
  /* Unset properties have their defaults, except that add-borders is off. */
  const gchar *method;
  const gchar *color_mode;
  GstVideoRectangle crop;
  gboolean add_borders;
  guint32 border_color;
  guint tile_size;

  Content content;
  Layout layout;
  /* As from videocrop: the caps have this size, and the buffer that of @from.
   * The result must be that of videocrop's copy, which cuts each plane at a
   * whole sample, and YUY2 at a whole pair. */
  GstVideoRectangle crop_meta;
  /* The buffer's flag, for interlace-mode=mixed. */
  gboolean is_interlaced;
  /* Not one code value may differ. */
  gboolean is_exact;
  /* Only for expect_frame(). See ConvertSettings. */
  GstVideoRectangle picture;
} Conversion;

#define N_CONVERT_FORMATS 49
#define N_CONVERT_METHODS 7
extern const gchar *const convert_formats[N_CONVERT_FORMATS];
extern const gchar *const convert_methods[N_CONVERT_METHODS];

#define INTERLEAVED " interlace-mode=interleaved"
#define MIXED " interlace-mode=mixed"

/* Formats a member of a Conversion. The string is interned. */
const gchar *side_printf (const gchar *format, ...) G_GNUC_PRINTF (1, 2);

/* Returns the element with the properties and caps of @conversion. */
Rig *convert_rig_new (const Conversion *conversion);

/* Sets the properties again, and puts one frame through. Fails unless each
 * sample is within one code value of the reference, without bias, and all
 * padding is as it should be. */
void check_converted (Rig *rig, const Conversion *conversion);

/* Both of the above. Returns the name of the kernel that ran. */
const gchar *check_conversion (const Conversion *conversion);

/* The steps of check_converted(), for another element that converts. The plain
 * frame from paint_input() goes to the other two, and neither takes it. */
GstCaps *input_caps_of (const Conversion *conversion);
GstBuffer *paint_input (const Conversion *conversion, guint32 seed);
GstBuffer *wrap_input (const Conversion *conversion, GstBuffer *plain);
ExpectedFrame *expect_frame (const Conversion *conversion, GstBuffer *input,
    const GstCaps *output_caps);

/* The kernel that usually scales on this device. */
const gchar *scaling_kernel (void);
