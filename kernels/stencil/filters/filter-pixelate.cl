/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Replaces each block of a region by its mean, on GPUs and CPUs. One work-group
 * handles as many adjacent blocks as fit in TILE_WIDTH quads, and at least one.
 * In three phases it sums their columns into a line buffer, converts the sums
 * to means, and writes the line to each row. If a block is wider than the line,
 * its columns wrap around. Blocks are laid out in luma pixels, so they coincide
 * in all planes. A work-item loads ITEM_HEIGHT rows at a time.
 *
 * Here a plane's taps_x and taps_y hold the number of work-groups across and
 * down that each region gets. These work-groups fill the plane's first rows of
 * the grid. With COPIES, the remaining rows are ordinary tiles of the plane,
 * and copy what no region covers.
 */

#define STENCIL_NAME pixelate
#define PHASES 3
#define PLACES_ITS_TILES

#define LINE (TILE_WIDTH * 4)

/* Kahan summation, because a block may be as large as the frame. An infinite
 * sum has no rounding error to compensate. */
#define ADD(type, sum, error, value) \
  do { \
    const type term = (value) - (error); \
    const type next = (sum) + term; \
    error = isfinite (next) ? next - (sum) -term : 0.0f; \
    sum = next; \
  } while (0)

/* Converts a @point of the frame to a sample and a row, clamped to the
 * plane. */
INLINE int2
sample_at (Plane plane, int2 point)
{
  return clamp (plane_point (plane, point) * (int2) (plane.channels, 1),
      (int2) 0, plane.size);
}

INLINE int2
block_corner (Plane plane, Region region, int2 block)
{
  const int2 point = region.grid.xy + block * region.block_size;

  return sample_at (plane,
      block > 0 & point > region.grid.zw - region.least_block ? region.grid.zw
                                                              : point);
}

/* Returns the first quad from sample @start on that maps to @slot of the
 * line. */
INLINE int
first_quad (int start, int slot)
{
  return start / 4 + ((slot - start / 4) & (TILE_WIDTH - 1));
}

/* With a few small regions, the kernel's time is the memory latency of one
 * work-group. So all these loads are issued before the first is used. */
INLINE void
fetch_rows (PLANE_PARAMETERS, int quad, int y, bool whole,
    Fetched rows[ITEM_HEIGHT])
{
  UNROLL
  for (int i = 0; i < ITEM_HEIGHT; i++)
    rows[i] = fetch_coded (PLANE, quad, y + i, whole);
}

/* Sums ITEM_HEIGHT rows from @y on, leaving out those from @end on. */
INLINE Lanes
sum_rows (PLANE_PARAMETERS, int quad, int y, int end, bool whole)
{
  Fetched rows[ITEM_HEIGHT];
  Lanes sum = 0.0f;

  fetch_rows (PLANE, quad, y, whole, rows);
  UNROLL
  for (int i = 0; i < ITEM_HEIGHT; i++) {
    const Lanes value = premultiplied (decode (rows[i]));

    sum += y + i < end ? value : 0.0f;
  }
  return sum;
}

INLINE void
sum_columns (PLANE_PARAMETERS, int2 start, int2 end, TILE_SPACE Lanes *line)
{
  for (int slot = ITEM; slot < TILE_WIDTH; slot += GROUP_SIZE) {
    Lanes sum = 0.0f;
    Lanes error = 0.0f;

    for (int quad = first_quad (start.x, slot); quad * 4 < end.x;
         quad += TILE_WIDTH) {
      const IntLanes wanted =
          samples_from (quad) >= start.x & samples_from (quad) < end.x;
      const bool whole = is_whole (plane, quad, 1);

      for (int y = start.y; y < end.y; y += ITEM_HEIGHT) {
        const Lanes rows = whole ? sum_rows (PLANE, quad, y, end.y, true)
                                 : sum_rows (PLANE, quad, y, end.y, false);
        ADD (Lanes, sum, error, choose (wanted, rows, 0.0f));
      }
    }
    line[slot] = sum;
  }
}

