/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* GST_CL_LIMITS is taken if and only if it fits its grammar, and then lowers
 * what it names and nothing else. */

#include "fuzz.h"
#include "gst/cl/device/gstcllimits.h"

static const GstCLLimits device = {
  .name = "device",
  .family = GST_CL_FAMILY_GPU,
  .compute_units = 8,
  .item_registers = 256,
  .local_memory = 49152,
  .work_group_size = 1024,
  .max_alloc = G_GUINT64_CONSTANT (1) << 34,
  .unified_memory = TRUE,
  .images = TRUE,
  .image_width = 32768,
  .image_height = 4096,
  .fp64 = FALSE,
  .preferred_tile = 1024,
};

/* Returns what follows "@key =" in @entry, or NULL. */
static const gchar *
value_of (const gchar *entry, const gchar *key)
{
  if (!g_str_has_prefix (entry, key))
    return NULL;
  for (entry += strlen (key); g_ascii_isspace (*entry);)
    entry++;
  if (*entry != '=')
    return NULL;
  for (entry++; g_ascii_isspace (*entry);)
    entry++;
  return entry;
}

static gboolean
expect_entry (GstCLLimits *limits, const gchar *entry)
{
  const struct
  {
    const gchar *key;
    guint64 *size;
    gboolean *feature;
  } keys[] = {
    { "local-memory", &limits->local_memory, NULL },
    { "work-group-size", &limits->work_group_size, NULL },
    { "registers", &limits->item_registers, NULL },
    { "preferred-tile", &limits->preferred_tile, NULL },
    { "max-alloc", &limits->max_alloc, NULL },
    { "image-size", &limits->image_width, NULL },
    { "image-size", &limits->image_height, NULL },
    { "images", NULL, &limits->images },
    { "fp64", NULL, &limits->fp64 },
    { "unified-memory", NULL, &limits->unified_memory },
  };
  const gchar *family = value_of (entry, "family");
  gboolean known = entry[0] == '\0';

  if (family != NULL) {
    limits->family = family[0] == 'g' ? GST_CL_FAMILY_GPU : GST_CL_FAMILY_CPU;
    return g_str_equal (family, "gpu") || g_str_equal (family, "cpu");
  }
  for (guint i = 0; i < G_N_ELEMENTS (keys); i++) {
    const gchar *value = value_of (entry, keys[i].key);
    guint64 number;

    if (value == NULL ||
        !read_whole_number (value, value + strlen (value), &number))
      continue;
    if (keys[i].size != NULL) {
      known = number > 0 || keys[i].size == &limits->local_memory;
      *keys[i].size = MIN (*keys[i].size, number);
    } else if (keys[i].feature != NULL) {
      known = number <= 1 && value[1] == '\0';
      *keys[i].feature &= number == 1;
    }
  }
  return known;
}

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  g_autofree gchar *text = g_strndup ((const gchar *) data, size);
  g_autofree GstCLLimits *got = g_memdup2 (&device, sizeof device);
  g_autofree GstCLLimits *expected = g_memdup2 (&device, sizeof device);
  g_autoptr (GError) error = NULL;
  const gboolean taken = gst_cl_limits_lower (got, text, &error);
  gboolean valid = TRUE;

  assert_error_matches_result (taken, error);
  for (gchar *rest = text; rest != NULL && valid;)
    valid = expect_entry (expected, g_strstrip (strsep (&rest, ",")));
  g_assert_cmpint (taken, ==, valid);
  if (taken)
    g_assert_cmpmem (got, sizeof device, expected, sizeof device);
  return 0;
}
