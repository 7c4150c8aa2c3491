/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Wide Gaussians, on GPUs and CPUs, at a cost that hardly grows with the
 * window's length. One work-group filters the columns of one tile and writes
 * them as rows, so two launches filter a plane.
 *
 * Across a chunk, a wide Gaussian is close to a polynomial, which its values at
 * a few NODES determine. So the first phase reduces each chunk to that many
 * moments in local memory. In the second, a work-item computes a chunk of
 * outputs. Their windows share a middle part, whose sum it computes from the
 * moments at the nodes only, and then interpolates. The windows' ends are added
 * tap by tap. A window therefore holds exactly its own samples, each with
 * nearly its own weight, which matters where alpha leaves only a few of them.
 *
 * filters/gstclmoments.h describes the tables that take the weights' place. The
 * window must be at least one chunk long. This file follows
 * separable-turning.cl.
 */

#define STENCIL_NAME separable_moments
#define PHASES 2

#if CPU_FAMILY
#define UNROLL_FEW_ON_GPU ROLLED
#else
#define UNROLL_FEW_ON_GPU UNROLL_FEW
#endif

#define END_WEIGHTS(plane) WEIGHTS (plane)
#define TO_MOMENTS(plane) (WEIGHTS (plane) + CHUNK)
#define FROM_NODES(plane) (TO_MOMENTS (plane) + CHUNK * NODES)
#define TO_NODES(plane, chunk) \
  (FROM_NODES (plane) + (CHUNK + ((chunk) -1) * NODES) * NODES)

/* Adds row @i of the chunk that starts at row @y to the chunk's @moments. */
INLINE void
add_row (PLANE_PARAMETERS, int quad, int y, int i, bool whole,
    Lanes moments[NODES])
{
  const Lanes value = fetch (PLANE, quad, y + i, whole);

  UNROLL
  for (int node = 0; node < NODES; node++)
    moments[node] += value * TO_MOMENTS (plane)[i * NODES + node];
}

/* Adds the share of the windows' @chunk to their @sums at the nodes. */
INLINE void
add_chunk (Plane plane, int chunk, const Lanes moments[NODES],
    Lanes sums[NODES])
{
  UNROLL
  for (int i = 0; i < NODES * NODES; i++)
    sums[i % NODES] += moments[i / NODES] * TO_NODES (plane, chunk)[i];
}

/* Computes the middle part of the windows that start in the chunk at row @y.
 * @stored points to that chunk's first moment. */
INLINE void
total_middles (PLANE_PARAMETERS, int quad, int y, bool whole,
    TILE_SPACE const Lanes *stored, Lanes windows[CHUNK])
{
  const int chunks = plane.taps_y / CHUNK;
  Lanes moments[NODES] = { 0 };
  Lanes sums[NODES] = { 0 };

  /* The middle part ends inside a chunk. */
  UNROLL_FEW_ON_GPU
  for (int i = 0; i < plane.taps_y % CHUNK; i++)
    add_row (PLANE, quad, y + chunks * CHUNK, i, whole, moments);
  add_chunk (plane, chunks, moments, sums);

  UNROLL_FEW_ON_GPU
  for (int chunk = 1; chunk < chunks; chunk++) {
    UNROLL
    for (int node = 0; node < NODES; node++)
      moments[node] = LOAD_LANES (TILE_SPACE,
          stored + (chunk * NODES + node) * VECTORS_ACROSS);
    add_chunk (plane, chunk, moments, sums);
  }

  UNROLL_ON_GPU
  for (int i = 0; i < CHUNK; i++) {
    windows[i] = sums[0] * FROM_NODES (plane)[i * NODES];
    UNROLL
    for (int node = 1; node < NODES; node++)
      windows[i] += sums[node] * FROM_NODES (plane)[i * NODES + node];
  }
}

/* Adds the rows at one end of the windows, which only some of them hold. Those
 * are the rows of the first chunk, or those from the first window's last on. */
INLINE void
add_end (PLANE_PARAMETERS, int quad, int y, bool whole, bool is_last,
    Lanes windows[CHUNK])
{
  Lanes rows[CHUNK];

  UNROLL_ON_GPU
  for (int row = is_last; row < CHUNK; row++)
    rows[row] = fetch (PLANE, quad, y + row, whole);
  UNROLL
  for (int row = is_last; row < CHUNK; row++) {
    UNROLL
    for (int i = 0; i < CHUNK; i++) {
      const int from_end = is_last ? i - row : row - i;

      if (from_end >= 0)
        windows[i] += rows[row] * END_WEIGHTS (plane)[from_end];
    }
  }
}

/* @outputs is the tile's height in chunks. */
INLINE void
store_moments (PLANE_PARAMETERS, Tile tile, uint outputs,
    TILE_SPACE Lanes *stored)
{
  const uint chunks = outputs + plane.taps_y / CHUNK - 1;

  /* The first chunk is never in the middle part of any windows. */
  for (uint task = VECTORS_ACROSS + ITEM; task < chunks * VECTORS_ACROSS;
       task += GROUP_SIZE) {
    const uint column = task % VECTORS_ACROSS;
    const uint chunk = task / VECTORS_ACROSS;
    const int quad = tile.left + column * QUADS_PER_VECTOR;
    const int y = tile.top - plane.taps_y / 2 + chunk * CHUNK;
    Lanes moments[NODES] = { 0 };

    if (quad * 4 >= plane.size.x)
      continue;
    UNROLL_ON_GPU
    for (int i = 0; i < CHUNK; i++)
      add_row (PLANE, quad, y, i, can_load (plane, quad), moments);
    UNROLL
    for (int node = 0; node < NODES; node++)
      STORE_LANES (TILE_SPACE,
          stored + (chunk * NODES + node) * VECTORS_ACROSS + column,
          moments[node]);
  }
}

INLINE void
filter_chunks (PLANE_PARAMETERS, Tile tile, uint outputs,
    TILE_SPACE const Lanes *stored)
{
  for (uint task = ITEM; task < outputs * VECTORS_ACROSS; task += GROUP_SIZE) {
    const uint column = task % VECTORS_ACROSS;
    const uint chunk = task / VECTORS_ACROSS;
    const int quad = tile.left + column * QUADS_PER_VECTOR;
    const int top = tile.top + chunk * CHUNK;
    const bool whole = can_load (plane, quad);
    Lanes windows[CHUNK];
    Coded results[CHUNK];

    if (quad * 4 >= plane.size.x)
      continue;
    total_middles (PLANE, quad, top - plane.taps_y / 2, whole,
        stored + chunk * NODES * VECTORS_ACROSS + column, windows);
    add_end (PLANE, quad, top - plane.taps_y / 2, whole, false, windows);
    add_end (PLANE, quad, top + plane.taps_y / 2, whole, true, windows);

    UNROLL_ON_GPU
    for (int i = 0; i < CHUNK; i++) {
      const Lanes mean = windows[i] * GAIN (plane);

      results[i] = finish (plane, saturated (mean * unpremultiplying (mean)),
          decode (fetch_coded (PLANE, quad, top + i, whole)));
    }
    store_turned (plane, quad, top, results);
  }
}

INLINE void
filter_tile (PLANE_PARAMETERS, Tile tile)
{
  TILE_SPACE Lanes *stored = (TILE_SPACE Lanes *) tile.memory;
  const uint outputs =
      (LESSER (TILE_HEIGHT, plane.size.y - tile.top) + CHUNK - 1) / CHUNK;

  if (tile.phase == 0)
    store_moments (PLANE, tile, outputs, stored);
  else
    filter_chunks (PLANE, tile, outputs, stored);
}