INLINE void
average_block (Plane plane, int2 start, int2 end, int channel,
    TILE_SPACE float *line)
{
  const int stop = LESSER (end.x, start.x + LINE);
  float sum = 0.0f;
  float error = 0.0f;

  for (int i = start.x + channel; i < stop; i += 8 * plane.channels) {
    float columns = 0.0f;

    UNROLL
    for (int j = 0; j < 8; j++) {
      const int at = i + j * plane.channels;

      columns += at < stop ? line[at & (LINE - 1)] : 0.0f;
    }
    ADD (float, sum, error, columns);
  }
  sum /= (float) ((end.x - start.x) / plane.channels) * (end.y - start.y);
  for (int i = start.x + channel; i < stop; i += plane.channels)
    line[i & (LINE - 1)] = sum;
}

/* Stores the means in a column of four-channel pixels, of which at least one
 * channel keeps its input value. */
INLINE void
store_beside_kept (PLANE_PARAMETERS, int quad, int start, int end, Lanes means)
{
  ROLLED
  for (int y = start; y < end; y += ITEM_HEIGHT) {
    Fetched rows[ITEM_HEIGHT];

    fetch_rows (PLANE, quad, y, true, rows);
    UNROLL
    for (int i = 0; i < ITEM_HEIGHT; i++) {
      if (y + i < end)
        store_whole (plane, quad, y + i,
            finish (plane, means, decode (rows[i])));
    }
  }
}

INLINE void
store_means (PLANE_PARAMETERS, int2 start, int2 end,
    TILE_SPACE const Lanes *line)
{
  for (int slot = ITEM; slot < TILE_WIDTH; slot += GROUP_SIZE) {
    const Lanes means = line[slot] * unpremultiplying (line[slot]);

    for (int quad = first_quad (start.x, slot); quad * 4 < end.x;
         quad += TILE_WIDTH) {
      const uint wanted = lanes_between (quad, start.x, end.x);

      if (plane.channels == LANES && plane.keep != 0) {
        store_beside_kept (PLANE, quad, start.y, end.y, means);
        continue;
      }
      UNROLL_FEW
      for (int y = start.y; y < end.y; y++) {
        const Coded result = finish (plane, means,
            decode (fetch_coded (PLANE, quad, y, wanted == ALL_LANES)));

        if (plane.channels == LANES || wanted == ALL_LANES)
          store_whole (plane, quad, y, result);
        else
          store_some (plane, quad, y, result, wanted);
      }
    }
  }
}

INLINE void
filter_blocks (PLANE_PARAMETERS, Tile tile, Region region, int2 index)
{
  const int widest = ((region.block_size - 1) >> plane.shift.x) + 1;
  const int across =
      GREATER ((LINE / plane.channels - region.least_block + 1) / widest, 1);
  const int2 first = index * (int2) (across, 1);

  /* The grid is sized for the region that has the most blocks. */
  if ((long) first.x * region.block_size >= region.grid.z - region.grid.x ||
      (long) first.y * region.block_size >= region.grid.w - region.grid.y)
    return;
  const int2 start = block_corner (plane, region, first);
  const int2 end = block_corner (plane, region, first + (int2) (across, 1));

  if (tile.phase == 0) {
    sum_columns (PLANE, start, end, (TILE_SPACE Lanes *) tile.memory);
  } else if (tile.phase == 1) {
    for (int i = ITEM; i < across * plane.channels; i += GROUP_SIZE) {
      const int2 block = first + (int2) (i / plane.channels, 0);

      average_block (plane, block_corner (plane, region, block),
          block_corner (plane, region, block + 1), i % plane.channels,
          tile.memory);
    }
  } else {
    store_means (PLANE, max (start, sample_at (plane, region.box.xy)),
        min (end, sample_at (plane, region.box.zw)),
        (TILE_SPACE const Lanes *) tile.memory);
  }
}

INLINE void
filter_tile (PLANE_PARAMETERS, Tile tile)
{
  const uint columns = (plane.size.x + LINE - 1) / LINE;
  const uint each = plane.taps_x * plane.taps_y;
  const uint rows = (each * tile.n_placed + columns - 1) / columns;
  const uint index = tile.index.y * columns + tile.index.x;

  if (tile.index.x >= columns)
    return;
  if (index < each * tile.n_placed)
    filter_blocks (PLANE, tile, tile.regions[tile.first_placed + index / each],
        (int2) (index % plane.taps_x, index % each / plane.taps_x));
#if COPIES
  if (tile.index.y >= rows && tile.phase == 0) {
    tile.left = tile.index.x * TILE_WIDTH;
    tile.top = (tile.index.y - rows) * TILE_HEIGHT;
    copy_unselected (PLANE, tile);
  }
#endif
}
