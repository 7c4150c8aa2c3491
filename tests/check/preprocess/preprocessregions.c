/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Batches of regions from clpreprocess, and the meta that describes them.
 * PREPROCESS_CASE=N starts the seeded cases at N, and PREPROCESS_CASES=N runs
 * that many. */

#include "preprocessed.h"
#include "seeded.h"

#define N_CASES 42
#define BATCH USUAL_SIZE " batch-size=4 "
#define BOX(...) ((GstVideoRectangle){ __VA_ARGS__ })

static const Conversion video = { "NV12 320x180" };
#define FRAME_SIZE ((gsize) 320 * 180 * 3 / 2)

/* These numbers and the next table's do not come from the reference. */
static const struct
{
  const gchar *from;
  const gchar *properties;
  GstVideoRectangle picture;
} fitted[] = {
  { "NV12 320x180", "", { 0, 5, 75, 42 } },
  { "NV12 180x320", "", { 23, 0, 29, 52 } },
  { "NV12 320x180", "fit=letterbox-top-left", { 0, 0, 75, 42 } },
  { "NV12 320x180", "fit=stretch", { 0, 0, 75, 52 } },
  /* 42.5, 43 and 43.5 rows. */
  { "NV12 150x85", "", { 0, 5, 75, 42 } },
  { "NV12 150x86", "", { 0, 4, 75, 43 } },
  { "NV12 150x87", "", { 0, 4, 75, 44 } },
  { "NV12 1000x2", "", { 0, 25, 75, 1 } },
  { "NV12 120x96 pixel-aspect-ratio=64/45", "", { 0, 5, 75, 42 } },
  /* 22.5 rows, by way of a fraction that no double holds. */
  { "NV12 100x40 pixel-aspect-ratio=4/3", "", { 0, 15, 75, 22 } },
  /* 8.5 and 9.5 columns are left over on each side. */
  { "NV12 320x180", "fit=center-crop", { -8, 0, 92, 52 } },
  { "NV12 188x104", "fit=center-crop", { -10, 0, 94, 52 } },
  { "NV12 100x200", "fit=center-crop crop-ratio=0.5", { -38, -124, 150, 300 } },
  /* As torchvision's Resize(256) and CenterCrop(224). */
  { "NV12 500x375", "fit=center-crop crop-ratio=0.875 width=224 height=224",
      { -58, -16, 341, 256 } },
};

GST_START_TEST (test_meta_says_where_the_picture_went)
{
  g_autoptr (Preprocessor) self =
      preprocessor_new (&(Conversion){ fitted[__i__].from }, BATCH);

  change_settings (self, fitted[__i__].properties);
  check_preprocessed (self);
  assert_rectangle (placed_in_tensor (self->outputs->pdata[0], 0),
      fitted[__i__].picture);
}
GST_END_TEST;

static const struct
{
  const gchar *properties;
  GstVideoRectangle cut;
} cuts[] = {
  { "regions=11,7,41,33", { 11, 7, 41, 33 } },
  { "regions=10.5,7.9,40,32.2", { 10, 7, 41, 34 } },
  { "regions=-9,-5,40,30", { 0, 0, 31, 25 } },
  { "regions=319,179,40,30", { 319, 179, 1, 1 } },
  { "regions=-9999,-9999,99999,99999", { 0, 0, 320, 180 } },
  { "regions=50,50,30,41 region-margin=0.1", { 47, 45, 36, 51 } },
  /* The margin is that of the whole region, and may bring it into the frame. */
  { "regions=-80,10,100,20 region-margin=0.25", { 0, 5, 45, 30 } },
  { "regions=325,10,40,20 region-margin=0.5", { 305, 0, 15, 40 } },
};

GST_START_TEST (test_region_is_rounded_grown_and_clipped)
{
  g_autoptr (Preprocessor) self = preprocessor_new (&video, BATCH);

  change_settings (self, cuts[__i__].properties);
  check_preprocessed (self);
  assert_rectangle (placed_in_frame (self->outputs->pdata[0], 0),
      cuts[__i__].cut);
}
GST_END_TEST;

static const GstVideoRectangle islands[] = { { 32, 16, 100, 90 },
  { 33, 17, 9, 7 }, { 1, 1, 318, 177 }, { 101, 51, 1, 1 } };

