/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What a rotation or a flip does to the caps of stereoscopic video. */

#include "gst/cl/gstclerror.h"
#include "gstcltransposecaps.h"

#define MODE "multiview-mode"
#define FLAGS "multiview-flags"

/* A way to pack two views in one frame. */
typedef struct
{
  const gchar *mode;
  /* The mode once the axes are swapped, or NULL if there is none. */
  const gchar *transposed;
  /* Whether the view changes across, and down. */
  gboolean changes[2];
  /* It changes with each pixel, and not once in the middle. */
  gboolean is_interleaved;
} Packing;

static const Packing packings[] = {
  { "side-by-side", "top-bottom", { TRUE, FALSE }, FALSE },
  { "top-bottom", "side-by-side", { FALSE, TRUE }, FALSE },
  { "side-by-side-quincunx", NULL, { TRUE, FALSE }, FALSE },
  { "column-interleaved", "row-interleaved", { TRUE, FALSE }, TRUE },
  { "row-interleaved", "column-interleaved", { FALSE, TRUE }, TRUE },
  { "checkerboard", "checkerboard", { TRUE, TRUE }, TRUE },
};

static const Packing *
find_packing (const gchar *mode)
{
  for (guint i = 0; i < G_N_ELEMENTS (packings); i++) {
    if (g_strcmp0 (packings[i].mode, mode) == 0)
      return &packings[i];
  }
  return NULL;
}

/* Sets @swaps to whether the other view comes first afterwards. Returns FALSE
 * if that depends on a field that is not fixed. */
static gboolean
find_view_order (const GstStructure *structure,
    const GstCLPermutation *permutation, gboolean *swaps)
{
  static const gchar *const sides[] = { "width", "height" };
  const gchar *mode = gst_structure_get_string (structure, MODE);
  const Packing *packing = find_packing (mode);

  *swaps = FALSE;
  for (guint axis = 0; packing != NULL && axis < 2; axis++) {
    const guint source = permutation->source[axis];
    gint size = 0;

    if (!permutation->reversed[axis] || !packing->changes[source])
      continue;
    if (packing->is_interleaved &&
        !gst_structure_get_int (structure, sides[source], &size))
      return FALSE;
    *swaps ^= size % 2 == 0;
  }
  return mode != NULL;
}

/* A view that is stored upside down is stored mirrored once it is transposed.
 */
static guint
transpose_flags (guint flags)
{
  const guint flipped = GST_VIDEO_MULTIVIEW_FLAGS_LEFT_FLIPPED |
      GST_VIDEO_MULTIVIEW_FLAGS_RIGHT_FLIPPED;
  const guint flopped = flipped << 1;

  return (flags & ~(flipped | flopped)) | (flags & flipped) << 1 |
      (flags & flopped) >> 1;
}

static void
permute_flags (GstStructure *structure, const GstCLPermutation *permutation)
{
  const guint order = GST_VIDEO_MULTIVIEW_FLAGS_RIGHT_VIEW_FIRST;
  gboolean swaps;
  guint flags;
  guint mask;

  if (!gst_structure_get_flagset (structure, FLAGS, &flags, &mask)) {
    gst_structure_remove_field (structure, FLAGS);
    return;
  }
  if (!find_view_order (structure, permutation, &swaps))
    mask &= ~order;
  flags ^= swaps ? order : 0;
  if (gst_cl_permutation_swaps_axes (permutation)) {
    flags = transpose_flags (flags);
    mask = transpose_flags (mask);
  }
  gst_structure_set (structure, FLAGS, GST_TYPE_VIDEO_MULTIVIEW_FLAGSET,
      flags & mask, mask, NULL);
}

static void
transpose_mode (GValue *mode)
{
  const Packing *packing = G_VALUE_HOLDS_STRING (mode)
      ? find_packing (g_value_get_string (mode))
      : NULL;

  if (packing != NULL && packing->transposed != NULL)
    g_value_set_static_string (mode, packing->transposed);
}

static void
transpose_modes (GstStructure *structure, const GValue *given)
{
  GValue modes = G_VALUE_INIT;

  g_value_init (&modes, G_VALUE_TYPE (given));
  if (!GST_VALUE_HOLDS_LIST (given)) {
    g_value_copy (given, &modes);
    transpose_mode (&modes);
  }
  for (guint i = 0;
       GST_VALUE_HOLDS_LIST (given) && i < gst_value_list_get_size (given);
       i++) {
    GValue mode = G_VALUE_INIT;

    gst_value_init_and_copy (&mode, gst_value_list_get_value (given, i));
    transpose_mode (&mode);
    gst_value_list_append_and_take_value (&modes, &mode);
  }
  gst_structure_take_value (structure, MODE, &modes);
}

void
gst_cl_multiview_permute (GstStructure *structure,
    const GstCLPermutation *permutation)
{
  permute_flags (structure, permutation);
  if (gst_cl_permutation_swaps_axes (permutation) &&
      gst_structure_has_field (structure, MODE))
    transpose_modes (structure, gst_structure_get_value (structure, MODE));
}

void
gst_cl_multiview_state_flags (GstStructure *structure)
{
  guint flags = 0;
  guint mask = 0;

  if (find_packing (gst_structure_get_string (structure, MODE)) == NULL)
    return;
  gst_structure_get_flagset (structure, FLAGS, &flags, &mask);
  gst_structure_set (structure, FLAGS, GST_TYPE_VIDEO_MULTIVIEW_FLAGSET,
      flags & mask, GST_FLAG_SET_MASK_EXACT, NULL);
}

gboolean
gst_cl_multiview_check (const GstStructure *structure,
    const GstCLPermutation *permutation, GError **error)
{
  const Packing *packing =
      find_packing (gst_structure_get_string (structure, MODE));

  if (packing == NULL || packing->transposed != NULL ||
      !gst_cl_permutation_swaps_axes (permutation))
    return TRUE;

  g_set_error (error, GST_CL_ERROR, GST_CL_ERROR_DATA,
      "No multiview-mode describes %s video after a rotation by 90 degrees. "
      "Convert it to side-by-side first, as glviewconvert does.",
      packing->mode);
  return FALSE;
}
