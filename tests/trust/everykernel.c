/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Small work that reaches every portable kernel, for a simulator to watch or
 * for a first look at a driver. Each launch appends its kernel's name and
 * source files to the file LAUNCH_LOG. */

#include <glib/gstdio.h>

#include "filtered.h"
#include "interpose.h"
#include "matted.h"
#include "mixed.h"
#include "preprocessed.h"
#include "products.h"
#include "stamped.h"

static void
log_launch (cl_kernel kernel, FILE *log)
{
  static const gchar mark[] = "#line 1 \"";
  cl_program program = NULL;
  gchar name[256] = "";
  size_t size = 0;

  clGetKernelInfo (kernel, CL_KERNEL_FUNCTION_NAME, sizeof name, name, NULL);
  clGetKernelInfo (kernel, CL_KERNEL_PROGRAM, sizeof program, &program, NULL);
  clGetProgramInfo (program, CL_PROGRAM_SOURCE, 0, NULL, &size);
  g_autofree gchar *source = g_malloc0 (size + 1);
  clGetProgramInfo (program, CL_PROGRAM_SOURCE, size, source, NULL);

  g_fprintf (log, "%s\n", name);
  for (const gchar *at = source; (at = strstr (at, mark)) != NULL;) {
    at += strlen (mark);
    g_fprintf (log, "%.*s\n", (gint) strcspn (at, "\""), at);
  }
}

INTERPOSED cl_int
clEnqueueNDRangeKernel (cl_command_queue command_queue, cl_kernel kernel,
    cl_uint work_dim, const size_t *global_work_offset,
    const size_t *global_work_size, const size_t *local_work_size,
    cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
    cl_event *event)
{
  const gchar *path = g_getenv ("LAUNCH_LOG");
  FILE *log = path != NULL ? g_fopen (path, "a") : NULL;

  if (log != NULL) {
    log_launch (kernel, log);
    assert_equals_int (fclose (log), 0);
  }
  return REAL (clEnqueueNDRangeKernel) (command_queue, kernel, work_dim,
      global_work_offset, global_work_size, local_work_size,
      num_events_in_wait_list, event_wait_list, event);
}

static const struct
{
  const gchar *format;
  guint width;
  guint height;
  GstVideoOrientationMethod direction;
  guint tile_size;
  gboolean is_long;
} rotations[] = {
  { "NV12", 133, 67, GST_VIDEO_ORIENTATION_90R, 0, FALSE },
  { "RGB", 67, 35, GST_VIDEO_ORIENTATION_180, 0, FALSE },
  { "YUY2", 70, 34, GST_VIDEO_ORIENTATION_90L, 0, FALSE },

  { "RGBA", 21, 13, GST_VIDEO_ORIENTATION_UR_LL, 4, FALSE },
  { "RGB", 133, 67, GST_VIDEO_ORIENTATION_90R, 0, TRUE },
  { "GRAY8", 67, 1031, GST_VIDEO_ORIENTATION_UL_LR, 0, TRUE },
  { "RGBA", 35, 521, GST_VIDEO_ORIENTATION_90L, 0, TRUE },
  { "P010_10LE", 133, 67, GST_VIDEO_ORIENTATION_HORIZ, 0, TRUE },
  { "ARGB64", 67, 35, GST_VIDEO_ORIENTATION_90R, 0, TRUE },
  { "I422_10BE", 133, 67, GST_VIDEO_ORIENTATION_90R, 0, TRUE },
  { "UYVY", 133, 67, GST_VIDEO_ORIENTATION_180, 0, TRUE },
  { "I420", 1, 1, GST_VIDEO_ORIENTATION_VERT, 0, TRUE },
};

GST_START_TEST (test_rotation)
{
  g_autoptr (Rig) rig =
      rig_new ("cltranspose tile-size=%u", rotations[__i__].tile_size);
  const GstVideoInfo info = set_video_caps (rig, rotations[__i__].format,
      rotations[__i__].width, rotations[__i__].height);

  g_object_set (rig->element, "video-direction", rotations[__i__].direction,
      NULL);
  check_rotation (rig, &info, LAYOUT_PLAIN, rotations[__i__].direction);
}
GST_END_TEST;

/* Three channels are split, and merged again. */
GST_START_TEST (test_channels)
{
  g_autoptr (Rig) rig = rig_new ("cltranspose ! cltranspose");
  g_autoptr (GstBuffer) input = random_buffer ((gsize) 3 * 301 * 2);
  GstMapInfo map;

  gst_harness_set_src_caps_str (rig->harness, TENSOR_CAPS ("uint16", "3:301"));
  g_autoptr (GstBuffer) output = rig_process (rig, gst_buffer_ref (input));
  fail_unless (gst_buffer_map (input, &map, GST_MAP_READ));
  assert_equals_int (gst_buffer_memcmp (output, 0, map.data, map.size), 0);
  gst_buffer_unmap (input, &map);
}
GST_END_TEST;

