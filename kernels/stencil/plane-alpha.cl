/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One work-group copies the alpha samples of one tile from the source to the
 * target, over what a filter has written. ALPHA_PLACE is the index of alpha in
 * a pixel. */

#define STENCIL_NAME plane_alpha

INLINE void
filter_tile (PLANE_PARAMETERS, Tile tile)
{
  FOR_EACH_VECTOR (tile, quad, y)
  {
    const int sample = quad * 4 + ALPHA_PLACE;

    *target_at (plane, sample, y) = load_sample (PLANE, sample, y);
  }
}
