/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Stream-K: what matmul_tiled and matmul_join know about the tiles that several
 * work-groups share.
 *
 * Tiles are numbered row by row through the batch, and the grid is one row. Its
 * first @whole_tiles work-groups each compute a tile. The slabs of all other
 * tiles form one sequence, of which each further work-group takes a share of
 * @span. For each tile that its share reaches into, it writes a part: a whole
 * tile of bare sums, row by row. matmul_join adds the parts of each tile.
 */

#define STREAM_PARAMETERS \
  global Sum4 *restrict parts, uint whole_tiles, uint all_tiles

/* From one part to the next, either the share or the shared tile advances, or
 * both. So their sum numbers the parts. */
#define PART_OF(share, tile) ((long) ((share) + (tile)))

/* Bare sums are stored with neighbours swapped. On NVIDIA's GPUs, a quad in its
 * own order would tie each sum to the register bank of its factor from B. */
#define SWAP_PAIRS(quad) ((quad).yxwz)

typedef struct
{
  long entry;
  long top;
  uint column;
} TilePlace;

INLINE TilePlace
place_of_tile (uint tile, long m, uint n, uint width, uint height)
{
  const uint across = (n - 1) / width + 1;
  const uint down = (m - 1) / height + 1;

  return (TilePlace){ tile / across / down,
    (long) (tile / across % down) * height, tile % across };
}