/* The region has one colour, and noise lies all around it. */
GST_START_TEST (test_no_filter_reads_past_a_region)
{
  g_autoptr (Preprocessor) self = preprocessor_new (&video,
      side_printf (BATCH "fit=stretch method=%s", convert_methods[__i__]));

  self->source.content = CONTENT_FLAT;
  for (guint i = 0; i < G_N_ELEMENTS (islands); i++) {
    const GstVideoRectangle box = islands[i];
    gfloat planes[3][52 * 75];

    self->source.crop = box;
    change_settings (self,
        side_printf ("regions=%d,%d,%d,%d", box.x, box.y, box.w, box.h));
    check_preprocessed (self);
    gst_buffer_extract (self->outputs->pdata[0], 0, planes, sizeof planes);
    for (guint j = 0; j < 3 * G_N_ELEMENTS (planes[0]); j++) {
      if (ABS (planes[j % 3][j / 3] - planes[j % 3][0]) > 1e-5)
        ck_abort_msg ("Region %u is not flat", i);
    }
  }
}
GST_END_TEST;

static gint
random_length (GRand *random, gint size)
{
  const gint longest[] = { 3, 20, size / 2 + 1, size, 3 * size };

  return g_rand_int_range (random, 1, 1 + PICK (random, longest));
}

static GstVideoRectangle
random_box (GRand *random, gint width, gint height)
{
  GstVideoRectangle box;

  box.w = random_length (random, width);
  box.h = random_length (random, height);
  box.x = g_rand_int_range (random, -box.w - 2, width + 2);
  box.y = g_rand_int_range (random, -box.h - 2, height + 2);
  return box;
}

static const gchar *
random_source (GRand *random, gint width, gint height)
{
  static const gchar *const sites[] = { "jpeg", "mpeg2", "v-cosited",
    "cosited" };
  static const gchar *const extras[] = { "", "", " colorimetry=bt709",
    " pixel-aspect-ratio=4/3", INTERLEAVED };
  const gchar *site = PICK (random, sites);

  return side_printf ("NV12 %dx%d chroma-site=%s%s", width, height, site,
      PICK (random, extras));
}

GST_START_TEST (test_random_regions_equal_the_reference)
{
  static const gchar *const fits[] = { "letterbox", "letterbox-top-left",
    "stretch", "center-crop", "center-crop crop-ratio=0.6" };
  static const gchar *const margins[] = { "0", "0", "0.15", "1" };
  /* The families get different cases. */
  g_autoptr (GRand) random =
      g_rand_new_with_seed (2 * __i__ + is_gpu_family ());
  const gint width = g_rand_int_range (random, 100, 700);
  const gint height = g_rand_int_range (random, 60, 400);
  g_autoptr (Preprocessor) self =
      preprocessor_new (&(Conversion){ random_source (random, width, height) },
          BATCH "roi-type=* " IMAGENET);

  change_settings (self,
      side_printf ("method=%s", convert_methods[__i__ % N_CONVERT_METHODS]));
  change_settings (self, side_printf ("border-color=%#x", g_rand_int (random)));
  for (guint frame = 0; frame < 2; frame++) {
    change_settings (self, side_printf ("fit=%s", PICK (random, fits)));
    change_settings (self,
        side_printf ("region-margin=%s", PICK (random, margins)));
    self->source.layout = g_rand_int_range (random, 0, N_LAYOUTS);
    g_array_set_size (self->detections, 0);
    for (gint i = g_rand_int_range (random, 1, 10); i > 0; i--)
      detect (self, "thing", random_box (random, width, height));
    check_preprocessed (self);
  }
}
GST_END_TEST;

static void
detect_in_a_row (Preprocessor *self, gint count)
{
  g_array_set_size (self->detections, 0);
  for (gint i = 0; i < count; i++)
    detect (self, "face",
        BOX (i * 7 % 300, i * 5 % 170, 9 + i % 50, 60 - i % 47));
}

static const gint batch_sizes[] = { 1, 4, 7 };

/* Buffers return to their pool, so each entry has held other frames' data. */
GST_START_TEST (test_regions_fill_as_many_buffers_as_they_need)
{
  static const gint counts[] = { 14, 14, 1, 0, 0, 8, 7, 3, 0, 2, 1, 1, 1, 1 };
  const gint size = batch_sizes[__i__];
  g_autoptr (Preprocessor) self = preprocessor_new (&video,
      side_printf (USUAL_SIZE " roi-type=face mean=-1 batch-size=%d", size));

  for (guint i = 0; i < G_N_ELEMENTS (counts); i++) {
    detect_in_a_row (self, counts[i]);
    check_preprocessed (self);
    assert_equals_int (self->outputs->len, (counts[i] + size - 1) / size);
  }
}
GST_END_TEST;

