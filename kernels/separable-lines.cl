/* Separable filters for processors. One work-item goes down its tile a row at
 * a time: it blurs the columns into one line of floats, which stays in the
 * first-level cache, and blurs that line into the target. Weights are
 * symmetric, so taps are added in pairs.
 *
 * ITEM_WIDTH quads are summed at once, to hide the latency of a multiply-add.
 * A filter file follows, with filter_blurred().
 */

INLINE Lanes filter_blurred (Lanes blurred, Lanes centre, float gain);

#define VECTORS (ITEM_WIDTH / QUADS_PER_VECTOR)

/* Blurs ITEM_WIDTH quads of columns. Where they are @inside, only rows need the
 * border, and it is applied here, once for all of them. */
INLINE void
blur_columns (SOURCE_PARAMETERS, int quad, int y, global const float *weights,
    int radius, bool inside, TILE_SPACE float4 *to)
{
  Lanes sums[VECTORS];

  UNROLL
  for (int i = 0; i < VECTORS; i++)
    sums[i] = weights[radius] *
        fetch (SOURCE, quad + i * QUADS_PER_VECTOR, y, inside);

  UNROLL_TAPS
  for (int tap = 1; tap <= radius; tap++) {
    const int above = border (y - tap, size.y);
    const int below = border (y + tap, size.y);

    UNROLL
    for (int i = 0; i < VECTORS; i++)
      sums[i] += weights[radius + tap] *
          fetch_pair (SOURCE, quad + i * QUADS_PER_VECTOR, above, below,
              inside);
  }

  UNROLL
  for (int i = 0; i < VECTORS; i++)
    STORE (TILE_SPACE, float, LANES, to + i * QUADS_PER_VECTOR, sums[i]);
}

INLINE void
blur_row (SOURCE_PARAMETERS, TARGET_PARAMETERS, int quad, int y,
    TILE_SPACE const float *line, global const Coefficients *coefficients,
    int radius, bool inside)
{
  global const float *weights = WEIGHTS (coefficients) + radius;
  Lanes sums[VECTORS];

  UNROLL
  for (int i = 0; i < VECTORS; i++)
    sums[i] = weights[0] * LOAD (TILE_SPACE, float, LANES, line + i * LANES);

  UNROLL_TAPS
  for (int tap = 1; tap <= radius; tap++) {
    UNROLL
    for (int i = 0; i < VECTORS; i++)
      sums[i] += weights[tap] *
          (LOAD (TILE_SPACE, float, LANES, line + i * LANES - tap * CHANNELS) +
              LOAD (TILE_SPACE, float, LANES,
                  line + i * LANES + tap * CHANNELS));
  }

  UNROLL
  for (int i = 0; i < VECTORS; i++) {
    const int at = quad + i * QUADS_PER_VECTOR;
    const Lanes centre = fetch (SOURCE, at, y, inside);

    store (TARGET, size, at, y,
        finish (filter_blurred (sums[i], centre, coefficients->gain), centre));
  }
}

KERNEL
separable_lines (STENCIL_PARAMETERS)
{
  const int2 radius = TAPS / 2;
  const int left = TILE_COLUMN * TILE_WIDTH;
  const int top = TILE_ROW * TILE_HEIGHT;
  const int bottom = min (top + TILE_HEIGHT, size.y);
  const int whole_quads = size.x / 4;
  const int right = min (left + TILE_WIDTH, (size.x + 3) / 4);
  const int halo = HALO_QUADS (TAPS.x);
  global const float *column_weights = WEIGHTS (coefficients) + TAPS.x;

  /* The line has quads [first, last), and line[0] is quad @left. Those in
   * [first_inside, last_inside) hold samples of the plane. */
  TILE_SPACE float4 *line = GROUP_TILE + halo;
  TILE_SPACE float *samples = (TILE_SPACE float *) line;
  const int first = left - halo;
  const int last =
      left + (right - left + ITEM_WIDTH - 1) / ITEM_WIDTH * ITEM_WIDTH + halo;
  const int first_inside = max (first, 0);
  const int last_inside = min (last, (size.x + 3) / 4);
  const int last_whole = min (last, whole_quads);

  for (int y = top; y < bottom; y++) {
    int quad = first_inside;

    /* The last block steps back rather than fall to the slow path. */
    if (last_whole - first_inside >= ITEM_WIDTH) {
      for (; quad < last_whole; quad += ITEM_WIDTH) {
        quad = min (quad, last_whole - ITEM_WIDTH);
        blur_columns (SOURCE, quad, y, column_weights, radius.y, true,
            line + (quad - left));
      }
    }
    for (; quad < last_inside; quad += ITEM_WIDTH) {
      quad = min (quad, last - ITEM_WIDTH);
      blur_columns (SOURCE, quad, y, column_weights, radius.y, false,
          line + (quad - left));
    }

    /* Columns beyond the plane repeat ones that are already blurred. */
    for (int i = first * 4; i < 0; i++)
      samples[i - left * 4] = samples[border_sample (i, size.x) - left * 4];
    for (int i = size.x; i < last * 4; i++)
      samples[i - left * 4] = samples[border_sample (i, size.x) - left * 4];

    for (quad = left; quad + ITEM_WIDTH <= min (right, whole_quads);
         quad += ITEM_WIDTH) {
      fetch_ahead (SOURCE, quad, y + radius.y + 1);
      blur_row (SOURCE, TARGET, quad, y, samples + (quad - left) * 4,
          coefficients, radius.x, true);
    }
    if (quad < right)
      blur_row (SOURCE, TARGET, quad, y, samples + (quad - left) * 4,
          coefficients, radius.x, false);
  }
}
