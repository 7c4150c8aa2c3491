/* Separable filters for GPUs. A work-group blurs its tile's columns, and those
 * of a halo on either side, from the source into local memory, and then its
 * rows from there into the target. Columns go first since they need no
 * neighbours: each sample is fetched and converted by one item.
 *
 * In both passes an item slides along a line of outputs, ITEM_HEIGHT down or
 * ITEM_WIDTH across, with its inputs in a ring of registers. One load then
 * feeds as many multiply-adds as the item has outputs, at any radius.
 *
 * A filter file follows, with filter_blurred().
 */

INLINE Lanes filter_blurred (Lanes blurred, Lanes centre, float gain);

#define STRIPS (TILE_HEIGHT / ITEM_HEIGHT)
#define RUNS (TILE_WIDTH / ITEM_WIDTH)

/* With several pixels to a quad, a run's window straddles one quad more. */
#define PIXELS_PER_QUAD (4 / CHANNELS)
#define RING_QUADS (ITEM_WIDTH + (PIXELS_PER_QUAD > 1))

INLINE void
blur_column (SOURCE_PARAMETERS, int quad, int y, global const float *weights,
    int taps, bool inside, TILE_SPACE float4 *to, int pitch)
{
  float4 ring[ITEM_HEIGHT];
  float4 sums[ITEM_HEIGHT];

  UNROLL
  for (int i = 0; i < ITEM_HEIGHT; i++) {
    if (i < ITEM_HEIGHT - 1)
      ring[i] = fetch_quad (SOURCE, quad, y + i, inside);
    sums[i] = 0.0f;
  }

  /* A whole turn of the ring is unrolled, so that its indices are constants. */
  UNROLL_TAPS
  for (int turn = 0; turn < taps; turn += ITEM_HEIGHT) {
    UNROLL
    for (int step = 0; step < ITEM_HEIGHT; step++) {
      if (turn + step < taps) {
        const float weight = weights[turn + step];

        ring[(step + ITEM_HEIGHT - 1) % ITEM_HEIGHT] = fetch_quad (SOURCE, quad,
            y + turn + step + ITEM_HEIGHT - 1, inside);
        UNROLL
        for (int i = 0; i < ITEM_HEIGHT; i++)
          sums[i] += weight * ring[(step + i) % ITEM_HEIGHT];
      }
    }
  }

  UNROLL
  for (int i = 0; i < ITEM_HEIGHT; i++)
    to[i * pitch] = sums[i];
}

INLINE void
blur_columns (SOURCE_PARAMETERS, int quad, int y, uint columns,
    global const float *weights, int taps, bool inside, TILE_SPACE float4 *tile,
    int pitch)
{
  for (uint task = ITEM; task < columns * STRIPS; task += GROUP_SIZE) {
    const int column = STRIPS > 1 ? task % columns : task;
    const int row = STRIPS > 1 ? task / columns * ITEM_HEIGHT : 0;

    blur_column (SOURCE, quad + column, y + row, weights, taps, inside,
        tile + row * pitch + column, pitch);
  }
}

INLINE void
put_quad (float *ring, int slot, float4 quad)
{
  ring[slot * 4] = quad.x;
  ring[slot * 4 + 1] = quad.y;
  ring[slot * 4 + 2] = quad.z;
  ring[slot * 4 + 3] = quad.w;
}

