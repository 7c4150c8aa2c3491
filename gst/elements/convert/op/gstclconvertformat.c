/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclconvertformat.h"

static gboolean
is_stored_before (const GstVideoFormatInfo *info, guint a, guint b)
{
  return info->plane[a] != info->plane[b] ? info->plane[a] < info->plane[b]
                                          : info->poffset[a] < info->poffset[b];
}

/* Formats that differ only in the order of their colours, as RGBA and BGRA do,
 * get the same channels and so share their programs. The order goes into the
 * colour matrix. */
static void
order_colors (GstCLConvertFormat *format)
{
  const guint first = format->shift[0];

  for (guint i = first; i < format->n_colors; i++) {
    guint channel = first;

    for (guint other = first; other < format->n_colors; other++)
      channel += is_stored_before (format->info, other, i);
    format->components[channel] = i;
  }
}

static void
place_channel (GstCLConvertFormat *format, guint channel, guint component)
{
  const GstVideoFormatInfo *info = format->info;
  const guint plane = info->plane[component];
  const guint step = info->pixel_stride[component] / format->sample_size;

  format->planes[channel] = plane;
  /* P010 gives the offset of V as 1, which is in samples and not in bytes. */
  format->firsts[channel] =
      gst_cl_div_up (info->poffset[component], format->sample_size);
  format->steps[channel] = step;
  format->pairs[plane] = 2 * step >> info->w_sub[component];
}

GstCLConvertFormat
gst_cl_convert_format_of (GstVideoFormat format)
{
  const GstVideoFormatInfo *info = gst_video_format_get_info (format);
  GstCLConvertFormat described = {
    .info = info,
    .n_colors = MIN (info->n_components, 3),
    .has_alpha = GST_VIDEO_FORMAT_INFO_HAS_ALPHA (info),
    .shift = { info->w_sub[1], info->h_sub[1] },
    .sample_size = info->depth[0] > 8 ? 2 : 1,
  };
  const guint *firsts = described.firsts;

  order_colors (&described);
  for (guint i = 0; i < described.n_colors; i++)
    place_channel (&described, i, described.components[i]);

  if (described.has_alpha) {
    place_channel (&described, GST_CL_ALPHA_CHANNEL, GST_VIDEO_COMP_A);
  } else if (described.steps[0] == 4) {
    /* Padding has whichever of the places 0 to 3 is left. */
    described.firsts[GST_CL_ALPHA_CHANNEL] =
        6 - firsts[0] - firsts[1] - firsts[2];
    described.steps[GST_CL_ALPHA_CHANNEL] = 4;
  }
  described.unit = described.steps[1] == 4 ? 4 : described.sample_size;
  return described;
}

static guint
as_hex_digits (const guint values[4])
{
  return values[0] | values[1] << 4 | values[2] << 8 | values[3] << 12;
}

void
gst_cl_convert_format_append_options (const GstCLConvertFormat *format,
    const gchar *side, GString *options)
{
  const gboolean is_little = GST_VIDEO_FORMAT_INFO_IS_LE (format->info) != 0;
  const struct
  {
    const gchar *name;
    guint value;
  } macros[] = {
    { "BYTES", format->sample_size },
    { "SWAP",
        format->sample_size == 2 &&
            is_little != (G_BYTE_ORDER == G_LITTLE_ENDIAN) },
    { "UNIT", format->unit },
    { "SHIFT_X", format->shift[0] },
    { "SHIFT_Y", format->shift[1] },
    { "PLANES", as_hex_digits (format->planes) },
    { "FIRSTS", as_hex_digits (format->firsts) },
    { "STEPS", as_hex_digits (format->steps) },
    { "PAIRS", as_hex_digits (format->pairs) },
  };

  for (guint i = 0; i < G_N_ELEMENTS (macros); i++)
    g_string_append_printf (options, " -D%s_%s=%#x", side, macros[i].name,
        macros[i].value);
}

GstCLPlaneArguments
gst_cl_plane_arguments_of (const GstCLLayout *layout, const GstCLPlane *planes)
{
  GstCLPlaneArguments arguments = { .width = layout->width,
    .height = layout->height };

  for (guint i = 0; i < layout->n_planes; i++) {
    arguments.offsets[i] = planes[i].offset;
    arguments.strides[i] = planes[i].stride;
    arguments.row_bytes[i] =
        layout->planes[i].width * layout->planes[i].element_size;
    arguments.rows[i] = layout->planes[i].height;
  }
  return arguments;
}

GstCLPlaneArguments
gst_cl_plane_arguments_of_tensor (const GstCLLayout *layout, guint size,
    const GstCLPlane *plane)
{
  const gsize row_bytes =
      (gsize) layout->width * layout->planes[0].element_size * size;
  GstCLPlaneArguments arguments = { .width = layout->width,
    .height = layout->height };

  for (guint i = 0; i < layout->n_planes; i++) {
    arguments.offsets[i] = plane->offset + row_bytes * layout->height * i;
    arguments.strides[i] = arguments.row_bytes[i] = row_bytes;
    arguments.rows[i] = layout->height;
  }
  return arguments;
}
