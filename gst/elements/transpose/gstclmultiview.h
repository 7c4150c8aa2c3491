/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What a rotation or a flip does to the caps of stereoscopic video. Pure. */
#pragma once

#include "gst/elements/base/meta/gstclpermutation.h"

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
