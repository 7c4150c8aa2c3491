/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Non-separable filters, on GPUs and CPUs. One work-group decodes its tile and
 * the halo around it into local memory, once. Each work-item then filters
 * ITEM_HEIGHT vertically adjacent vectors, whose windows share most of their
 * loads. On a CPU a work-group is one work-item.
 *
 * A filter's file follows this one, and defines filter_window().
 */

#define STENCIL_NAME window_tiled
#define PHASES 2

typedef struct
{
  /* The centre sample of the vector's first lane. */
  TILE_SPACE const VALUE *centre;
  int pitch;
  int channels;
} Window;

/* OpenCL's 16 lanes of bytes fill only part of a CPU's register. So a median,
 * whose ITEM_WIDTH is more than a vector, uses Clang's wider vectors. */
#if LANES > 4 && ITEM_WIDTH > QUADS_PER_VECTOR && defined(__clang__) && \
    (defined(__x86_64__) || defined(__aarch64__))
#define VECTORS_AT_ONCE (ITEM_WIDTH / QUADS_PER_VECTOR)
typedef VALUE Taps
    __attribute__ ((ext_vector_type (ITEM_WIDTH * 4), aligned (1)));
#define lesser(a, b) ((a) < (b) ? (a) : (b))
#define greater(a, b) ((a) > (b) ? (a) : (b))
#else
#define VECTORS_AT_ONCE 1
typedef Lanes Taps;
#endif

INLINE Taps filter_window (Window window, Plane plane);

/* Returns the vector @x pixels right of the centre and @y rows below it. */
INLINE Taps
tap (Window window, int x, int y)
{
  TILE_SPACE const VALUE *row = window.centre + y * window.pitch;
  const int by = x * window.channels;

#if LANES == 4
  /* This loads whole quads, because loads of single values would use only a
   * quarter of the local memory banks. */
  return straddling (LOAD_LANES (TILE_SPACE, row + (by & ~3)),
      LOAD_LANES (TILE_SPACE, row + ((by + 3) & ~3)), by & 3);
#elif VECTORS_AT_ONCE > 1
  return *(TILE_SPACE const Taps *) (row + by);
#else
  return LOAD_LANES (TILE_SPACE, row + by);
#endif
}

#define VECTORS_ACROSS (TILE_WIDTH / QUADS_PER_VECTOR)
#define ITEMS_ACROSS LESSER (VECTORS_ACROSS, GROUP_SIZE)
#define ITEMS_DOWN (GROUP_SIZE / ITEMS_ACROSS)

INLINE void
fill_tile (PLANE_PARAMETERS, int quad, int y, uint vectors, uint rows,
    bool whole, TILE_SPACE VALUE *to)
{
#if GROUP_SIZE == 1
  for (int row = 0; row < rows; row++) {
    for (int i = 0; i < vectors; i++, to += LANES) {
      const int at = quad + i * QUADS_PER_VECTOR;

      STORE_LANES (TILE_SPACE, to,
          fetch (PLANE, at, y + row,
              whole || is_whole (plane, at, QUADS_PER_VECTOR)));
    }
  }
#else
  UNROLL_FEW
  for (uint i = ITEM; i < vectors * rows; i += GROUP_SIZE)
    STORE_LANES (TILE_SPACE, to + i * LANES,
        fetch (PLANE, quad + i % vectors, y + i / vectors, whole));
#endif
}

INLINE void
finish_window (Window window, Plane plane, Coded results[VECTORS_AT_ONCE])
{
#if VECTORS_AT_ONCE > 1
  const union
  {
    Taps all;
    Lanes vectors[VECTORS_AT_ONCE];
  } filtered = { filter_window (window, plane) };

  UNROLL
  for (int i = 0; i < VECTORS_AT_ONCE; i++)
    results[i] = finish (plane, filtered.vectors[i],
        LOAD_LANES (TILE_SPACE, window.centre + i * LANES));
#else
  results[0] = finish (plane, from_window (filter_window (window, plane)),
      from_window (tap (window, 0, 0)));
#endif
}

INLINE void
filter_tile (PLANE_PARAMETERS, Tile tile)
{
  const int2 halo = (int2) (halo_quads (plane), plane.taps_y / 2);
  const int2 corner = (int2) (tile.left, tile.top) - halo;
  const int vectors =
      (TILE_WIDTH + 2 * halo.x + QUADS_PER_VECTOR - 1) / QUADS_PER_VECTOR;
  const int pitch = vectors * LANES;
  const int height = LESSER (TILE_HEIGHT, plane.size.y - tile.top);
  const int width = LESSER (TILE_WIDTH, (plane.size.x + 3) / 4 - tile.left);
  const int rows = TILE_HEIGHT + plane.taps_y - 1;

  if (tile.phase == 0) {
    if (is_whole (plane, corner.x, vectors * QUADS_PER_VECTOR))
      fill_tile (PLANE, corner.x, corner.y, vectors, rows, true, tile.memory);
    else
      fill_tile (PLANE, corner.x, corner.y, vectors, rows, false, tile.memory);
    return;
  }

  for (int y = ITEM / ITEMS_ACROSS * ITEM_HEIGHT; y < height;
       y += ITEMS_DOWN * ITEM_HEIGHT) {
    for (int x = ITEM % ITEMS_ACROSS * QUADS_PER_VECTOR; x < width;
         x += ITEMS_ACROSS * QUADS_PER_VECTOR * VECTORS_AT_ONCE) {
      Coded results[ITEM_HEIGHT][VECTORS_AT_ONCE];

      UNROLL
      for (int i = 0; i < ITEM_HEIGHT; i++) {
        const Window window = { tile.memory + (y + i + halo.y) * pitch +
              (x + halo.x) * 4,
          pitch, plane.channels };

        finish_window (window, plane, results[i]);
      }
      UNROLL
      for (int i = 0; i < ITEM_HEIGHT * VECTORS_AT_ONCE; i++)
        store (plane, tile.left + x + i % VECTORS_AT_ONCE * QUADS_PER_VECTOR,
            tile.top + y + i / VECTORS_AT_ONCE,
            results[i / VECTORS_AT_ONCE][i % VECTORS_AT_ONCE]);
    }
  }
}
