/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "frames.h"

#include <sys/mman.h>

GstBuffer *
random_buffer (gsize size)
{
  static guint32 seed;
  g_autoptr (GRand) random = g_rand_new_with_seed (g_atomic_int_add (&seed, 1));
  guint8 *data = g_malloc (size);
  guint32 bits = 0;

  for (gsize i = 0; i < size; i++) {
    bits = i % 4 == 0 ? g_rand_int (random) : bits >> 8;
    data[i] = bits;
  }
  return gst_buffer_new_wrapped (data, size);
}

typedef struct
{
  gpointer data;
  gsize size;
} Pages;

static void
free_pages (gpointer data)
{
  Pages *pages = data;

  munmap (pages->data, pages->size);
  g_free (pages);
}

GstBuffer *
sparse_buffer (gsize size)
{
  Pages *pages = g_new (Pages, 1);

  pages->size = size;
  pages->data =
      mmap (NULL, size, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  fail_unless (pages->data != MAP_FAILED);
  return gst_buffer_new_wrapped_full (GST_MEMORY_FLAG_READONLY, pages->data,
      size, 0, size, pages, free_pages);
}

GstVideoInfo
set_video_caps (Rig *rig, const gchar *format, guint width, guint height)
{
  GstVideoInfo info;

  gst_video_info_set_format (&info, gst_video_format_from_string (format),
      width, height);
  gst_harness_set_src_caps (rig->harness, gst_video_info_to_caps (&info));
  return info;
}

GstVideoInfo
output_info (Rig *rig)
{
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (rig->harness->sinkpad);
  GstVideoInfo info;

  fail_unless (caps != NULL && gst_video_info_from_caps (&info, caps));
  return info;
}

static GstBuffer *
split (GstBuffer *frame)
{
  const gsize size = gst_buffer_get_size (frame);
  const gsize cuts[] = { 0, size / 3, size - size / 5, size };
  GstBuffer *pieces = gst_buffer_new ();

  for (guint i = 0; i < 3; i++) {
    if (cuts[i] < cuts[i + 1])
      gst_buffer_copy_into (pieces, frame,
          GST_BUFFER_COPY_MEMORY | GST_BUFFER_COPY_DEEP, cuts[i],
          cuts[i + 1] - cuts[i]);
  }
  return pieces;
}

GstBuffer *
lay_out (GstBuffer *frame, const GstVideoInfo *info, Layout layout)
{
  const guint n_planes = GST_VIDEO_INFO_N_PLANES (info);
  const gint padding = layout == LAYOUT_ODD ? 7 : 48;
  gsize offsets[GST_VIDEO_MAX_PLANES] = { 0 };
  gint strides[GST_VIDEO_MAX_PLANES] = { 0 };
  gsize end = 0;

  if (layout == LAYOUT_PLAIN)
    return gst_buffer_ref (frame);
  if (layout == LAYOUT_SPLIT)
    return split (frame);

  /* In these formats, plane i has as many rows as component i. */
  for (guint i = 0; i < n_planes; i++) {
    const gsize rows = GST_VIDEO_INFO_COMP_HEIGHT (info, i);

    strides[i] = info->stride[i] + padding;
    offsets[i] = end + padding;
    end = offsets[i] + rows * strides[i];
    if (layout == LAYOUT_BOTTOM_UP) {
      offsets[i] = end - strides[i];
      strides[i] = -strides[i];
    }
  }

  GstBuffer *laid_out = random_buffer (end);
  g_autofree guint8 *row = g_malloc (MAX (info->stride[0], info->stride[1]));
  for (guint i = 0; i < n_planes; i++) {
    for (gssize y = 0; y < GST_VIDEO_INFO_COMP_HEIGHT (info, i); y++) {
      gst_buffer_extract (frame, info->offset[i] + y * info->stride[i], row,
          info->stride[i]);
      gst_buffer_fill (laid_out, offsets[i] + y * strides[i], row,
          info->stride[i]);
    }
  }
  gst_buffer_add_video_meta_full (laid_out, GST_VIDEO_FRAME_FLAG_NONE,
      GST_VIDEO_INFO_FORMAT (info), info->width, info->height, n_planes,
      offsets, strides);
  return laid_out;
}

gboolean
swaps_axes (GstVideoOrientationMethod direction)
{
  return direction == GST_VIDEO_ORIENTATION_90R ||
      direction == GST_VIDEO_ORIENTATION_90L ||
      direction == GST_VIDEO_ORIENTATION_UL_LR ||
      direction == GST_VIDEO_ORIENTATION_UR_LL;
}

void
source_of (GstVideoOrientationMethod direction, guint width, guint height,
    guint *x, guint *y)
{
  const guint right = width - 1;
  const guint bottom = height - 1;
  const guint sources[][2] = {
    [GST_VIDEO_ORIENTATION_IDENTITY] = { *x, *y },
    [GST_VIDEO_ORIENTATION_90R] = { *y, bottom - *x },
    [GST_VIDEO_ORIENTATION_180] = { right - *x, bottom - *y },
    [GST_VIDEO_ORIENTATION_90L] = { right - *y, *x },
    [GST_VIDEO_ORIENTATION_HORIZ] = { right - *x, *y },
    [GST_VIDEO_ORIENTATION_VERT] = { *x, bottom - *y },
    [GST_VIDEO_ORIENTATION_UL_LR] = { *y, *x },
    [GST_VIDEO_ORIENTATION_UR_LL] = { right - *y, bottom - *x },
  };

  *x = sources[direction][0];
  *y = sources[direction][1];
}

/* With one plane of whole pixels, a sample is a pixel, padding and all. */
static gboolean
has_whole_pixels (const GstVideoFrame *frame)
{
  return GST_VIDEO_FRAME_N_PLANES (frame) == 1 &&
      frame->info.finfo->w_sub[1] == 0;
}

static guint64
sample_at (const GstVideoFrame *frame, guint component, gssize x, gssize y)
{
  const guint8 *sample = GST_VIDEO_FRAME_COMP_DATA (frame, component) +
      y * GST_VIDEO_FRAME_COMP_STRIDE (frame, component) +
      x * GST_VIDEO_FRAME_COMP_PSTRIDE (frame, component);
  guint64 pixel = 0;

  if (has_whole_pixels (frame)) {
    memcpy (&pixel, sample - GST_VIDEO_FRAME_COMP_POFFSET (frame, component),
        GST_VIDEO_FRAME_COMP_PSTRIDE (frame, component));
    return pixel;
  }
  if (GST_VIDEO_FRAME_COMP_DEPTH (frame, component) <= 8)
    return *sample;
  return GST_VIDEO_FORMAT_INFO_IS_LE (frame->info.finfo)
      ? GST_READ_UINT16_LE (sample)
      : GST_READ_UINT16_BE (sample);
}

static guint64
rotated_sample (const GstVideoFrame *from, guint component, guint x, guint y,
    GstVideoOrientationMethod direction)
{
  const GstVideoFormatInfo *format = from->info.finfo;
  guint64 sum = 1;

  if (!swaps_axes (direction) ||
      format->w_sub[component] == format->h_sub[component]) {
    source_of (direction, GST_VIDEO_FRAME_COMP_WIDTH (from, component),
        GST_VIDEO_FRAME_COMP_HEIGHT (from, component), &x, &y);
    return sample_at (from, component, x, y);
  }

  /* 4:2:2: the mean of the chroma that the two pixels had before. */
  for (guint i = 0; i < 2; i++) {
    guint pixel_x = MIN (2 * x + i, (guint) from->info.height - 1);
    guint pixel_y = y;

    source_of (direction, from->info.width, from->info.height, &pixel_x,
        &pixel_y);
    sum += sample_at (from, component, pixel_x / 2, pixel_y);
  }
  return sum / 2;
}

void
assert_rotated (GstBuffer *input, const GstVideoInfo *info, GstBuffer *output,
    GstVideoOrientationMethod direction)
{
  const gboolean swap = swaps_axes (direction);
  GstVideoInfo rotated = *info;
  GstVideoFrame from;
  GstVideoFrame to;

  if (swap)
    gst_video_info_set_format (&rotated, GST_VIDEO_INFO_FORMAT (info),
        info->height, info->width);
  fail_unless (gst_video_frame_map (&from, info, input, GST_MAP_READ));
  fail_unless (gst_video_frame_map (&to, &rotated, output, GST_MAP_READ));

  const guint components =
      has_whole_pixels (&to) ? 1 : GST_VIDEO_INFO_N_COMPONENTS (info);
  for (guint i = 0; i < components; i++) {
    for (gint y = 0; y < GST_VIDEO_FRAME_COMP_HEIGHT (&to, i); y++) {
      for (gint x = 0; x < GST_VIDEO_FRAME_COMP_WIDTH (&to, i); x++) {
        if (sample_at (&to, i, x, y) !=
            rotated_sample (&from, i, x, y, direction))
          ck_abort_msg ("%s %dx%d, direction %d: component %u differs at %d,%d",
              GST_VIDEO_INFO_NAME (info), info->width, info->height, direction,
              i, x, y);
      }
    }
  }
  gst_video_frame_unmap (&to);
  gst_video_frame_unmap (&from);
}

void
check_rotation (Rig *rig, const GstVideoInfo *info, Layout layout,
    GstVideoOrientationMethod direction)
{
  g_autoptr (GstBuffer) input = random_buffer (info->size);
  g_autoptr (GstBuffer) output =
      rig_process (rig, lay_out (input, info, layout));

  assert_rotated (input, info, output, direction);
  assert_equals_int (output_info (rig).width,
      swaps_axes (direction) ? info->height : info->width);
}

void
check_all_directions (Rig *rig, const gchar *format, guint width, guint height)
{
  const GstVideoInfo info = set_video_caps (rig, format, width, height);

  for (guint direction = 0; direction < N_DIRECTIONS; direction++) {
    g_object_set (rig->element, "video-direction", direction, NULL);
    check_rotation (rig, &info, LAYOUT_PLAIN, direction);
  }
}
