/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Gives each pixel of a plane its share of the filter, from a matte and any
 * regions. This file follows regions.cl. A tile is TILE_WIDTH quads of pixels
 * by TILE_HEIGHT rows. A work-item goes down ITEM_HEIGHT rows of one quad. It
 * interpolates two rows of the matte across, and keeps them for as long as its
 * own rows lie between them.
 *
 * The third dimension of the grid selects luma or chroma.
 */

/* Sums of smaller shares could underflow. */
#define LEAST_SHARE 0x1p-32f

/* Where the pixels of a plane lie. */
typedef struct
{
  /* In the matte, with 32 bits of fraction: the first pixel of the frame, and
   * the step to the next. */
  long2 start;
  long2 step;
  /* The plane's size, and its corner in that of the whole frame. */
  int2 size;
  int2 corner;
  /* As for share_outside(). */
  int2 shift;
  int2 rounding;
  /* The rows in the whole frame, past which those of a band wrap around. */
  int frame_rows;
} Placement;

/* A Placement as kernel arguments, which gstclmatte.c fills in. */
#define PLACEMENT_PARAMETERS(name) \
  long4 name##_mapping, int8 name##_shape, int name##_rows

/* Two neighbours in the matte, and the weight of the second. */
typedef struct
{
  int first;
  int second;
  float fraction;
} Taps;

INLINE Taps
find_taps (long start, long step, int index, int count)
{
  const long at =
      LESSER (GREATER (start + step * index, 0), (long) (count - 1) << 32);
  const int first = at >> 32;

  return (Taps){ first, LESSER (first + 1, count - 1), (uint) at * 0x1p-32f };
}

INLINE float4
interpolate_row (global const float *row, const Taps across[4], float for_nan)
{
  const float4 first = (float4) (row[across[0].first], row[across[1].first],
      row[across[2].first], row[across[3].first]);
  const float4 second = (float4) (row[across[0].second], row[across[1].second],
      row[across[2].second], row[across[3].second]);
  const float4 from = first == first ? first : for_nan;
  const float4 to = second == second ? second : for_nan;

  return from +
      (to - from) *
      (float4) (across[0].fraction, across[1].fraction, across[2].fraction,
          across[3].fraction);
}

/* Returns a range of indices that includes every region that touches a
 * work-item's rows, from @x, @y of the whole frame on. */
INLINE int2
find_regions (global const Region *regions, int count, Placement place, int x,
    int y)
{
  const bool wraps = y < 0 || y + ITEM_HEIGHT > place.frame_rows;
  int2 found = (int2) (count, 0);

  for (int i = 0; i < count; i++) {
    const int4 box = (regions[i].box + place.rounding.xyxy) >> place.shift.xyxy;

    if (x + 4 > box.x && x < box.z &&
        (wraps || (y + ITEM_HEIGHT > box.y && y < box.w)))
      found = (int2) (LESSER (found.x, i), i + 1);
  }
  return found;
}

INLINE float4
shares_of_regions (global const Region *regions, int2 found, int feather,
    Placement place, int x, int y)
{
  float4 outside = 1;

  ROLLED
  for (int i = 0; i < 4; i++)
    outside = (float4) (outside.yzw,
        share_outside (regions, found, feather, (int2) (x + i, y), place.shift,
            place.rounding));
  return 1 - outside;
}

/* Without a matte, @matte_size is 0, and all shares are 1. */
KERNEL
matte_shares (global const float *restrict matte, int2 matte_size,
    global float *luma, PLACEMENT_PARAMETERS (luma), global float *chroma,
    PLACEMENT_PARAMETERS (chroma), global const Region *restrict regions,
    int n_regions, int feather, int invert)
{
  const bool is_luma = BATCH_ENTRY == 0;
  global float *shares = is_luma ? luma : chroma;
  const long4 mapping = is_luma ? luma_mapping : chroma_mapping;
  const int8 shape = is_luma ? luma_shape : chroma_shape;
  const Placement place = { mapping.lo, mapping.hi, shape.s01, shape.s23,
    shape.s45, shape.s67, is_luma ? luma_rows : chroma_rows };

  for (uint task = ITEM; task < TILE_WIDTH * (TILE_HEIGHT / ITEM_HEIGHT);
       task += GROUP_SIZE) {
    const int x = (TILE_COLUMN * TILE_WIDTH + task % TILE_WIDTH) * 4;
    const int top = TILE_ROW * TILE_HEIGHT + task / TILE_WIDTH * ITEM_HEIGHT;
    const int bottom = LESSER (top + ITEM_HEIGHT, place.size.y);

    if (x >= place.size.x || top >= bottom)
      continue;

    const int left = place.corner.x + x;
    const int2 found =
        find_regions (regions, n_regions, place, left, place.corner.y + top);
    Taps across[4];
    int loaded = -2;
    float4 above = 0;
    float4 below = 0;

    UNROLL
    for (int i = 0; i < 4; i++)
      across[i] = find_taps (place.start.x, place.step.x, left + i,
          GREATER (matte_size.x, 1));

    for (int y = top; y < bottom; y++) {
      int row = place.corner.y + y;
      float4 share = 1;

      if ((uint) row >= place.frame_rows)
        row = (row % place.frame_rows + place.frame_rows) % place.frame_rows;
      if (matte_size.x != 0) {
        const Taps down =
            find_taps (place.start.y, place.step.y, row, matte_size.y);

        if (down.first != loaded) {
          above = down.first == loaded + 1
              ? below
              : interpolate_row (matte + (long) down.first * matte_size.x,
                    across, !invert);
          below = interpolate_row (matte + (long) down.second * matte_size.x,
              across, !invert);
          loaded = down.first;
        }
        share = above + (below - above) * down.fraction;
        if (found.y != 0)
          share = fmax (share,
              shares_of_regions (regions, found, feather, place, left, row));
        if (invert)
          share = 1 - share;
      }
      *(global float4 *) (shares + (long) y * ((place.size.x + 3) & ~3) + x) =
          share < LEAST_SHARE ? 0 : share;
    }
  }
}
