/* Filters that look at a whole window, for both families. A work-group converts
 * its tile and the halo around it to floats in local memory, once. Each item
 * then filters ITEM_HEIGHT vectors, one above the other, whose windows share
 * most of their loads. On a processor the group is one item.
 *
 * A filter file follows, with filter_window().
 */

typedef struct
{
  /* The first lane's own sample. */
  TILE_SPACE const float *centre;
  int pitch;
  int2 taps;
} Window;

INLINE Lanes filter_window (Window window,
    global const Coefficients *coefficients);

/* The vector @x pixels to the right of the centre and @y rows below it. */
INLINE Lanes
tap (Window window, int x, int y)
{
  TILE_SPACE const float *at = window.centre + y * window.pitch + x * CHANNELS;

#if LANES == CHANNELS
  return *(TILE_SPACE const Lanes *) at;
#else
  return LOAD (TILE_SPACE, float, LANES, at);
#endif
}

#define VECTORS_ACROSS (TILE_WIDTH / QUADS_PER_VECTOR)
#define ITEMS_ACROSS LESSER (VECTORS_ACROSS, GROUP_SIZE)
#define ITEMS_DOWN (GROUP_SIZE / ITEMS_ACROSS)

INLINE void
fill_tile (SOURCE_PARAMETERS, int quad, int y, int vectors, int rows,
    bool inside, TILE_SPACE float4 *tile)
{
#if GROUP_SIZE == 1
  for (int row = 0; row < rows; row++) {
    for (int i = 0; i < vectors; i++) {
      const int at = quad + i * QUADS_PER_VECTOR;

      STORE (TILE_SPACE, float, LANES,
          tile + (row * vectors + i) * QUADS_PER_VECTOR,
          inside || is_inside (size, at, y + row, QUADS_PER_VECTOR, 1)
              ? fetch (SOURCE, at, y + row, true)
              : fetch (SOURCE, at, y + row, false));
    }
  }
#else
#pragma unroll 4
  for (uint i = ITEM; i < vectors * rows; i += GROUP_SIZE)
    tile[i] = fetch (SOURCE, quad + i % vectors, y + i / vectors, inside);
#endif
}

KERNEL
window_tiled (STENCIL_PARAMETERS)
{
  TILE_SPACE float4 *tile = GROUP_TILE;
  const int2 taps = TAPS;
  const int left = TILE_COLUMN * TILE_WIDTH;
  const int top = TILE_ROW * TILE_HEIGHT;
  const int2 halo = (int2) (HALO_QUADS (taps.x), taps.y / 2);
  const int vectors =
      (TILE_WIDTH + 2 * halo.x + QUADS_PER_VECTOR - 1) / QUADS_PER_VECTOR;
  const int quads = vectors * QUADS_PER_VECTOR;
  const int rows = TILE_HEIGHT + taps.y - 1;

  if (is_inside (size, left - halo.x, top - halo.y, quads, rows))
    fill_tile (SOURCE, left - halo.x, top - halo.y, vectors, rows, true, tile);
  else
    fill_tile (SOURCE, left - halo.x, top - halo.y, vectors, rows, false, tile);

  barrier (TILE_FENCE);

  for (int y = ITEM / ITEMS_ACROSS * ITEM_HEIGHT;
       y < min (TILE_HEIGHT, size.y - top); y += ITEMS_DOWN * ITEM_HEIGHT) {
    for (int x = ITEM % ITEMS_ACROSS * QUADS_PER_VECTOR;
         x < min (TILE_WIDTH, (size.x + 3) / 4 - left);
         x += ITEMS_ACROSS * QUADS_PER_VECTOR) {
      ByteLanes results[ITEM_HEIGHT];

      UNROLL
      for (int i = 0; i < ITEM_HEIGHT; i++) {
        const Window window = { (TILE_SPACE const float *) (tile +
                                    (y + i + halo.y) * quads + x + halo.x),
          quads * 4, taps };

        results[i] =
            finish (filter_window (window, coefficients), tap (window, 0, 0));
      }
      UNROLL
      for (int i = 0; i < ITEM_HEIGHT; i++)
        store (TARGET, size, left + x, top + y + i, results[i]);
    }
  }
}
