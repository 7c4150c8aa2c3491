/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finishes the tiles that the work-groups of matmul_tiled have shared, which
 * are PART_WIDTH by PART_HEIGHT. Their parts are added in a fixed order, so
 * every run gives the same bits. Each row of the grid is one tile, and a
 * work-item takes one quad of it.
 */

#define PART_PITCH (PART_WIDTH / 4)
#define PART_QUADS (PART_PITCH * PART_HEIGHT)
#define AT_ONCE (SUM_IS_DOUBLE ? 8 : 16)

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
  const uint first = tile * slabs / span;
  global const Sum4 *part = parts + PART_OF (first, tile) * PART_QUADS + quad;
  int count = (tile * slabs + slabs - 1) / span - first + 1;
  Sum4 sums = 0;

  if (quad >= PART_QUADS || row >= m || strip.count == 0)
    return;

  /* A deep product has hundreds of parts, whose loads must overlap. */
  ROLLED
  for (; count >= AT_ONCE; count -= AT_ONCE, part += AT_ONCE * PART_QUADS) {
    Sum4 loaded[AT_ONCE];

    UNROLL
    for (int i = 0; i < AT_ONCE; i++)
      loaded[i] = part[i * PART_QUADS];
    UNROLL
    for (int i = 0; i < AT_ONCE; i++)
      sums += loaded[i];
  }
  UNROLL_FEW
  for (int i = 0; i < count; i++)
    sums += part[i * PART_QUADS];
  finish_quad (&product, &strip, 0, SWAP_PAIRS (sums));
}
