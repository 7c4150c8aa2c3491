/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finishes the tiles that the work-groups of matmul_tiled have shared, which
 * are PART_WIDTH by PART_HEIGHT. Their parts are added in a fixed order, so
 * every run gives the same bits. Each row of the grid is one tile, and a
 * work-item takes one quad of it.
 */

#define PART_PITCH (PART_WIDTH / 4)
#define PART_QUADS (PART_PITCH * PART_HEIGHT)

KERNEL
matmul_join (MATMUL_PARAMETERS, STREAM_PARAMETERS)
{
  const uint slabs = (k - 1) / K_STEP + 1;
  const uint tile = TILE_ROW;
  const uint quad = TILE_COLUMN * GROUP_SIZE + ITEM;
  const TilePlace place =
      place_of_tile (whole_tiles + tile, m, n, PART_WIDTH, PART_HEIGHT);
  const long row = place.top + quad / PART_PITCH;
  const Product product = { .c = c + c_offset + place.entry * m * n,
    .bias = bias,
    .alpha = alpha,
    .n = n };
  const Strip strip = open_strip (&product, row,
      place.column * PART_WIDTH + quad % PART_PITCH * 4);
  const uint last = (tile * slabs + slabs - 1) / span;
  Sum4 sums = 0;

  if (quad >= PART_QUADS || row >= m || strip.count == 0)
    return;

  UNROLL_SOME
  for (uint share = tile * slabs / span; share <= last; share++)
    sums += parts[PART_OF (share, tile) * PART_QUADS + quad];
  finish_quad (&product, &strip, 0, SWAP_PAIRS (sums));
}
