/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* climagefilter on seeded random cases. FILTER_CASE=N starts at case N, which
 * a failure names, and FILTER_CASES=N runs that many. MATTE_CASE and
 * MATTE_CASES do the same for cases with a matte, which otherwise run only with
 * LONG_TESTS. */

#include "matted.h"
#include "seeded.h"

/* Each filter three times, and each format and tensors at least once. */
#define N_CASES 48
#define MOST_REGIONS 5

static const gchar *const names[] = { "gaussian", "box", "sharpen", "sobel",
  "scharr", "prewitt", "roberts", "laplacian", "convolve", "median", "erode",
  "dilate", "open", "close", "bilateral", "pixelate" };
static const gchar *const components[] = { "auto", "luma", "color", "all" };

/* On both sides of each size at which another kernel takes over. */
static guint
random_radius (GRand *random, const Filter *filter)
{
  static const guint small[] = { 1, 2, 3, 5 };
  static const guint any[] = { 1, 2, 3, 7, 12, 13, 20, 45 };

  return is_one_of (filter, "median bilateral") ? PICK (random, small)
                                                : PICK (random, any);
}

static Filter
random_filter (GRand *random, guint index, gdouble mask[81])
{
  Filter filter = { .name = names[index % G_N_ELEMENTS (names)] };

  filter.components = PICK (random, components);
  filter.border = PICK (random, borders);
  filter.radius = random_radius (random, &filter);
  filter.sigma = filter.radius * g_rand_double_range (random, 0.3, 1);
  filter.sigma_color = g_rand_double_range (random, 0.05, 0.6);
  filter.amount = g_rand_double_range (random, -1, 3);
  filter.scale = g_rand_double_range (random, 0.05, 0.4);
  filter.offset = g_rand_double_range (random, -0.1, 0.3);
  filter.block_size = one_in (random, 3) ? 0 : g_rand_int_range (random, 1, 40);
  if (!is_one_of (&filter, "convolve") && one_in (random, 2))
    return filter;

  /* For median and morphology it is a shape, and the others ignore it. */
  filter.mask = mask;
  filter.mask_width = g_rand_int_range (random, 1, 10);
  filter.mask_height = g_rand_int_range (random, 1, 10);
  for (guint i = 0; i < 81; i++)
    mask[i] =
        i > 0 && one_in (random, 3) ? 0 : g_rand_double_range (random, -0.5, 1);
  return filter;
}

static Area
random_area (GRand *random, gint width, gint height)
{
  Area area;

  area.x = g_rand_int_range (random, -5, width);
  area.y = g_rand_int_range (random, -5, height);
  area.width = g_rand_int_range (random, 0, width / 2 + 8);
  area.height = g_rand_int_range (random, 0, height / 2 + 8);
  return area;
}

static const Matte *
send_random_matte (GRand *random, Rig *rig)
{
  static const gint sides[] = { 2, 5, 30, 200 };
  MatteSpec spec = PICK (random, matte_kinds);

  spec.width = PICK (random, sides);
  spec.width += g_rand_int_range (random, 0, spec.width);
  spec.height = PICK (random, sides);
  spec.height += g_rand_int_range (random, 0, spec.height);
  spec.is_noise = one_in (random, 3);
  return send_matte (rig, &spec);
}

static void
check_random_case (guint index, gboolean has_matte)
{
  static const gint widths[] = { 1, 3, 12, 70, 300, 700 };
  static const gint heights[] = { 1, 3, 12, 40, 90 };
  /* The families get different cases. */
  const guint seed = 2 * index + is_gpu_family ();
  const guint format =
      (index * 7 + seed % 2) % (G_N_ELEMENTS (filter_formats) + 3);
  g_autoptr (GRand) random = g_rand_new_with_seed (seed);
  const gchar *sampling = PICK (random, samplings);
  g_autoptr (Rig) rig = rig_new ("climagefilter sampling=%s",
      is_beyond_device (sampling) ? "auto" : sampling);
  gdouble mask[81];
  Area regions[MOST_REGIONS];
  Filter filter = random_filter (random, index, mask);
  gint width = PICK (random, widths);
  gint height = PICK (random, heights);

  width += g_rand_int_range (random, 0, width + 1);
  height += g_rand_int_range (random, 0, height + 1);
  if (one_in (random, 3)) {
    filter.regions = regions;
    filter.n_regions = g_rand_int_range (random, 1, MOST_REGIONS + 1);
    filter.margin = one_in (random, 2) ? 0.1 : 0;
    filter.invert = one_in (random, 3);
    filter.shape = one_in (random, 3) ? "ellipse" : NULL;
    filter.feather = one_in (random, 3) ? g_rand_int_range (random, 1, 20) : 0;
    for (guint i = 0; i < filter.n_regions; i++)
      regions[i] = random_area (random, width, height);
  }
  if (has_matte) {
    request_matte (rig);
    filter.invert = one_in (random, 2);
    filter.matte = send_random_matte (random, rig);
  }

  if (format >= G_N_ELEMENTS (filter_formats))
    check_tensor (rig, &filter,
        (Shape){ width, height, g_rand_int_range (random, 1, 4) }, 1);
  else if (one_in (random, 4))
    check_fields (rig, &filter, filter_formats[format], width, height);
  else
    check_filter (rig, &filter, filter_formats[format], width, height);
}

GST_START_TEST (test_random_case_equals_the_reference)
{
  check_random_case (__i__, FALSE);
}
GST_END_TEST;

GST_START_TEST (test_random_case_with_a_matte_equals_the_reference)
{
  check_random_case (__i__, TRUE);
}
GST_END_TEST;

static Suite *
filterrandom_suite (void)
{
  const gint start = from_environment ("FILTER_CASE", 0);
  const gint count = from_environment ("FILTER_CASES", start > 0 ? 1 : N_CASES);
  const gint matte_start = from_environment ("MATTE_CASE", 0);
  const gint matte_count = from_environment ("MATTE_CASES",
      matte_start > 0       ? 1
          : is_long_form () ? N_CASES
                            : 0);
  Suite *suite;
  TCase *tcase = new_matte_suite ("filterrandom", &suite);

  add_split_test (tcase, test_random_case_equals_the_reference, start,
      start + count);
  tcase_add_loop_test (tcase,
      test_random_case_with_a_matte_equals_the_reference, matte_start,
      matte_start + matte_count);
  return suite;
}

GST_CHECK_MAIN (filterrandom)
