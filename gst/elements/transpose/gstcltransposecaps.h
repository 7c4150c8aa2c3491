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