static const Area areas[] = { { 5, 3, 22, 9 }, { 20, 8, 40, 40 } };
#define IN_AREAS .regions = areas, .n_regions = 2

static const struct
{
  Filter filter;
  const gchar *format;
  const gchar *sampling;
  gboolean is_long;
} filters[] = {
  { { .sigma = 2, .border = "mirror" }, "RGBA", "buffer", FALSE },
  { { .name = "box", .radius = 14, .border = "wrap" }, "GRAY8", "buffer",
      FALSE },
  { { .name = "sharpen", .sigma = 0.6 }, "NV12", "image", FALSE },
  { { .name = "sobel", .border = "black" }, "RGBA", "buffer", FALSE },
  { { .name = "roberts", IN_AREAS }, "GRAY8", "buffer", FALSE },
  { { .name = "laplacian" }, "GRAY16_LE", "image", FALSE },
  { { LOPSIDED }, "RGB", "buffer", FALSE },
  { { .name = "median" }, "GRAY8", "buffer", FALSE },
  { { .name = "open", .radius = 2 }, "I420", "buffer", FALSE },
  { { .name = "dilate", .radius = 20 }, "GRAY8", "buffer", FALSE },
  { { .name = "bilateral", .radius = 2 }, "GRAY8", "buffer", FALSE },
  { { .name = "pixelate", .block_size = 5, IN_AREAS }, "NV12", "buffer",
      FALSE },
  { { .name = "pixelate", IN_AREAS, .shape = "ellipse", .feather = 3 }, "RGBA",
      "buffer", FALSE },
  { { .name = "erode", .mask = lopsided, .mask_width = 4, .mask_height = 3 },
      "GRAY8", "buffer", FALSE },
  { { .sigma = 0.6, .border = "black", .components = "all" }, "ARGB", "buffer",
      FALSE },
  { { .name = "convolve",
        .mask = lopsided,
        .mask_width = 1,
        .mask_height = 12 },
      "GRAY8", "buffer", FALSE },
  { { .name = "median", .radius = 3 }, "GRAY8", "buffer", FALSE },
  { { .sigma = 15 }, "GRAY8", "buffer", FALSE },
  { { .sigma = 11, IN_AREAS }, "RGBA", "buffer", TRUE },
  { { .name = "median", .radius = 10, .border = "black" }, "NV12", "buffer",
      TRUE },
  { { .sigma = 1, IN_AREAS, .invert = TRUE, .feather = 5 }, "NV12", "image",
      TRUE },
  { { .name = "median", .mask = lopsided, .mask_width = 4, .mask_height = 3 },
      "YUY2", "buffer", TRUE },
  { { .sigma = 9 }, "UYVY", "buffer", TRUE },
  { { .sigma = 1, IN_AREAS, .invert = TRUE }, "P010_10LE", "image", TRUE },
  { { .name = "box", .radius = 1 }, "RGB", "image", TRUE },
  { { .name = "box", .radius = 60, IN_AREAS }, "RGBA", "buffer", TRUE },
  { { .name = "scharr", .border = "wrap" }, "YUY2", "image", TRUE },
  { { .name = "median", .radius = 2, .border = "mirror" }, "RGBA", "buffer",
      TRUE },
  { { .name = "median", .radius = 4 }, "GRAY16_BE", "buffer", TRUE },
  { { .name = "close", .radius = 13, IN_AREAS }, "RGBA64_LE", "buffer", TRUE },
  { { .name = "bilateral", .radius = 3 }, "RGB", "buffer", TRUE },
  { { .name = "pixelate", .block_size = 33 }, "RGBA", "buffer", TRUE },
};

GST_START_TEST (test_filter)
{
  g_autoptr (Rig) rig =
      rig_new ("climagefilter sampling=%s", filters[__i__].sampling);

  check_filter (rig, &filters[__i__].filter, filters[__i__].format,
      is_long_form () ? 133 : 69, is_long_form () ? 37 : 19);
}
GST_END_TEST;

static const struct
{
  Filter filter;
  const gchar *format;
  gboolean is_long;
} matted_filters[] = {
  { { .sigma = 1.3, IN_AREAS, .feather = 2 }, "NV12", FALSE },
  { { .name = "sobel", .invert = TRUE }, "YUY2", FALSE },
  { { .name = "box", .radius = 4, .border = "black", .components = "all" },
      "ARGB", TRUE },
  { { .sigma = 3, .border = "wrap" }, "I420_10LE", TRUE },
  { { .name = "pixelate", IN_AREAS }, "RGB", TRUE },
};

