/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Memory stays flat, on the host and on the device, however long a pipeline
 * runs. */

#include <malloc.h>

#include "shim.h"
#include "stamped.h"

/* Pools may still grow by a few frames. A leak of 32 bytes a buffer, the least
 * that malloc() gives, comes to more than this in the long form. */
#define SLACK ((guint64) 1 << 20)
#define SLACK_OBJECTS 100

typedef struct
{
  guint64 heap;
  guint64 resident;
  Holdings device;
} Usage;

static Usage
measure (void)
{
  const struct mallinfo2 heap = mallinfo2 ();
  g_autofree gchar *pages = NULL;

  fail_unless (g_file_get_contents ("/proc/self/statm", &pages, NULL, NULL));
  return (Usage){
    .heap = heap.uordblks + heap.hblkhd,
    .resident = g_ascii_strtoull (strchr (pages, ' '), NULL, 10) *
        (guint64) sysconf (_SC_PAGESIZE),
    .device = shim_get_holdings (),
  };
}

static Usage
measure_after (Stamped *stamped, guint frames)
{
  await_frames (stamped, frames);
  const Usage usage = measure ();

  g_print ("after %u buffers: heap %" G_GUINT64_FORMAT
           ", resident %" G_GUINT64_FORMAT ", device %" G_GUINT64_FORMAT
           " bytes in %u objects\n",
      stamped->right, usage.heap, usage.resident, usage.device.bytes,
      usage.device.objects);
  return usage;
}

static const gchar *const middles[] = {
  CHAIN " ! queue max-size-buffers=3",
  "identity drop-allocation=true ! " CHAIN " ! cldownload",
};

GST_START_TEST (test_memory_stays_flat)
{
  Stamped *stamped = stamped_new (middles[__i__], 0, G_MAXINT);

  gst_element_set_state (stamped->pipeline, GST_STATE_PLAYING);
  const Usage early = measure_after (stamped, 500);
  const Usage late = measure_after (stamped, is_long_form () ? 100000 : 2000);

  fail_unless (late.heap < early.heap + SLACK);
  fail_unless (late.resident < early.resident + 4 * SLACK);
  fail_unless (late.device.bytes < early.device.bytes + SLACK);
  fail_unless (late.device.objects < early.device.objects + SLACK_OBJECTS);

  stamped_free (stamped);
  let_device_close ();
  assert_equals_int (shim_get_holdings ().objects, 0);
}
GST_END_TEST;

#define ZOOM_WARM_UP 30
#define ZOOM_FRAMES 400
/* By how many frames the pools may still grow. */
#define SLACK_FRAMES 8

static const struct
{
  const gchar *properties;
  /* Of the crop, in the first frame. */
  gint first_width;
  gboolean in_bands;
} zooms[] = {
  { "method=lanczos add-borders=false", 640, FALSE },
  { "method=bilinear2", 640, FALSE },
  { "method=lanczos", 40, FALSE },
  { "method=bilinear2", 640, TRUE },
  { "method=lanczos crop=120,50,400,200", 400, TRUE },
};

typedef struct
{
  GstElement *element;
  gint width;
  gint step;
  gint frames;
} Zoom;

/* In and out, through enlargements and reductions, at odd and even origins. */
static GstPadProbeReturn
move_crop (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  Zoom *zoom = data;
  const gint height = zoom->width / 2 + zoom->frames % 20;
  g_autofree gchar *crop = g_strdup_printf ("%d,%d,%d,%d",
      (640 - zoom->width) / 2, (360 - height) / 3, zoom->width, height);

  g_object_set (zoom->element, "crop", crop, NULL);
  if (zoom->width + zoom->step < 40 || zoom->width + zoom->step > 640)
    zoom->step = -zoom->step;
  zoom->width += zoom->step;
  if (++zoom->frames == ZOOM_WARM_UP)
    shim_arm (NULL);
  return GST_PAD_PROBE_OK;
}

static guint
calls_of (GHashTable *calls, const gchar *function)
{
  return GPOINTER_TO_UINT (g_hash_table_lookup (calls, function));
}

