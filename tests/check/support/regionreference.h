/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Regions and mattes as the manual defines them: where they lie, how much of
 * the filter each sample gets, and the squares of pixelate. */
#pragma once

#include "filterreference.h"

/* The frame's size, and that of its chroma samples, in luma pixels. */
typedef struct
{
  gint size[2];
  gint grain[2];
  gint fields;
} Canvas;

/* From 0 to 1, if the edges of ellipses lay @slack pixels further in. */
gdouble share_of_filter (const Filter *filter, const Canvas *canvas,
    const Image *image, gint index, gdouble slack);

/* Any filter, without its offset. Only samples with a share are valid. */
void apply_in_regions (const Filter *filter, const Canvas *canvas,
    const Image *image, const Image *rgb, gdouble *result);