/* @from is where the run's halo starts. */
INLINE void
blur_run (TILE_SPACE const float4 *from, global const float *weights, int taps,
    float sums[ITEM_WIDTH * 4])
{
  const int quads = 2 * HALO_QUADS (taps) + 1;
  const int unused_pixels = HALO_QUADS (taps) * PIXELS_PER_QUAD - taps / 2;
  float ring[RING_QUADS * 4];

  UNROLL
  for (int i = 0; i < RING_QUADS - 1; i++)
    put_quad (ring, i, from[i]);
  UNROLL
  for (int i = 0; i < ITEM_WIDTH * 4; i++)
    sums[i] = 0.0f;

  UNROLL_TAPS
  for (int turn = 0; turn < quads; turn += RING_QUADS) {
    UNROLL
    for (int step = 0; step < RING_QUADS; step++) {
      const int quad = turn + step;

      if (quad + RING_QUADS < quads + ITEM_WIDTH)
        put_quad (ring, (step + RING_QUADS - 1) % RING_QUADS,
            from[quad + RING_QUADS - 1]);

      UNROLL
      for (int pixel = 0; pixel < PIXELS_PER_QUAD; pixel++) {
        const int tap = quad * PIXELS_PER_QUAD + pixel - unused_pixels;

        if (tap >= 0 && tap < taps) {
          const float weight = weights[tap];

          UNROLL
          for (int i = 0; i < ITEM_WIDTH * 4; i++)
            sums[i] += weight *
                ring[(step * 4 + pixel * CHANNELS + i) % (RING_QUADS * 4)];
        }
      }
    }
  }
}

INLINE void
store_run (TARGET_PARAMETERS, int2 size, int quad, int y,
    const uchar4 results[ITEM_WIDTH])
{
  if (ITEM_WIDTH % 4 == 0 && is_inside (size, quad, y, ITEM_WIDTH, 1) &&
      (dst_offset | dst_stride) % 16 == 0) {
    global uint4 *to =
        (global uint4 *) (dst + dst_offset + (long) y * dst_stride) + quad / 4;

    UNROLL
    for (int i = 0; i + 3 < ITEM_WIDTH; i += 4)
      to[i / 4] = (uint4) (as_uint (results[i]), as_uint (results[i + 1]),
          as_uint (results[i + 2]), as_uint (results[i + 3]));
  } else {
    UNROLL
    for (int i = 0; i < ITEM_WIDTH; i++)
      store (TARGET, size, quad + i, y, results[i]);
  }
}

KERNEL
separable_tiled (STENCIL_PARAMETERS)
{
  TILE_SPACE float4 *tile = GROUP_TILE;
  const int2 taps = TAPS;
  const int left = TILE_COLUMN * TILE_WIDTH;
  const int top = TILE_ROW * TILE_HEIGHT;
  const int halo = HALO_QUADS (taps.x);
  const uint columns = TILE_WIDTH + 2 * halo;
  /* Neighbouring items take neighbouring rows, and an odd pitch puts those in
   * different banks. */
  const int pitch = columns | 1;
  global const float *column_weights = WEIGHTS (coefficients) + taps.x;

  if (is_inside (size, left - halo, top - taps.y / 2, columns,
          TILE_HEIGHT + taps.y - 1))
    blur_columns (SOURCE, left - halo, top - taps.y / 2, columns,
        column_weights, taps.y, true, tile, pitch);
  else
    blur_columns (SOURCE, left - halo, top - taps.y / 2, columns,
        column_weights, taps.y, false, tile, pitch);

  barrier (TILE_FENCE);

  for (uint task = ITEM; task < RUNS * TILE_HEIGHT; task += GROUP_SIZE) {
    const int column = task / ITEM_HEIGHT % RUNS * ITEM_WIDTH;
    const int row =
        task % ITEM_HEIGHT + task / (ITEM_HEIGHT * RUNS) * ITEM_HEIGHT;
    float sums[ITEM_WIDTH * 4];
    uchar4 results[ITEM_WIDTH];

    blur_run (tile + row * pitch + column, WEIGHTS (coefficients), taps.x,
        sums);
    UNROLL
    for (int i = 0; i < ITEM_WIDTH; i++) {
      /* The compiler drops this fetch where nothing needs it. */
      const float4 centre =
          fetch_quad (SOURCE, left + column + i, top + row, false);
      const float4 blurred = (float4) (sums[i * 4], sums[i * 4 + 1],
          sums[i * 4 + 2], sums[i * 4 + 3]);

      results[i] =
          finish (filter_blurred (blurred, centre, coefficients->gain), centre);
    }
    store_run (TARGET, size, left + column, top + row, results);
  }
}