GST_START_TEST (test_stream_may_start_with_a_gap)
{
  g_autoptr (Preprocessor) self = preprocessor_new (&video, BATCH "roi-type=*");

  check_preprocessed (self);
  assert_equals_int (self->outputs->len, 0);
  fail_unless (gst_pad_has_current_caps (self->rig->harness->sinkpad));
  detect_in_a_row (self, 1);
  check_preprocessed (self);
}
GST_END_TEST;

GST_START_TEST (test_largest_batch_is_filled)
{
  g_autoptr (Preprocessor) self =
      preprocessor_new (&video, USUAL_SIZE " roi-type=face batch-size=1024");

  detect_in_a_row (self, 1025);
  check_preprocessed (self);
  assert_equals_int (self->outputs->len, 2);
}
GST_END_TEST;

GST_START_TEST (test_whole_frame_is_the_first_entry_of_a_batch)
{
  g_autoptr (Preprocessor) self = preprocessor_new (&video, BATCH "mean=-1");

  /* Without roi-type, they do not count. */
  detect_in_a_row (self, 3);
  for (guint i = 0; i < 2; i++) {
    check_preprocessed (self);
    assert_equals_int (placement_field (self->outputs->pdata[0], "count"), 1);
  }
}
GST_END_TEST;

static const struct
{
  const gchar *properties;
  gint total;
} selections[] = {
  { "roi-type=face", 2 },
  { "roi-type=PLATE,Face", 3 },
  { "roi-type=*", 5 },
  { "roi-type=fac", 0 },
  { "roi-type=plate regions=1,2,30,40;50,60,70,80", 3 },
  { "regions=1,2,30,40", 1 },
};

GST_START_TEST (test_listed_regions_come_first_and_then_detections_by_type)
{
  static const gchar *const types[] = { "face", "car", "plate", "FACE",
    "faces" };

  for (MetaKind kind = 0; kind < N_META_KINDS; kind++) {
    g_autoptr (Preprocessor) self = preprocessor_new (&video, BATCH);

    self->meta_kind = kind;
    change_settings (self, selections[__i__].properties);
    for (gint i = 0; i < (gint) G_N_ELEMENTS (types); i++)
      detect (self, types[i], BOX (280 - 70 * i, 11 * i - 5, 61, 40 + i));
    check_preprocessed (self);
    assert_equals_int (self->outputs->len > 0
            ? placement_field (self->outputs->pdata[0], "total")
            : 0,
        selections[__i__].total);
  }
}
GST_END_TEST;

static const struct
{
  GstVideoRectangle box;
  gboolean warns;
} empties[] = {
  { { 320, 10, 50, 50 } },
  { { 10, 180, 50, 50 } },
  { { -50, 10, 50, 50 } },
  { { 10, 10, 0, 50 } },
  { { G_MAXINT - 5, G_MAXINT - 5, G_MAXINT, G_MAXINT } },
  { { 100, 100, -50, 50 }, TRUE },
  { { 100, 100, -50, -50 }, TRUE },
};

GST_START_TEST (test_empty_region_is_left_out_and_counted)
{
  for (MetaKind kind = 0; kind < N_META_KINDS; kind++) {
    g_autoptr (Preprocessor) self =
        preprocessor_new (&video, BATCH "roi-type=face");

    self->meta_kind = kind;
    detect (self, "face", empties[__i__].box);
    check_preprocessed (self);
    assert_equals_int (self->outputs->len, 0);

    detect (self, "face", BOX (10, 10, 50, 50));
    change_settings (self, "regions=400,0,9,9;3,3,9,9");
    check_preprocessed (self);
    assert_equals_int (placement_field (self->outputs->pdata[0], "left-out"),
        2);
    if (empties[__i__].warns)
      expect_message (self->rig->bus, GST_MESSAGE_WARNING, "negative");
  }
}
GST_END_TEST;

