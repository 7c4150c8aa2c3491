/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclpermutation.h"

#include <string.h>

#include "gst/cl/device/gstclstatus.h"

GstCLPermutation
gst_cl_permutation_from_direction (GstVideoOrientationMethod direction)
{
  /* Whether the axes swap, and whether the output's x and y are flipped. */
  static const gboolean steps[][3] = {
    [GST_VIDEO_ORIENTATION_IDENTITY] = { FALSE, FALSE, FALSE },
    [GST_VIDEO_ORIENTATION_HORIZ] = { FALSE, TRUE, FALSE },
    [GST_VIDEO_ORIENTATION_VERT] = { FALSE, FALSE, TRUE },
    [GST_VIDEO_ORIENTATION_180] = { FALSE, TRUE, TRUE },
    [GST_VIDEO_ORIENTATION_UL_LR] = { TRUE, FALSE, FALSE },
    [GST_VIDEO_ORIENTATION_90R] = { TRUE, TRUE, FALSE },
    [GST_VIDEO_ORIENTATION_90L] = { TRUE, FALSE, TRUE },
    [GST_VIDEO_ORIENTATION_UR_LL] = { TRUE, TRUE, TRUE },
  };
  const gboolean *step =
      steps[direction < G_N_ELEMENTS (steps) ? direction
                                             : GST_VIDEO_ORIENTATION_IDENTITY];

  return (GstCLPermutation){
    .source = { step[0], !step[0], 2, 3 },
    .reversed = { step[1], step[2] },
  };
}

/* Returns how many numbers @text has, or 0 if it has anything else. */
static guint
read_numbers (const gchar *text, gint64 numbers[GST_CL_PERMUTED_AXES])
{
  g_autofree gchar *copy = g_strdup (text);
  gchar *list = g_strstrip (copy);
  const gsize length = strlen (list);
  guint count = 0;

  if ((list[0] == '(' && list[length - 1] == ')') ||
      (list[0] == '[' && list[length - 1] == ']')) {
    list[length - 1] = '\0';
    list++;
  }

  const gboolean has_commas = strchr (list, ',') != NULL;
  g_auto (GStrv) fields = g_strsplit (list, has_commas ? "," : " ", -1);
  for (gchar **field = fields; *field != NULL; field++) {
    if (!has_commas && **field == '\0')
      continue;
    if (count == GST_CL_PERMUTED_AXES ||
        !g_ascii_string_to_signed (g_strstrip (*field), 10, G_MININT, G_MAXINT,
            &numbers[count++], NULL))
      return 0;
  }
  return count;
}

gboolean
gst_cl_permutation_parse (GstCLPermutation *permutation, const gchar *text,
    GError **error)
{
  GstCLPermutation parsed =
      gst_cl_permutation_from_direction (GST_VIDEO_ORIENTATION_IDENTITY);
  gint64 numbers[GST_CL_PERMUTED_AXES];
  const guint count = read_numbers (text, numbers);
  guint seen = 0;

  for (guint i = 0; i < count; i++) {
    const gint64 axis = numbers[i] < 0 ? numbers[i] + count : numbers[i];

    if (axis >= 0 && axis < count) {
      parsed.source[count - 1 - i] = count - 1 - axis;
      seen |= 1U << axis;
    }
  }
  if (count > 0 && seen == (1U << count) - 1) {
    *permutation = parsed;
    return TRUE;
  }

  g_autofree gchar *start = g_strndup (text, 40);
  g_autofree gchar *shown =
      g_utf8_make_valid (g_strdelimit (start, "\n", ' '), -1);
  g_set_error (error, GST_CL_ERROR, GST_CL_ERROR_SETTINGS,
      "axes=\"%s\" is not a permutation of the axes. For n of them, at most "
      "%d, name each of 0 to n-1 once, as in axes=2,0,1.",
      shown, GST_CL_PERMUTED_AXES);
  return FALSE;
}

GstCLPermutation
gst_cl_permutation_invert (const GstCLPermutation *permutation)
{
  GstCLPermutation inverse = { 0 };

  for (guint i = 0; i < GST_CL_PERMUTED_AXES; i++) {
    inverse.source[permutation->source[i]] = i;
    inverse.reversed[permutation->source[i]] = permutation->reversed[i];
  }
  return inverse;
}

gboolean
gst_cl_permutation_is_identity (const GstCLPermutation *permutation)
{
  const GstCLPermutation identity =
      gst_cl_permutation_from_direction (GST_VIDEO_ORIENTATION_IDENTITY);

  return memcmp (permutation, &identity, sizeof identity) == 0;
}
