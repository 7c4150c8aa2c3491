/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What a permutation does to caps. Pure. */
#pragma once

#include "gst/elements/base/meta/gstclpermutation.h"

/* Maps video or tensor caps, fixed or not. For the way back, pass the inverse.
 * Fields that the result need not match exactly are left open. */
void gst_cl_transpose_caps_structure (GstStructure *structure,
    const GstCLPermutation *permutation);

/* Fixates those fields of the video in @output, and any that downstream has
 * added, to the values that the fixed @input has after the permutation. */
void gst_cl_transpose_caps_fixate (GstStructure *output, const GstCaps *input,
    const GstCLPermutation *permutation);

/* Whether the lines of the top field become those of the bottom one. */
gboolean gst_cl_permutation_swaps_fields (const GstCLPermutation *permutation,
    guint height);

/* gstclmultiview.c, for stereoscopic video. */

/* Maps multiview-mode and multiview-flags, fixed or not. The width and height
 * of @structure must still be those before @permutation. */
void gst_cl_multiview_permute (GstStructure *structure,
    const GstCLPermutation *permutation);

/* Fixed caps that pack two views in a frame and have no flags mean that none is
 * set. This writes that out, so that a flip has a flag to change. */
void gst_cl_multiview_state_flags (GstStructure *structure);

/* Fails if caps cannot describe the result for the fixed @structure. */
gboolean gst_cl_multiview_check (const GstStructure *structure,
    const GstCLPermutation *permutation, GError **error);