GST_START_TEST (test_each_buffer_carries_the_detections)
{
  for (MetaKind kind = 0; kind < N_META_KINDS; kind++) {
    g_autoptr (Preprocessor) self = preprocessor_new (&video,
        USUAL_SIZE " roi-type=face regions=0,0,9,9;9,9,9,9");

    self->meta_kind = kind;
    detect (self, "face", BOX (200, 100, 50, 60));
    check_preprocessed (self);
    assert_equals_int (self->outputs->len, 3);
    for (guint i = 0; i < self->outputs->len; i++)
      assert_detection (self->outputs->pdata[i], kind,
          (Area){ 200, 100, 50, 60 });
  }
}
GST_END_TEST;

GST_START_TEST (test_detections_follow_a_crop_meta)
{
  for (MetaKind kind = 0; kind < N_META_KINDS; kind++) {
    g_autoptr (Preprocessor) self =
        preprocessor_new (&(Conversion){ "NV12 400x240",
                              .crop_meta = { 40, 26, 320, 180 } },
            BATCH "roi-type=face");

    self->meta_kind = kind;
    detect (self, "face", BOX (201, 101, 50, 60));
    check_preprocessed (self);
    assert_detection (self->outputs->pdata[0], kind,
        (Area){ 201, 101, 50, 60 });

    /* The buffer has these pixels, but the cropped frame does not. */
    detect (self, "face", BOX (-20, -20, 50, 60));
    detect (self, "face", BOX (325, 10, 20, 20));
    check_preprocessed (self);
  }
}
GST_END_TEST;

GST_START_TEST (test_frame_with_several_buffers_is_uploaded_once)
{
  lower_limits ("unified-memory=0");
  g_autoptr (Preprocessor) self = preprocessor_new (&video, BATCH "roi-type=*");
  for (guint i = 1; i <= 3; i++) {
    detect_in_a_row (self, 13);
    check_preprocessed (self);
    assert_equals_uint64 (stat_of (self->rig->element, "bytes-uploaded"),
        i * FRAME_SIZE);
  }
}
GST_END_TEST;

#define MOST_REGIONS 65536

/* The detections lie outside the frame, so that there is little to compute. */
/* Misaligns the frame after its first buffer, as a new map of a plane in
 * several memories may. The device can then no longer read it in place. */
static GstPadProbeReturn
move_frame (GstPad *pad, GstPadProbeInfo *info, gpointer memory)
{
  guint8 byte;

  /* This waits for the kernel. */
  gst_buffer_extract (info->data, 0, &byte, 1);
  GST_MEMORY_CAST (memory)->offset = 1;
  return GST_PAD_PROBE_REMOVE;
}

GST_START_TEST (test_frame_that_moves_between_buffers_is_read_again)
{
  skip_unless (shares_host_memory (), "the device does not share host memory");
  g_autoptr (Rig) rig = rig_new (
      "clpreprocess " USUAL_SIZE " fit=stretch regions=0,0,9,9;5,5,9,9");
  g_autoptr (GstPad) pad = gst_element_get_static_pad (rig->element, "src");
  const gsize size = 320 * 180 * 3 / 2;

  gst_harness_set_src_caps_str (rig->harness,
      "video/x-raw,format=NV12,width=320,height=180,colorimetry=1:4:0:0");
  for (guint8 luma = 100; luma < 104; luma++) {
    GstBuffer *frame = gst_buffer_new_allocate (NULL, size + 4,
        &(GstAllocationParams){ .align = 4095 });
    gfloat values[2];

    gst_buffer_memset (frame, 0, luma, size + 4);
    gst_buffer_set_size (frame, (gssize) size);
    gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_BUFFER, move_frame,
        gst_buffer_peek_memory (frame, 0), NULL);
    assert_equals_int (gst_harness_push (rig->harness, frame), GST_FLOW_OK);
    for (guint i = 0; i < 2; i++) {
      g_autoptr (GstBuffer) tensor = gst_harness_pull (rig->harness);

      gst_buffer_extract (tensor, 0, &values[i], sizeof values[i]);
    }
    fail_unless (values[0] > 0 && values[1] == values[0]);
  }
  assert_equals_uint64 (stat_of (rig->element, "bytes-uploaded"), 4 * size);
}
GST_END_TEST;

