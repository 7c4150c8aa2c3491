/* Regions that are taken cover, in any band of any frame, the pixels that their
 * numbers say. The input is a Setup, and then the property's text. */

#include "fuzz.h"
#include "gst/matrix/gstmatrixinline.h"
#include "gst/ops/gstclregions.h"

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
  const gint64 length = (gint64) rectangle->length[axis];
  const gint64 margin = (length * setup->quarters_of_margin + 3) / 4;
  const gint64 from = (gint64) rectangle->start[axis] - margin;
  const gint64 to =
      MIN (from + length + 2 * margin, band->frame->planes[0].size[axis]);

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
  const GstCLRectangle rectangle = { { numbers[0], numbers[1] },
    { numbers[2], numbers[3] } };
  g_autoptr (GArray) given = g_array_new (FALSE, FALSE, sizeof rectangle);
  g_autoptr (GArray) regions =
      g_array_new (FALSE, FALSE, sizeof (GstCLFilterRegion));
  const GstCLSelection selection = { g_array_append_val (given, rectangle),
    setup->quarters_of_margin / 4.0, FALSE };
  gint64 first[2];
  gint64 end[2];

  for (guint i = 0; i < 4; i++)
    g_assert_true (numbers[i] == (gdouble) (gint64) numbers[i]);
  g_assert_true (numbers[2] >= 0 && numbers[3] >= 0);

  gst_cl_regions_add_selection (regions, &selection, band, setup->block_size);
  if (!expect_span (setup, band, &rectangle, 0, &first[0], &end[0]) ||
      !expect_span (setup, band, &rectangle, 1, &first[1], &end[1])) {
    g_assert_cmpuint (regions->len, ==, 0);
    return;
  }

  g_assert_cmpuint (regions->len, ==, 1);
  const GstCLFilterRegion *got = &g_array_index (regions, GstCLFilterRegion, 0);
  g_assert_cmpint (got->block_size, >, 0);
  g_assert_cmpint (got->block_size, <=,
      gst_cl_regions_largest_block (band->frame, TRUE, setup->block_size));
  for (guint axis = 0; axis < 2; axis++) {
    g_assert_cmpint (got->start[axis], >, -got->block_size);
    g_assert_cmpint (MAX (got->start[axis], 0), ==, first[axis]);
    g_assert_cmpint (got->end[axis], ==, end[axis]);
  }
}

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  g_autoptr (GError) error = NULL;
  GstCLPicture frame;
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
  assert_outcome (taken, error);
  if (!taken)
    return 0;

  const GstCLLayout layout = {
    .format =
        setup.subsampled % 2 ? GST_VIDEO_FORMAT_I420 : GST_VIDEO_FORMAT_GRAY8,
    .width = setup.size[0] + 1,
    .height = setup.size[1] + 1,
    .batch = 1,
  };
  gst_cl_picture_init (&frame, &layout, GST_VIDEO_COLOR_RANGE_0_255,
      setup.interlaced % 2);
  for (guint axis = 0; axis < 2; axis++) {
    band.start[axis] = setup.band_start[axis] % (setup.size[axis] + 1);
    band.length[axis] = setup.size[axis] + 1 - band.start[axis];
  }
  for (gsize i = 0; i < matrix->info.dimensions[1]; i++)
    check_rectangle (&setup, &band, (const gdouble *) matrix->data + 4 * i);
  return 0;
}
