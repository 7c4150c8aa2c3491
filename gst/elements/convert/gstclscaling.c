/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclscaling.h"

#include <math.h>

#include "gst/elements/base/gstclbasetransform.h"

static GType
get_method_type (void)
{
  static const GEnumValue methods[] = {
    { GST_CL_SCALE_NEAREST, "The nearest sample", "nearest-neighbour" },
    { GST_CL_SCALE_BILINEAR,
        "Linear with two taps, which aliases in a reduction", "bilinear" },
    { GST_CL_SCALE_BILINEAR2, "Linear, antialiased", "bilinear2" },
    { GST_CL_SCALE_CATROM, "Catmull-Rom cubic, antialiased", "catrom" },
    { GST_CL_SCALE_MITCHELL, "Mitchell cubic, antialiased", "mitchell" },
    { GST_CL_SCALE_LANCZOS, "Lanczos with three lobes, antialiased",
        "lanczos" },
    { GST_CL_SCALE_AREA, "The mean of the area that a pixel covers", "area" },
    { 0 },
  };
  static gsize type;

  if (g_once_init_enter (&type))
    g_once_init_leave (&type,
        g_enum_register_static ("GstCLScaleMethod", methods));
  return type;
}

GParamSpec *
gst_cl_param_spec_method (void)
{
  return g_param_spec_enum ("method", "Method",
      "The filter that resamples the picture where it is scaled",
      get_method_type (), GST_CL_DEFAULT_METHOD, GST_CL_PARAM_CONTROLLED);
}

GParamSpec *
gst_cl_param_spec_border_color (void)
{
  return g_param_spec_uint ("border-color", "Border color",
      "The color of the borders, as big-endian ARGB", 0, G_MAXUINT32,
      GST_CL_DEFAULT_BORDER_COLOR, GST_CL_PARAM_CONTROLLED);
}

GstCLPictureSize
gst_cl_picture_size_from_caps (const GstCaps *caps,
    const GstVideoRectangle *crop)
{
  const GstStructure *structure = gst_caps_get_structure (caps, 0);
  GstCLPictureSize size = { 1, 1, 1, 1 };

  gst_structure_get_int (structure, "width", &size.width);
  gst_structure_get_int (structure, "height", &size.height);
  gst_structure_get_fraction (structure, "pixel-aspect-ratio", &size.par_n,
      &size.par_d);
  if (size.par_n <= 0)
    size.par_n = size.par_d = 1;
  if (crop != NULL && crop->w > 0) {
    size.width = crop->w;
    size.height = crop->h;
  }
  return size;
}

GstVideoInterlaceMode
gst_cl_caps_get_interlace_mode (const GstCaps *caps)
{
  const gchar *name =
      gst_structure_get_string (gst_caps_get_structure (caps, 0),
          "interlace-mode");

  return name != NULL ? gst_video_interlace_mode_from_string (name)
                      : GST_VIDEO_INTERLACE_MODE_PROGRESSIVE;
}

gboolean
gst_cl_frame_has_fields (const GstCaps *caps, gboolean is_interlaced)
{
  const GstVideoInterlaceMode mode = gst_cl_caps_get_interlace_mode (caps);

  return mode == GST_VIDEO_INTERLACE_MODE_INTERLEAVED ||
      (mode == GST_VIDEO_INTERLACE_MODE_MIXED && is_interlaced);
}

gboolean
gst_cl_check_fields (const GstCaps *caps, GError **error)
{
  const GstVideoInterlaceMode mode = gst_cl_caps_get_interlace_mode (caps);

  if (mode != GST_VIDEO_INTERLACE_MODE_FIELDS &&
      mode != GST_VIDEO_INTERLACE_MODE_ALTERNATE)
    return TRUE;

  g_set_error (error, GST_CL_ERROR, GST_CL_ERROR_DATA,
      "With interlace-mode=%s the fields are stored apart, and cannot be "
      "converted. Put a deinterlace element first.",
      gst_video_interlace_mode_to_string (mode));
  return FALSE;
}

gboolean
gst_cl_crop_parse (GstVideoRectangle *crop, const gchar *text, GError **error)
{
  *crop = (GstVideoRectangle){ 0 };
  if (text == NULL || text[0] == '\0')
    return TRUE;

  g_auto (GStrv) parts = g_strsplit (text, ",", 5);
  gboolean is_valid = g_strv_length (parts) == 4;
  gint64 numbers[4];

  for (guint i = 0; is_valid && i < 4; i++)
    is_valid = g_ascii_string_to_signed (g_strstrip (parts[i]), 10,
        i < 2 ? 0 : 1, G_MAXINT, &numbers[i], NULL);
  if (is_valid) {
    *crop = (GstVideoRectangle){ (gint) numbers[0], (gint) numbers[1],
      (gint) numbers[2], (gint) numbers[3] };
    return TRUE;
  }

  g_autofree gchar *shown = g_utf8_make_valid (text, -1);
  g_set_error (error, GST_CL_ERROR, GST_CL_ERROR_SETTINGS,
      "crop=\"%s\" is not a rectangle. Write x,y,width,height in whole pixels, "
      "with x and y from 0 and the sizes from 1.",
      g_strdelimit (shown, "\n", ' '));
  return FALSE;
}

gchar *
gst_cl_crop_to_string (const GstVideoRectangle *crop)
{
  return crop->w > 0
      ? g_strdup_printf ("%d,%d,%d,%d", crop->x, crop->y, crop->w, crop->h)
      : NULL;
}

gboolean
gst_cl_crop_check (const GstVideoRectangle *crop, const GstCaps *caps,
    GError **error)
{
  const GstCLPictureSize frame = gst_cl_picture_size_from_caps (caps, NULL);

  if (crop->w <= frame.width - crop->x && crop->h <= frame.height - crop->y)
    return TRUE;

  g_autofree gchar *text = gst_cl_crop_to_string (crop);
  g_set_error (error, GST_CL_ERROR, GST_CL_ERROR_SETTINGS,
      "crop=%s reaches outside the %dx%d frame. Make the crop smaller, or fix "
      "the input's size with caps.",
      text, frame.width, frame.height);
  return FALSE;
}

static void
center (gdouble exact, gint size, gint unit, gint *start, gint *length)
{
  *length = round (exact) >= size
      ? size
      : (gint) MIN (MAX (round (exact / unit), 1) * unit, size);
  *start = (size - *length) / 2 / unit * unit;
}

GstVideoRectangle
gst_cl_picture_fit (GstCLPictureSize picture, GstCLPictureSize frame,
    const gint units[2])
{
  /* The picture's shape, in pixels of the frame. */
  const gdouble across = (gdouble) picture.width * picture.par_n * frame.par_d;
  const gdouble down = (gdouble) picture.height * picture.par_d * frame.par_n;
  const gdouble width = frame.height * across / down;
  const gdouble height = frame.width * down / across;
  GstVideoRectangle fitted = { 0, 0, frame.width, frame.height };

  /* 854x480 is as near to 16:9 as a frame of that width can be. */
  if (round (width) == frame.width || round (height) == frame.height)
    return fitted;

  center (width, frame.width, units[0], &fitted.x, &fitted.w);
  center (height, frame.height, units[1], &fitted.y, &fitted.h);
  return fitted;
}