GST_START_TEST (test_matte)
{
  static const MatteSpec spec = { .format = "GRAY8", .width = 13, .height = 7 };
  g_autoptr (Rig) rig = matted_rig_new ("");
  Filter filter = matted_filters[__i__].filter;

  filter.matte = send_matte (rig, &spec);
  check_filter (rig, &filter, matted_filters[__i__].format,
      is_long_form () ? 133 : 69, is_long_form () ? 37 : 19);
}
GST_END_TEST;

static const struct
{
  Product product;
  const gchar *properties;
  gboolean is_long;
} products[] = {
  { { .m = 37, .k = 35, .n = 41, .scaled = TRUE }, "", FALSE },
  { { .m = 131, .k = 35, .n = 133 }, "", TRUE },
  { { .m = 20, .k = 1031, .n = 29 }, "", FALSE },
  { { .m = 2, .k = 130, .n = 300 }, "", FALSE },
  { { .m = 70, .k = 301, .n = 3 }, "", FALSE },
  { { .m = 701, .k = 3, .n = 2 }, "", FALSE },
  { { .m = 1, .k = 20011, .n = 1 }, "", FALSE },
  { { .m = 9, .k = 7, .n = 11, .transpose_a = TRUE }, "tile-size=2", FALSE },
  { { .m = 131, .k = 19, .n = 133, .transpose_b = TRUE }, "", TRUE },
  { { .m = 1100, .k = 1203, .n = 29 }, "", TRUE },
  { { .m = 37, .k = 35, .n = 41, .size = 8, .transpose_a = TRUE }, "", TRUE },
  { { .m = 37, .k = 35, .n = 41, .size = 2, .batch = 2, .b_is_batch = TRUE },
      "", TRUE },
  { { .m = 2, .k = 130, .n = 300, .size = 2 }, "", TRUE },
  { { .m = 70, .k = 301, .n = 3, .size = 8 }, "", TRUE },
  { { .m = 701, .k = 6, .n = 3, .size = 2 }, "", TRUE },
};

GST_START_TEST (test_product)
{
  g_autoptr (Pair) pair = pair_new (products[__i__].properties);

  check_product (pair, products[__i__].product);
}
GST_END_TEST;

static const struct
{
  Mix mix;
  gboolean is_long;
} fades[] = {
  { { "S16", 3, 5, 8000, 150, 2 * GST_MSECOND, 6, 4 }, FALSE },
  { { "F64", 19, 37, 8000, 150, 2 * GST_MSECOND, 6, 4 }, TRUE },
};

GST_START_TEST (test_fade)
{
  g_autoptr (Script) script = script_new (&fades[__i__].mix, 1);
  g_autoptr (GBytes) output = script_play (script, 0, 0);

  script_check (script, output);
}
GST_END_TEST;

/* No format is big-endian, as Oclgrind 21.10 gets the byte swap of a vector
 * wrong. */
static const struct
{
  Conversion conversion;
  const gchar *limits;
  gboolean is_long;
} conversions[] = {
  { { "NV12 69x19", "RGBA 69x19" }, "", FALSE },
  { { "RGB 69x19", "I420 69x19 chroma-site=mpeg2", .layout = LAYOUT_ODD }, "",
      FALSE },
  { { "NV12 101x45", "NV12 69x37", .method = "lanczos",
        .crop = { 3, 5, 98, 40 }, .add_borders = TRUE },
      "", FALSE },
  { { "RGBA 45x27", "YUY2 69x19", .content = CONTENT_HOLES }, "", FALSE },
  { { "P010_10LE 37x11 colorimetry=bt2100-pq", "NV12 37x11 colorimetry=bt709" },
      "", FALSE },
  { { "A420 45x28" INTERLEAVED, "ARGB64 21x12" INTERLEAVED },
      "family=gpu,local-memory=0", FALSE },
  { { "UYVY 64x8", "RGBx 48x6" }, "family=gpu,local-memory=0", FALSE },
  { { "RGBA 1001x501", "NV12 45x19", .method = "bilinear" }, "", FALSE },
  { { "GRAY8 1001x501", "GRAY8 201x99" }, "", TRUE },
  { { "I420 69x67", "RGBx 45x51", .method = "catrom" }, "max-alloc=6000",
      TRUE },
  { { "UYVY 133x37", "P010_10LE 133x37", .layout = LAYOUT_BOTTOM_UP }, "",
      TRUE },
  { { "RGBA64_LE 69x19", "A420 69x19" }, "", TRUE },
  { { "NV21 140x40", "BGR 133x37", .crop_meta = { 6, 2, 133, 37 } }, "", TRUE },
  { { "I422_10LE 133x38" INTERLEAVED, "NV12 291x68" INTERLEAVED }, "", TRUE },
  { { "GRAY16_LE 700x300", "GRAY8 7x3", .method = "lanczos" }, "", TRUE },
  { { "RGB 700x300", "RGB 45x19", .method = "bilinear" }, "", TRUE },
  { { "I420_10LE 101x45 colorimetry=bt2100-hlg", "RGBA 69x37" }, "", TRUE },
  { { "YUY2 1x1", "I420 3x3", .tile_size = 2 }, "", TRUE },
};

