/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Textbook gaussians on RGBA, a pixel to an item. A group is GROUP_WIDTH pixels
 * across, and WEIGHTS lists those of the 2 * RADIUS + 1 taps and a 0. */

#define KERNEL \
  kernel __attribute__ ((reqd_work_group_size (GROUP_SIZE, 1, 1))) void
#define PIXEL \
  ((int2) (get_group_id (0) * GROUP_WIDTH + get_local_id (0) % GROUP_WIDTH, \
      get_group_id (1) * (GROUP_SIZE / GROUP_WIDTH) + \
          get_local_id (0) / GROUP_WIDTH))

#define BLUR(step, term) \
  const float weights[] = { WEIGHTS }; \
  const int2 corner = PIXEL - RADIUS; \
  float4 sum = 0; \
  _Pragma ("unroll") for (int y = 0; y <= 2 * RADIUS; y += step) \
  { \
    _Pragma ("unroll") for (int x = 0; x <= 2 * RADIUS; x += step) sum += \
        term; \
  } \
  to[PIXEL.y * WIDTH + PIXEL.x] = convert_uchar4_sat_rte (sum)

constant sampler_t nearest = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
constant sampler_t linear = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;

KERNEL
buffer (global const uchar4 *from, global uchar4 *to)
{
  BLUR (1,
      weights[x] * weights[y] *
          convert_float4 (from[clamp (corner.y + y, 0, HEIGHT - 1) * WIDTH +
              clamp (corner.x + x, 0, WIDTH - 1)]));
}

KERNEL
image (read_only image2d_t from, global uchar4 *to)
{
  BLUR (1,
      255 * weights[x] * weights[y] *
          read_imagef (from, nearest, corner + (int2) (x, y)));
}

/* A fetch between two texels, nearer to the heavier, gives both. */
#define PAIR(i) (weights[i] + weights[i + 1])
#define BETWEEN(i) (i + 0.5f + weights[i + 1] / PAIR (i))

KERNEL
pairs (read_only image2d_t from, global uchar4 *to)
{
  BLUR (2,
      255 * PAIR (x) * PAIR (y) *
          read_imagef (from, linear,
              convert_float2 (corner) + (float2) (BETWEEN (x), BETWEEN (y))));
}