static void
assert_steady (GHashTable *calls)
{
  fail_unless (calls_of (calls, "clEnqueueNDRangeKernel") >= ZOOM_FRAMES);
  assert_equals_int (calls_of (calls, "clBuildProgram"), 0);
  assert_equals_int (calls_of (calls, "clCreateKernel"), 0);
  assert_equals_int (calls_of (calls, "clCreateImage"), 0);
  fail_unless (calls_of (calls, "clCreateBuffer") <= SLACK_FRAMES,
      "%u buffers were allocated", calls_of (calls, "clCreateBuffer"));
}

GST_START_TEST (test_changing_crop_allocates_and_compiles_nothing)
{
  if (zooms[__i__].in_bands)
    lower_limits ("max-alloc=100000");

  g_autoptr (GstElement) pipeline = parse_pipeline (
      "videotestsrc num-buffers=%d pattern=black ! "
      "video/x-raw,format=NV12,width=640,height=360 ! "
      "clconvertscale name=it %s ! "
      "video/x-raw,format=RGBA,width=192,height=108,pixel-aspect-ratio=1/1 ! "
      "fakesink",
      ZOOM_WARM_UP + ZOOM_FRAMES, zooms[__i__].properties);
  g_autoptr (GstElement) element = element_of (pipeline, "it");
  Zoom zoom = { element, zooms[__i__].first_width, 3, 0 };

  gst_pad_add_probe (element->sinkpads->data, GST_PAD_PROBE_TYPE_BUFFER,
      move_crop, &zoom, NULL);
  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  await_end (pipeline);
  g_autoptr (GHashTable) calls = shim_get_calls ();
  fail_if (zooms[__i__].in_bands && plan_uint (element, "bands") < 2);
  gst_element_set_state (pipeline, GST_STATE_NULL);
  assert_steady (calls);
}
GST_END_TEST;

#define MOST_FACES 11

/* Up to MOST_FACES, from single pixels to more than the frame. The warm-up has
 * only small ones, so that nothing has grown for the large ones by then. */
static GstPadProbeReturn
add_faces (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  guint *frames = data;
  const guint most = *frames < ZOOM_WARM_UP ? 20 : 400;

  info->data = gst_buffer_make_writable (info->data);
  for (guint i = 0; i < *frames % (MOST_FACES + 1); i++) {
    const guint seed = *frames * 31 + i * 17;

    gst_buffer_add_video_region_of_interest_meta (info->data, "face", seed % 97,
        seed % 89, 1 + seed * 7 % most, 1 + seed * 13 % most);
  }
  if (++*frames == ZOOM_WARM_UP)
    shim_arm (NULL);
  return GST_PAD_PROBE_OK;
}

static const gchar *const cutters[] = { "batch-size=4",
  "batch-size=16 method=lanczos fit=center-crop", "batch-size=1 fit=stretch" };

GST_START_TEST (test_changing_regions_allocate_and_compile_nothing)
{
  g_autoptr (GstElement) pipeline = parse_pipeline (
      "videotestsrc num-buffers=%d pattern=black ! "
      "video/x-raw,format=NV12,width=320,height=180 ! "
      "clpreprocess name=it width=75 height=52 roi-type=face %s ! fakesink",
      ZOOM_WARM_UP + ZOOM_FRAMES, cutters[__i__]);
  g_autoptr (GstElement) element = element_of (pipeline, "it");
  guint frames = 0;

  gst_pad_add_probe (element->sinkpads->data, GST_PAD_PROBE_TYPE_BUFFER,
      add_faces, &frames, NULL);
  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  await_end (pipeline);
  g_autoptr (GHashTable) calls = shim_get_calls ();
  gst_element_set_state (pipeline, GST_STATE_NULL);
  assert_steady (calls);
}
GST_END_TEST;

static Suite *
endurance_suite (void)
{
  Suite *suite;
  TCase *tcase = new_suite ("endurance", &suite);

  add_table_test (tcase, test_memory_stays_flat, middles);
  add_table_test (tcase, test_changing_crop_allocates_and_compiles_nothing,
      zooms);
  add_table_test (tcase, test_changing_regions_allocate_and_compile_nothing,
      cutters);
  return suite;
}

GST_CHECK_MAIN (endurance)