GST_START_TEST (test_too_many_regions_are_an_error)
{
  g_autoptr (Preprocessor) self =
      preprocessor_new (&video, BATCH "roi-type=face regions=1,1,9,9");
  GstBuffer *crowd = random_buffer (FRAME_SIZE);

  for (guint i = 1; i < MOST_REGIONS; i++)
    detect (self, "face", BOX (999, 999, 9, 9));
  check_preprocessed (self);

  for (guint i = 0; i < MOST_REGIONS; i++)
    add_detection (crowd, IN_REGION_META, "face", (Area){ 999, 999, 9, 9 });
  assert_equals_int (gst_harness_push (self->rig->harness, crowd),
      GST_FLOW_ERROR);
  expect_message (self->rig->bus, GST_MESSAGE_ERROR, "65536");
}
GST_END_TEST;

static GstPadProbeReturn
refuse_once (GstPad *pad, GstPadProbeInfo *info, gpointer unused)
{
  gst_buffer_unref (info->data);
  gst_pad_remove_probe (pad, info->id);
  GST_PAD_PROBE_INFO_FLOW_RETURN (info) = GST_FLOW_NOT_LINKED;
  return GST_PAD_PROBE_HANDLED;
}

GST_START_TEST (test_rest_of_a_refused_frame_is_dropped)
{
  g_autoptr (Preprocessor) self = preprocessor_new (&video,
      USUAL_SIZE " regions=0,0,99,99;9,9,50,50;70,70,30,30");
  GstHarness *harness = self->rig->harness;

  check_preprocessed (self);
  gst_pad_add_probe (self->rig->element->srcpads->data,
      GST_PAD_PROBE_TYPE_BUFFER, refuse_once, NULL, NULL);
  assert_equals_int (gst_harness_push (harness, random_buffer (FRAME_SIZE)),
      GST_FLOW_NOT_LINKED);
  check_preprocessed (self);
}
GST_END_TEST;

GST_START_TEST (test_only_a_frames_first_buffer_is_a_discontinuity)
{
  g_autoptr (Rig) rig =
      rig_new ("clpreprocess " USUAL_SIZE " regions=0,0,99,99;9,9,50,50");
  GstBuffer *frame =
      random_buffer (set_video_caps (rig, "NV12", 320, 180).size);

  GST_BUFFER_FLAG_SET (frame, GST_BUFFER_FLAG_DISCONT);
  g_autoptr (GstBuffer) first = rig_process (rig, frame);
  g_autoptr (GstBuffer) second = gst_harness_pull (rig->harness);
  fail_unless (GST_BUFFER_IS_DISCONT (first));
  fail_if (GST_BUFFER_IS_DISCONT (second));
}
GST_END_TEST;

static Suite *
preprocessregions_suite (void)
{
  const gint start = from_environment ("PREPROCESS_CASE", 0);
  const gint count = from_environment ("PREPROCESS_CASES",
      start > 0             ? 1
          : is_long_form () ? 20 * N_CASES
                            : N_CASES);
  Suite *suite;
  TCase *tcase = new_kernel_suite ("preprocessregions", &suite);

  add_table_test (tcase, test_meta_says_where_the_picture_went, fitted);
  add_table_test (tcase, test_region_is_rounded_grown_and_clipped, cuts);
  add_table_test (tcase, test_no_filter_reads_past_a_region, convert_methods);
  tcase_add_loop_test (tcase, test_random_regions_equal_the_reference, start,
      start + count);
  add_table_test (tcase, test_regions_fill_as_many_buffers_as_they_need,
      batch_sizes);
  tcase_add_test (tcase, test_stream_may_start_with_a_gap);
  tcase_add_test (tcase, test_whole_frame_is_the_first_entry_of_a_batch);
  add_table_test (tcase,
      test_listed_regions_come_first_and_then_detections_by_type, selections);
  add_table_test (tcase, test_empty_region_is_left_out_and_counted, empties);
  tcase_add_test (tcase, test_each_buffer_carries_the_detections);
  tcase_add_test (tcase, test_detections_follow_a_crop_meta);
  tcase_add_test (tcase, test_frame_with_several_buffers_is_uploaded_once);
  tcase_add_test (tcase, test_frame_that_moves_between_buffers_is_read_again);
  tcase_add_test (tcase, test_too_many_regions_are_an_error);
  tcase_add_test (tcase, test_rest_of_a_refused_frame_is_dropped);
  tcase_add_test (tcase, test_only_a_frames_first_buffer_is_a_discontinuity);
  if (is_long_form ())
    tcase_add_test (tcase, test_largest_batch_is_filled);
  return suite;
}

GST_CHECK_MAIN (preprocessregions)
