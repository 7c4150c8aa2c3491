/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* No detail of a detected pixel survives pixelate, in seeded random streams.
 * LONG_TESTS=1 runs more of them, and a failure names its case.
 *
 * The detail is a chessboard of 4x4 pixels. The mean of any square of at least
 * 8x8 is within a ninth of its contrast from grey, and smaller ones are not.
 */

#include <math.h>

#include "detected.h"

#define N_FRAMES 10
#define N_OBJECTS 5
/* How much larger than the caps a frame with a crop meta is. */
#define SPARE 24

static const gchar *const formats[] = { "I420", "RGBA", "NV12", "RGB", "YUY2",
  "AYUV", "GRAY8", "I420_10LE", "BGRx", "Y444", "GRAY16_LE", "ARGB64" };
/* One for each object, so that none ends the hold of another. */
static const gchar *const types[N_OBJECTS] = { "face", "Plate", "SCREEN",
  "badge", "sign" };
#define ALL_TYPES "Face,plate,screen,badge,sign"

typedef struct
{
  guint seed;
  GRand *random;
  GstElement *flip;
  GstElement *filter;
  GstVideoInfo cropped;
  GstVideoInfo full;
  gboolean flips_first;
  /* The detector misses objects, and the direction stays. */
  gboolean needs_hold;
  /* The chessboard is in alpha, and the colours are black. */
  gboolean is_in_alpha;

  /* For the frame at hand. Objects are in the full frame. */
  Area objects[N_OBJECTS];
  Area crop;
  GstVideoOrientationMethod direction;
  gboolean is_refused;
} Stream;

static gint
draw (Stream *self, gint least, gint most)
{
  return g_rand_int_range (self->random, least, most + 1);
}

static guint8 *
sample_at (const GstVideoFrame *frame, guint component, gint x, gint y)
{
  const GstVideoFormatInfo *format = frame->info.finfo;

  return GST_VIDEO_FRAME_COMP_DATA (frame, component) +
      (gssize) (y >> format->h_sub[component]) *
      GST_VIDEO_FRAME_COMP_STRIDE (frame, component) +
      (gssize) (x >> format->w_sub[component]) *
      GST_VIDEO_FRAME_COMP_PSTRIDE (frame, component);
}

static gboolean
has_detail (const Stream *self, guint component)
{
  return (component == GST_VIDEO_COMP_A) == self->is_in_alpha;
}

static GstBuffer *
paint (const Stream *self)
{
  const GstVideoInfo *info = &self->full;
  GstBuffer *buffer = random_buffer (info->size);
  GstVideoFrame frame;

  fail_unless (gst_video_frame_map (&frame, info, buffer, GST_MAP_WRITE));
  for (guint c = 0; c < GST_VIDEO_INFO_N_COMPONENTS (info); c++) {
    const guint depth = GST_VIDEO_INFO_COMP_DEPTH (info, c);

    for (gint i = 0; i < info->width * info->height; i++) {
      const gint x = i % info->width;
      const gint y = i / info->width;
      const gboolean is_full =
          has_detail (self, c) ? (x / 4 + y / 4) % 2 : c == GST_VIDEO_COMP_A;
      const guint16 code = GUINT16_TO_LE (is_full ? (1U << depth) - 1 : 0);

      memcpy (sample_at (&frame, c, x, y), &code, (depth + 7) / 8);
    }
  }
  gst_video_frame_unmap (&frame);
  return buffer;
}

/* 0 for grey, and 1 for black or white. */
static gdouble
contrast_at (const GstVideoFrame *frame, guint component, gint x, gint y)
{
  const guint depth = GST_VIDEO_FRAME_COMP_DEPTH (frame, component);
  const guint8 *at = sample_at (frame, component, x, y);

  return fabs (
      2.0 * (depth > 8 ? GST_READ_UINT16_LE (at) : *at) / ((1 << depth) - 1) -
      1);
}

/* Tiny or not, and anywhere, across an edge, or on top of the one before. */
static void
draw_objects (Stream *self)
{
  const gint size[2] = { self->full.width, self->full.height };

  for (guint i = 0; i < N_OBJECTS; i++) {
    const gint longest = draw (self, 0, 1) ? 9 : 70;
    const gint place = draw (self, 0, i > 0 ? 2 : 1);
    gint box[2][2];

    for (guint axis = 0; axis < 2; axis++) {
      const gint length = box[1][axis] = draw (self, 1, longest);

      box[0][axis] = place == 0 ? draw (self, 0, size[axis])
          : place == 1
          ? size[axis] * draw (self, 0, 2) / 2 - draw (self, 0, length)
          : (axis == 0 ? self->objects[i - 1].x : self->objects[i - 1].y) +
              draw (self, -4, 12);
    }
    self->objects[i] = (Area){ box[0][0], box[0][1], box[1][0], box[1][1] };
  }
}

static void
change_properties (Stream *self, GstBus *bus)
{
  const gint fault = draw (self, 0, 9);

  if (!self->needs_hold) {
    self->direction = draw (self, 0, N_DIRECTIONS - 1);
    g_object_set (self->flip, "video-direction", self->direction, NULL);
  }
  g_object_set (self->filter, "region-margin", draw (self, 0, 1) * 0.1,
      "region-feather", draw (self, 0, 2) / 2 * 5, "regions",
      fault == 0 ? "1,2,3" : NULL, "roi-type",
      fault == 1 && !self->needs_hold ? "face;plate" : ALL_TYPES, NULL);
  self->is_refused = fault == 0 || (fault == 1 && !self->needs_hold);
  if (self->is_refused)
    expect_message (bus, GST_MESSAGE_WARNING, "filtered whole");
}

