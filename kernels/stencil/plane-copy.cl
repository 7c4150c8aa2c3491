/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One work-group copies one tile, except for the part that a filter was to
 * change. This kernel copies the planes that a filter leaves unchanged, and the
 * area outside the regions when the filter's own launch cannot. It is built
 * with COPIES and INVERT_REGIONS: see stencil-copy.cl. */

#define STENCIL_NAME plane_copy

INLINE void
filter_tile (PLANE_PARAMETERS, Tile tile)
{
  copy_unselected (PLANE, tile);
}
