/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstcltransposesettings.h"

#include "gst/elements/base/gstclallocation.h"
#include "gstcltransposecaps.h"

gboolean
gst_cl_transpose_settings_is_auto (const GstCLTransposeSettings *settings)
{
  return settings->direction == GST_VIDEO_ORIENTATION_AUTO &&
      settings->axes == NULL;
}

GstCLPermutation
gst_cl_transpose_settings_get_permutation (
    const GstCLTransposeSettings *settings, const GstStructure *structure)
{
  GstCLPermutation permutation = gst_cl_permutation_from_direction (
      gst_cl_transpose_settings_is_auto (settings) ? settings->tagged
                                                   : settings->direction);

  if (settings->axes != NULL &&
      gst_structure_has_name (structure, GST_MATRIX_MEDIA_TYPE))
    gst_cl_permutation_parse (&permutation, settings->axes, NULL);
  return permutation;
}

gboolean
gst_cl_transpose_settings_equal (const GstCLTransposeSettings *a,
    const GstCLTransposeSettings *b)
{
  return a->direction == b->direction && a->axes == b->axes &&
      (a->tagged == b->tagged || !gst_cl_transpose_settings_is_auto (a));
}

gboolean
gst_cl_transpose_settings_check (const GstCLTransposeSettings *settings,
    const GstCaps *caps, GError **error)
{
  GstCLPermutation permutation;

  if (settings->direction == GST_VIDEO_ORIENTATION_CUSTOM) {
    g_set_error_literal (error, GST_CL_ERROR, GST_CL_ERROR_SETTINGS,
        "video-direction=custom has no meaning here. Use one of the eight "
        "orientations, or auto.");
    return FALSE;
  }
  if (settings->axes == NULL)
    return TRUE;
  if (!gst_cl_permutation_parse (&permutation, settings->axes, error))
    return FALSE;
  if (caps == NULL || gst_matrix_caps_is_matrix (caps))
    return TRUE;

  g_set_error_literal (error, GST_CL_ERROR, GST_CL_ERROR_SETTINGS,
      "axes permutes tensors, but the input is video. Put a matrixparse first, "
      "or use video-direction.");
  return FALSE;
}

GstCaps *
gst_cl_transpose_settings_map_caps (const GstCLTransposeSettings *settings,
    GstPadDirection direction, const GstCaps *caps)
{
  GstCaps *rotated = gst_caps_copy (caps);

  for (guint i = 0; i < gst_caps_get_size (rotated); i++) {
    GstStructure *structure = gst_caps_get_structure (rotated, i);
    GstCLPermutation permutation =
        gst_cl_transpose_settings_get_permutation (settings, structure);

    if (direction == GST_PAD_SRC)
      permutation = gst_cl_permutation_invert (&permutation);
    gst_cl_transpose_caps_structure (structure, &permutation);
  }
  return rotated;
}

GstCaps *
gst_cl_transpose_settings_get_output_caps (
    const GstCLTransposeSettings *settings, const GstCaps *input)
{
  g_autoptr (GstCaps) stated = gst_caps_copy (input);
  GstStructure *structure = gst_caps_get_structure (stated, 0);
  const GstCLPermutation permutation =
      gst_cl_transpose_settings_get_permutation (settings, structure);

  if (!gst_cl_permutation_is_identity (&permutation))
    gst_cl_multiview_state_flags (structure);

  g_autoptr (GstCaps) rotated =
      gst_cl_transpose_settings_map_caps (settings, GST_PAD_SINK, stated);
  return gst_cl_caps_in_both_memories (rotated);
}

gboolean
gst_cl_transpose_settings_check_downstream (const GstCLTransposeSettings
                                                *settings,
    const GstCaps *input, GstPad *pad, GError **error)
{
  g_autoptr (GstCaps) offer =
      gst_cl_transpose_settings_get_output_caps (settings, input);
  g_autoptr (GstCaps) taken = gst_pad_peer_query_caps (pad, offer);

  if (!gst_caps_is_empty (taken))
    return TRUE;

  g_autoptr (GstCaps) first = gst_caps_fixate (gst_caps_copy (offer));
  g_autofree gchar *text = gst_caps_to_string (first);
  g_set_error (error, GST_CL_ERROR, GST_CL_ERROR_DATA,
      "%s gives \"%s\", which downstream does not take. Loosen its caps%s.",
      gst_cl_transpose_settings_is_auto (settings) ? "The stream's orientation"
                                                   : "The new setting",
      text,
      gst_matrix_caps_is_matrix (input)
          ? ""
          : ", or put a videoscale after cltranspose");
  return FALSE;
}