static GstBuffer *
next_frame (Stream *self, guint index)
{
  GstBuffer *frame = paint (self);

  GST_BUFFER_PTS (frame) = index * GST_SECOND / 25;
  if (index == 0 || !self->needs_hold)
    draw_objects (self);
  /* What a crop has cut off a box is lost, and so cannot be held. */
  if (self->full.width != self->cropped.width) {
    if (index == 0 || !self->needs_hold || !self->flips_first) {
      self->crop.x = 2 * draw (self, 0, SPARE / 2);
      self->crop.y = 2 * draw (self, 0, SPARE / 2);
    }
    add_crop (frame, &self->full, self->crop);
  }
  for (guint i = 0; i < N_OBJECTS; i++) {
    if (index == 0 || !self->needs_hold || draw (self, 0, 1))
      add_detection (frame, draw (self, 0, N_META_KINDS - 1), types[i],
          self->objects[i]);
  }
  return frame;
}

/* How far inside an object a pixel of the full frame is: 0 on its edge, and
 * less outside all. */
static gint
depth_in_objects (const Stream *self, gint x, gint y)
{
  gint deepest = G_MININT;

  for (guint i = 0; i < N_OBJECTS; i++) {
    const Area *box = &self->objects[i];
    const gint across = MIN (x - box->x, box->x + box->width - 1 - x);
    const gint down = MIN (y - box->y, box->y + box->height - 1 - y);

    deepest = MAX (deepest, MIN (across, down));
  }
  return deepest;
}

/* Returns how many pixels had to be hidden. Far from all objects, the detail
 * must stay. A flip of odd sizes moves chroma against luma by a pixel. */
static guint
check_frame_of (const Stream *self, const GstVideoFrame *frame, guint index)
{
  const GstVideoInfo *info = &frame->info;
  guint n_hidden = 0;

  for (gint i = 0; i < info->width * info->height; i++) {
    guint from[2] = { i % info->width, i / info->width };

    source_of (self->direction, self->crop.width, self->crop.height, &from[0],
        &from[1]);
    const gint depth = depth_in_objects (self, (gint) from[0] + self->crop.x,
        (gint) from[1] + self->crop.y);
    n_hidden += depth >= 0;

    for (guint c = 0; c < GST_VIDEO_INFO_N_COMPONENTS (info); c++) {
      const gboolean is_coarse = info->finfo->w_sub[c] != 0;
      const gdouble contrast =
          contrast_at (frame, c, i % info->width, i / info->width);
      const gboolean must_hide = self->is_refused ||
          depth >= (is_coarse && !self->flips_first ? 2 : 0);
      const gboolean must_stay = !self->is_refused && depth < -16 && !is_coarse;

      if (has_detail (self, c) &&
          ((must_hide && contrast > 0.13) || (must_stay && contrast < 1)))
        ck_abort_msg ("Case %u, frame %u: component %u of %s has a contrast of "
                      "%g at %d,%d",
            self->seed, index, c, info->finfo->name, contrast, i % info->width,
            i / info->width);
    }
  }
  return n_hidden;
}

static Rig *
open_stream (Stream *self, const gchar *format)
{
  self->flips_first = draw (self, 0, 1);
  self->needs_hold = draw (self, 0, 2) == 0;
  self->direction = draw (self, 0, N_DIRECTIONS - 1);

  g_autofree gchar *flip =
      g_strdup_printf ("cltranspose name=flip video-direction=%d",
          self->direction);
  g_autofree gchar *filter =
      g_strdup_printf ("climagefilter name=filter filter=pixelate %s",
          self->needs_hold ? "" : "roi-hold=0");
  Rig *rig = rig_new ("%s ! %s", self->flips_first ? flip : filter,
      self->flips_first ? filter : flip);
  const gint spare = draw (self, 0, 1) * SPARE;

  self->flip = element_of (rig->element, "flip");
  self->filter = element_of (rig->element, "filter");
  self->crop.width = draw (self, 40, 300);
  self->crop.height = draw (self, 40, 150);
  self->cropped =
      set_video_caps (rig, format, self->crop.width, self->crop.height);
  gst_video_info_set_format (&self->full,
      GST_VIDEO_INFO_FORMAT (&self->cropped), self->crop.width + spare,
      self->crop.height + spare);
  self->is_in_alpha =
      GST_VIDEO_INFO_HAS_ALPHA (&self->full) && draw (self, 0, 1);
  return rig;
}

GST_START_TEST (test_no_detail_of_a_detection_survives)
{
  /* The families get different cases. */
  const guint seed = 2 * __i__ + is_gpu_family ();
  g_autoptr (GRand) random = g_rand_new_with_seed (seed);
  Stream stream = { .seed = seed, .random = random };
  g_autoptr (Rig) rig =
      open_stream (&stream, formats[seed % 13 % G_N_ELEMENTS (formats)]);
  guint n_hidden = 0;

  for (guint i = 0; i < N_FRAMES; i++) {
    GstVideoFrame frame;

    change_properties (&stream, rig->bus);
    g_autoptr (GstBuffer) output = rig_process (rig, next_frame (&stream, i));
    const GstVideoInfo info = output_info (rig);
    fail_unless (gst_video_frame_map (&frame, &info, output, GST_MAP_READ));
    n_hidden += check_frame_of (&stream, &frame, i);
    gst_video_frame_unmap (&frame);
  }
  fail_unless (n_hidden > 0 || stream.needs_hold);
  gst_object_unref (stream.flip);
  gst_object_unref (stream.filter);
}
GST_END_TEST;

static Suite *
hiding_suite (void)
{
  Suite *suite;
  TCase *tcase = new_kernel_suite ("hiding", &suite);

  tcase_add_loop_test (tcase, test_no_detail_of_a_detection_survives, 0,
      is_long_form () ? 1000 : 6);
  return suite;
}

GST_CHECK_MAIN (hiding)
