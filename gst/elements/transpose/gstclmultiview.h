/* What a rotation or a flip does to the caps of stereoscopic video. Pure. */
#pragma once

#include "gst/elements/base/meta/gstclpermutation.h"

G_BEGIN_DECLS

/* Maps multiview-mode and multiview-flags, fixed or not. The width and height
 * of @structure must still be those before @permutation. */
void gst_cl_stereo_permute (GstStructure *structure,
    const GstCLPermutation *permutation);

/* Fixed caps that pack two views in a frame and have no flags mean that none is
 * set. This writes that out, so that a flip has a flag to change. */
void gst_cl_stereo_state_flags (GstStructure *structure);

/* Fails if caps cannot describe the result for the fixed @structure. */
gboolean gst_cl_stereo_check (const GstStructure *structure,
    const GstCLPermutation *permutation, GError **error);

G_END_DECLS
