/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Chooses the output caps of a conversion by the rules of videoconvertscale:
 * keep what downstream allows, else lose the least. */
#pragma once

#include "gstclcolorchoice.h"
#include "gstclscaling.h"

/* Returns what @caps on either pad can be on the other. */
GstCaps *gst_cl_convert_caps_map (const GstCaps *caps);

/* Removes the colour fields from the answer to a CAPS @query, as far as its
 * filter allows. */
void gst_cl_convert_caps_allow_any_colors (GstQuery *query);

/* Returns the size within @allowed that best keeps the display aspect ratio of
 * @picture, and then its height and its width. @allowed is not empty, and lies
 * within the pad's template. */
GstCLPictureSize gst_cl_convert_caps_choose_size (const GstCaps *allowed,
    GstCLPictureSize picture);

/* Returns the fixed caps within @allowed that have this chosen @size and lose
 * the least of @input. */
GstCaps *gst_cl_convert_caps_fixate (const GstCaps *allowed,
    const GstCaps *input, GstCLPictureSize size, GstCLColorMode mode);
