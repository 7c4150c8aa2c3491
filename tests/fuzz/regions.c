/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Regions that are taken cover, in any band of any frame, the pixels that their
 * numbers say. The input is a Setup, and then the property's text. */

#include <math.h>

#include "fuzz.h"
#include "gst/matrix/text/gstmatrixinline.h"
#include "gst/elements/imagefilter/gstclregions.h"

typedef struct
{
  guint8 size[2];
  guint8 band_start[2];
  guint8 quarters_of_margin;
  guint8 block_size;
  guint8 subsampled;
  guint8 interlaced;
} Setup;

/* Sets [@first, @end) to the pixels of the band, along @axis, whose chroma
 * sample meets the grown @rectangle. */
static gboolean
expect_span (const Setup *setup, const GstCLBand *band,
    const GstCLRectangle *rectangle, guint axis, gint64 *first, gint64 *end)
{
  const gint64 grain = setup->subsampled % 2 == 0 ? 1
      : axis == 1 && setup->interlaced % 2 == 1   ? 4
                                                  : 2;
  const gdouble length = rectangle->length[axis];
  const gdouble start = rectangle->start[axis];
  /* A millionth of a pixel counts as a rounding error. */
  const gdouble margin = ceil (length * setup->quarters_of_margin / 4 - 1e-6);
  const gint64 from = (gint64) (floor (start + 1e-6) - margin);
  const gint64 to = length == 0
      ? from
      : MIN ((gint64) (ceil (start + length - 1e-6) + margin),
            band->frame->planes[0].size[axis]);

  *first = G_MAXINT;
  *end = 0;
  for (gint64 i = 0; i < band->length[axis]; i++) {
    const gint64 sample = (band->start[axis] + i) / grain * grain;

    if (MAX (sample, from) < MIN (sample + grain, to)) {
      *first = MIN (*first, i);
      *end = i + 1;
    }
  }
  return *end > 0;
}

static void
check_rectangle (const Setup *setup, const GstCLBand *band,
    const gdouble *numbers)
{
  const GstCLRoi area = { .box = { { numbers[0], numbers[1] },
                              { numbers[2], numbers[3] } } };
  g_autoptr (GArray) given = g_array_new (FALSE, FALSE, sizeof area);
  g_autoptr (GArray) entries =
      g_array_new (FALSE, FALSE, sizeof (GstCLFilterRegion));
  const GstCLSelection selection = { .areas = g_array_append_val (given, area),
    .margin = setup->quarters_of_margin / 4.0 };
  GstCLRegionList list = { .entries = entries };
  gint64 first[2];
  gint64 end[2];

  g_assert_true (numbers[2] >= 0 && numbers[3] >= 0);
  gst_cl_region_list_fill (&list, &selection, band, TRUE, setup->block_size);
  if (!expect_span (setup, band, &area.box, 0, &first[0], &end[0]) ||
      !expect_span (setup, band, &area.box, 1, &first[1], &end[1])) {
    g_assert_cmpuint (entries->len, ==, 0);
    return;
  }

  /* The selected region, and its blocks. */
  const GstCLFilterRegion *got = &g_array_index (entries, GstCLFilterRegion, 0);
  g_assert_cmpuint (entries->len, ==, 2);
  g_assert_cmpmem (&got[0].box, sizeof got->box, &got[1].box, sizeof got->box);
  g_assert_cmpint (got[1].block_size, >, 0);
  g_assert_cmpint (got[1].block_size, <=,
      gst_cl_regions_largest_block (band->frame, &selection,
          setup->block_size));
  for (guint axis = 0; axis < 2; axis++) {
    g_assert_cmpint (got->box.start[axis], ==, first[axis]);
    g_assert_cmpint (got->box.end[axis], ==, end[axis]);
    g_assert_cmpint (got[1].grid.start[axis], >, -got[1].block_size);
    g_assert_cmpint (got[1].grid.start[axis], <=, first[axis]);
    g_assert_cmpint (got[1].grid.end[axis], >=, end[axis]);
  }
}

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  g_autoptr (GError) error = NULL;
  GstCLSampleLayout frame;
  GstCLBand band = { .frame = &frame };
  Setup setup;

  if (size < sizeof setup)
    return 0;
  memcpy (&setup, data, sizeof setup);

  g_autofree gchar *text =
      g_strndup ((const gchar *) data + sizeof setup, size - sizeof setup);
  g_autoptr (GstMatrix) matrix = gst_matrix_parse_inline (text, &error);
  const gboolean taken = matrix != NULL &&
      gst_cl_regions_check (matrix->data, matrix->info.dimensions[0],
          matrix->info.dimensions[1], &error);
  assert_error_matches_result (taken, error);
  if (!taken)
    return 0;

  const GstCLLayout layout = {
    .format =
        setup.subsampled % 2 ? GST_VIDEO_FORMAT_I420 : GST_VIDEO_FORMAT_GRAY8,
    .width = setup.size[0] + 1,
    .height = setup.size[1] + 1,
    .batch = 1,
  };
  gst_cl_sample_layout_init (&frame, &layout, GST_VIDEO_COLOR_RANGE_0_255,
      setup.interlaced % 2);
  for (guint axis = 0; axis < 2; axis++) {
    band.start[axis] = setup.band_start[axis] % (setup.size[axis] + 1);
    band.length[axis] = setup.size[axis] + 1 - band.start[axis];
  }
  for (gsize i = 0; i < matrix->info.dimensions[1]; i++)
    check_rectangle (&setup, &band, (const gdouble *) matrix->data + 4 * i);
  return 0;
}
