/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "matted.h"

#include <math.h>

#include "seeded.h"

const MatteSpec matte_kinds[10] = {
  { .format = "GRAY8" },
  { .format = "GRAY8", .is_limited = TRUE, .layout = LAYOUT_ODD },
  { .format = "GRAY16_LE", .layout = LAYOUT_BOTTOM_UP },
  { .format = "GRAY16_LE", .is_limited = TRUE, .layout = LAYOUT_ODD },
  { .format = "GRAY16_BE", .layout = LAYOUT_PADDED },
  { .format = "uint8" },
  { .format = "uint8", .inner = "1:", .outer = ":1" },
  { .format = "float32" },
  { .format = "float32", .outer = ":1:1:1" },
  { .format = "float32", .inner = "1:", .outer = ":1", .layout = LAYOUT_SPLIT },
};

/* The element whose pad was requested last. */
static GWeakRef latest;

/* A test that fails leaves its element running. The end of the next test, and
 * of the suite, would wait for that thread for ever. */
static void
stop_abandoned_element (void)
{
  g_autoptr (GstElement) element = g_weak_ref_get (&latest);

  if (element != NULL)
    gst_element_set_state (element, GST_STATE_NULL);
}

TCase *
new_matte_suite (const gchar *name, Suite **suite)
{
  TCase *tcase = new_kernel_suite (name, suite);

  tcase_add_checked_fixture (tcase, stop_abandoned_element, NULL);
  tcase_add_unchecked_fixture (tcase, NULL, stop_abandoned_element);
  return tcase;
}

/* As the src_harness of the rig's own, it is torn down with that. */
void
request_matte (Rig *rig)
{
  GstHarness *side =
      gst_harness_new_with_element (rig->element, "sink_matte", NULL);

  gst_harness_set_live (side, FALSE);
  gst_harness_set_live (rig->harness, FALSE);
  rig->harness->src_harness = side;
  g_weak_ref_set (&latest, rig->element);
}

void
release_matte (Rig *rig)
{
  g_clear_pointer (&rig->harness->src_harness, gst_harness_teardown);
}

Rig *
matted_rig_new (const gchar *properties)
{
  Rig *rig = rig_new ("climagefilter %s", properties);

  request_matte (rig);
  return rig;
}

GstHarness *
matte_harness (Rig *rig)
{
  return rig->harness->src_harness;
}

static gboolean
is_video (const MatteSpec *spec)
{
  return g_str_has_prefix (spec->format, "GRAY");
}

GstCaps *
matte_caps (const MatteSpec *spec)
{
  g_autofree gchar *text = is_video (spec)
      ? g_strdup_printf (
            "video/x-raw,format=%s,width=%d,height=%d,framerate=0/1%s",
            spec->format, spec->width, spec->height,
            spec->is_limited ? ",colorimetry=(string)2:0:0:0" : "")
      : g_strdup_printf (TENSOR_CAPS ("%s", "%s%d:%d%s"), spec->format,
            spec->inner != NULL ? spec->inner : "", spec->width, spec->height,
            spec->outer != NULL ? spec->outer : "");

  return gst_caps_from_string (text);
}

static gdouble
draw_value (GRand *random, const MatteSpec *spec, gint x, gint y)
{
  const gint band = 4 * (x * spec->height + y * spec->width) /
      (2 * spec->width * spec->height);

  if (spec->is_noise || spec->width * spec->height == 1)
    return g_rand_double_range (random, 0.05, 0.95);
  return band % 2 != 0 ? g_rand_double_range (random, -0.1, 1.1) : band / 2.0;
}

/* These return what the stored @value stands for. */
static gdouble
store_float (GRand *random, gdouble value, guint8 *at)
{
  static const gfloat wild[] = { NAN, -NAN, INFINITY, -INFINITY, 3e38F, -7,
    -0.0F };
  const gfloat stored =
      value < 0 || value > 1.05 ? PICK (random, wild) : (gfloat) value;

  memcpy (at, &stored, sizeof stored);
  return stored;
}

static gdouble
store_code (const MatteSpec *spec, gsize size, gdouble value, guint8 *at)
{
  const gint unit = size == 2 ? 256 : 1;
  const gint largest = 256 * unit - 1;
  const gint black = spec->is_limited ? 16 * unit : 0;
  const gdouble range = spec->is_limited ? 219 * unit : largest;
  const gint code = (gint) CLAMP (round (black + value * range), 0, largest);

  if (size == 1)
    *at = code;
  else if (g_str_has_suffix (spec->format, "LE"))
    GST_WRITE_UINT16_LE (at, code);
  else
    GST_WRITE_UINT16_BE (at, code);
  return (code - black) / range;
}

static Matte *
matte_new (Rig *rig, const MatteSpec *spec)
{
  const gsize count = (gsize) spec->width * spec->height;
  Matte *matte = g_malloc0 (sizeof *matte + count * sizeof (gdouble));
  g_autofree gchar *key = g_strdup_printf ("matte-%p", (gpointer) matte);

  *matte = (Matte){ spec->width, spec->height, (gdouble *) (matte + 1) };
  g_object_set_data_full (G_OBJECT (rig->element), key, matte, g_free);
  return matte;
}

GstBuffer *
make_matte (Rig *rig, const MatteSpec *spec, const Matte **matte)
{
  const gsize size = g_str_equal (spec->format, "float32") ? 4
      : g_str_has_prefix (spec->format, "GRAY16")          ? 2
                                                           : 1;
  /* Each matte of a rig differs, and none depends on the tests before it. */
  const guint seed =
      GPOINTER_TO_UINT (g_object_get_data (G_OBJECT (rig->element), "mattes"));
  g_autoptr (GRand) random = g_rand_new_with_seed (seed);
  Matte *made = matte_new (rig, spec);
  GstVideoInfo info = { .stride = { (gint) size * spec->width } };

  g_object_set_data (G_OBJECT (rig->element), "mattes",
      GUINT_TO_POINTER (seed + 1));
  if (is_video (spec))
    gst_video_info_set_format (&info,
        gst_video_format_from_string (spec->format), spec->width, spec->height);
  else
    info.finfo = gst_video_format_get_info (GST_VIDEO_FORMAT_GRAY8);

  guint8 *data = g_malloc0_n (spec->height, info.stride[0]);
  for (gint y = 0; y < spec->height; y++) {
    for (gint x = 0; x < spec->width; x++) {
      const gdouble value = draw_value (random, spec, x, y);
      guint8 *at = data + (gsize) y * info.stride[0] + x * size;

      made->values[y * spec->width + x] = size == 4
          ? store_float (random, value, at)
          : store_code (spec, size, value, at);
    }
  }

  g_autoptr (GstBuffer) plain =
      gst_buffer_new_wrapped (data, (gsize) spec->height * info.stride[0]);
  *matte = made;
  return lay_out (plain, &info, spec->layout);
}

void
push_matte (Rig *rig, const MatteSpec *spec, GstBuffer *buffer)
{
  GstHarness *side = matte_harness (rig);
  g_autoptr (GstCaps) caps = matte_caps (spec);
  g_autoptr (GstCaps) current = gst_pad_get_current_caps (side->srcpad);

  if (current == NULL || !gst_caps_is_equal (caps, current))
    gst_harness_set_src_caps (side, gst_caps_ref (caps));
  assert_equals_int (gst_harness_push (side, buffer), GST_FLOW_OK);
}

const Matte *
send_matte (Rig *rig, const MatteSpec *spec)
{
  const Matte *matte;

  push_matte (rig, spec, make_matte (rig, spec, &matte));
  return matte;
}
