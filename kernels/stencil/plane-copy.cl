/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A launch that only copies: planes that a filter leaves alone, or what lies
 * outside the regions where the filter's own launch could not see to that. */

#define STENCIL_NAME plane_copy

INLINE void
filter_tile (PLANE_PARAMETERS, Tile tile)
{
  copy_unselected (PLANE, tile);
}
