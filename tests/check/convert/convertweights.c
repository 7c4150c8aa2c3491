/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The bounds that the planner puts on weight tables hold for the real tables.
 * A kernel trusts them, and only a rare size would show a wrong one. */

#include <math.h>

#include "gst/elements/convert/op/gstclconversion.h"
#include "rig.h"

#define N_CASES 4000

static const GstCLLimits gpu = { .family = GST_CL_FAMILY_GPU,
  .local_memory = 48 << 10,
  .local_memory_dedicated = TRUE,
  .work_group_size = 1024,
  .max_work_items_x = 1024,
  .max_alloc = 1 << 30,
  .item_registers = 256,
  .compute_capability = 90 };

static GstCLConvertFrame
random_frame (GRand *random, gint width)
{
  static const GstVideoFormat formats[] = { GST_VIDEO_FORMAT_RGBA,
    GST_VIDEO_FORMAT_RGB, GST_VIDEO_FORMAT_NV12, GST_VIDEO_FORMAT_I420,
    GST_VIDEO_FORMAT_YUY2, GST_VIDEO_FORMAT_NV24 };
  GstVideoInfo info;

  gst_video_info_set_format (&info,
      formats[g_rand_int_range (random, 0, G_N_ELEMENTS (formats))], width,
      g_rand_int_range (random, 4, 40));

  GstCLConvertFrame frame = {
    .colorimetry = info.colorimetry,
    .chroma_site = g_rand_boolean (random) ? GST_VIDEO_CHROMA_SITE_COSITED
                                           : GST_VIDEO_CHROMA_SITE_NONE,
    .picture = { 0, 0, info.width, info.height },
  };
  gst_cl_layout_init_video (&frame.layout, &info);
  return frame;
}

static GstCLConversion
random_conversion (GRand *random)
{
  const gint width = g_rand_int_range (random, 300, 900);
  const gdouble scale = exp2 (g_rand_double_range (random, -1.5, 4.5));
  const GstCLConvertParams params = {
    .input = random_frame (random, (gint) (width * scale)),
    .output = random_frame (random, width),
    .method = g_rand_int_range (random, 0, GST_CL_SCALE_AREA + 1),
    .has_fields = g_rand_boolean (random),
  };
  GstCLConversion conversion;

  fail_unless (gst_cl_conversion_init (&conversion, &params, NULL));
  return conversion;
}

/* Each tile of @width on the target's @grid must find its taps of @channel in
 * the Spans that a team loads. */
static void
check_chunks (const GstCLConversion *conversion, const GstCLPlan *plan,
    gint width, const GstCLSamplingArguments *sampling, const GArray *words,
    guint grid, guint channel)
{
  const GstCLConvertFormat *source = &conversion->source;
  const guint from = gst_cl_convert_format_grid (source, channel);
  const GstCLWeightTable *table = &sampling->tables[0][grid][from];
  const gint *firsts = &g_array_index (words, gint, table->firsts);
  const gint step = source->steps[channel];
  const gint end = sampling->picture[grid][2];
  const gint room = 4 * plan->group_size / 2 *
      gst_cl_div_up ((guint64) GST_CL_CONVERT_PLAN (plan)->item_spans * step *
              (2 - from),
          MAX (source->pairs[0], source->pairs[1]));

  for (gint x = 0; table->taps > 0 && x < end; x += width >> grid) {
    const gint last = firsts[MIN (x + (width >> grid), end) - 1] + table->taps;

    if (last * step - GST_ROUND_DOWN_4 (firsts[x] * step) > room)
      fail ("%s %u to %u wide, method %d: the tile at %d needs a second chunk",
          source->info->name, conversion->params.input.layout.width,
          conversion->params.output.layout.width, conversion->params.method, x);
  }
}

GST_START_TEST (test_tables_stay_within_the_planned_bounds)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  g_autoptr (GArray) words = g_array_new (FALSE, TRUE, sizeof (gint));
  guint n_in_one_chunk = 0;

  for (guint i = 0; i < N_CASES; i++) {
    const GstCLConversion conversion = random_conversion (random);
    const GstCLConvertShape shape =
        gst_cl_conversion_get_shape (&conversion, FALSE);
    const GstCLTiling tiling = gst_cl_convert_tiling (&shape, &gpu);
    g_autoptr (GArray) plans =
        gst_cl_plan_tiles (&gpu, &tiling, &(GstCLTileConstraints){ 0 }, NULL);
    const GstCLPlan *plan = &g_array_index (plans, GstCLPlan, 0);
    GstCLWeightRequest request =
        gst_cl_conversion_request_weights (&conversion);

    request.rows_share_taps = TRUE;
    request.rows_overhang = i % 2;
    const GstCLSamplingArguments sampling =
        gst_cl_weights_build (&request, words);
    fail_unless (
        words->len * sizeof (gint) <= gst_cl_weights_max_size (&request));
    if (!GST_CL_CONVERT_PLAN (plan)->fits_chunk)
      continue;

    n_in_one_chunk++;
    for (guint j = 0; j < 2 * 3; j++)
      check_chunks (&conversion, plan,
          gst_cl_convert_fit_tile (&shape, plan).width, &sampling, words, j / 3,
          j % 3);
  }
  fail_unless (n_in_one_chunk > N_CASES / 2);
}
GST_END_TEST;

static Suite *
convertweights_suite (void)
{
  Suite *suite;
  TCase *tcase = new_suite ("convertweights", &suite);

  tcase_add_test (tcase, test_tables_stay_within_the_planned_bounds);
  return suite;
}

GST_CHECK_MAIN (convertweights)