GST_START_TEST (test_conversion)
{
  lower_limits (conversions[__i__].limits);
  check_conversion (&conversions[__i__].conversion);
}
GST_END_TEST;

#define SMALL_TENSOR "width=21 height=14 "
#define IN_BATCH SMALL_TENSOR "batch-size=3 regions=3,5,99,99;-2,0,9,9 "

static const struct
{
  Preprocessing preprocessing;
  const gchar *limits;
  gboolean is_long;
} tensors[] = {
  { { { "NV12 45x27" }, SMALL_TENSOR "fit=center-crop " IMAGENET }, "", FALSE },
  { { { "NV12 45x27" }, IN_BATCH "type=float16 method=lanczos" }, "", FALSE },
  /* convert_regions needs a frame that is longer than its filter. */
  { { { "NV12 61x53" }, IN_BATCH }, "", FALSE },
  { { { "RGB 45x28" INTERLEAVED }, IN_BATCH "type=uint8 layout=hwc" },
      "family=gpu,local-memory=0", FALSE },
  { { { "YUY2 45x27" }, SMALL_TENSOR "type=int8 channels=gray mean=0.5" }, "",
      TRUE },
  { { { "RGBA 61x53", .content = CONTENT_HOLES, .layout = LAYOUT_ODD },
        IN_BATCH "layout=hwc fit=center-crop crop-ratio=0.5" },
      "", TRUE },
  { { { "YUY2 61x54" INTERLEAVED }, IN_BATCH "type=uint8 method=area" }, "",
      TRUE },
  { { { "I420 45x27" }, IN_BATCH "method=nearest-neighbour tile-size=2" }, "",
      TRUE },
  { { { "P010_10LE 45x27 colorimetry=bt2100-pq" },
        SMALL_TENSOR "type=float16 layout=hwc" },
      "", TRUE },
  { { { "NV12 1001x501" }, "width=201 height=133" }, "", TRUE },
  { { { "NV12 1x1" }, "batch-size=2" }, "", TRUE },
};

GST_START_TEST (test_preprocessing)
{
  const Preprocessing *preprocessing = &tensors[__i__].preprocessing;

  lower_limits (tensors[__i__].limits);
  g_autoptr (Preprocessor) preprocessor =
      preprocessor_new (&preprocessing->source, preprocessing->properties);
  check_preprocessed (preprocessor);
}
GST_END_TEST;

/* With the colour matrix, and a kernel of the user's on reordered texels. */
GST_START_TEST (test_chain)
{
  g_autoptr (Rig) rig = rig_new (CHAIN
      " ! videoconvert ! video/x-raw,format=xBGR ! clkernel source=\"kernel "
      "void k (write_only image2d_t d, uint i, read_only image2d_t s) { int2 p "
      "= (int2) (get_global_id (0), get_global_id (1)); write_imagef (d, p, "
      "read_imagef (s, p)); }\" ! videoconvert ! capsfilter "
      "caps=video/x-raw,format=RGBx");
  const Stamp stamp = { 1, 21, 35 };
  GstBuffer *input = random_buffer (
      set_video_caps (rig, "RGBx", stamp.width, stamp.height).size);

  paint_stamp (input, stamp);
  g_autoptr (GstBuffer) output = rig_process (rig, input);
  fail_unless (is_stamp_through (output, stamp, 0));
}
GST_END_TEST;

#define ADD_CASES(tcase, test, table) \
  for (gint i = 0; i < (gint) G_N_ELEMENTS (table); i++) { \
    if (is_long_form () || !(table)[i].is_long) \
      tcase_add_loop_test (tcase, test, i, i + 1); \
  }

static Suite *
everykernel_suite (void)
{
  Suite *suite;
  TCase *tcase = new_suite ("everykernel", &suite);

  ADD_CASES (tcase, test_rotation, rotations)
  ADD_CASES (tcase, test_filter, filters)
  ADD_CASES (tcase, test_matte, matted_filters)
  ADD_CASES (tcase, test_product, products)
  ADD_CASES (tcase, test_fade, fades)
  ADD_CASES (tcase, test_conversion, conversions)
  ADD_CASES (tcase, test_preprocessing, tensors)
  tcase_add_test (tcase, test_channels);
  tcase_add_test (tcase, test_chain);
  return suite;
}

GST_CHECK_MAIN (everykernel)
