/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Conversions to RGBx, WIDTH pixels wide, through the hardware sampler. A
 * work-group is GROUP_WIDTH x GROUP_HEIGHT items, and an item writes ACROSS
 * adjacent pixels (1 or 4) in each of DOWN rows. They divide the frame.
 *
 * The kernels:
 *   scale   two taps along each axis, by SCALE input pixels an output pixel
 *   nv12    BT.709 of limited range, with chroma cosited horizontally; luma is
 *           read from the buffer, or from an image if LUMA_IS_IMAGE */

#define GROUP_SIZE (GROUP_WIDTH * GROUP_HEIGHT)
#define KERNEL \
  kernel __attribute__ ((reqd_work_group_size (GROUP_SIZE, 1, 1))) void

constant sampler_t nearest = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
constant sampler_t linear = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;

int2
first_pixel (void)
{
  const int item = get_local_id (0);

  return (int2) ((get_group_id (0) * GROUP_WIDTH + item % GROUP_WIDTH) * ACROSS,
      (get_group_id (1) * GROUP_HEIGHT + item / GROUP_WIDTH) * DOWN);
}

/* Of colours from 0 to 1. Adding 2^23 leaves the rounded code in the lowest
 * byte, and is faster than a conversion. */
uint
pack (float3 rgb)
{
  const uint3 bits = as_uint3 (fma (rgb, 255.0f, 0x1p23f));

  return (bits.x & 0xff) | (bits.y & 0xff) << 8 | bits.z << 16 | 0xff000000;
}

void
store (global uint *to, int x, int y, const uint pixels[ACROSS])
{
#if ACROSS == 4
  *(global uint4 *) &to[y * WIDTH + x] = vload4 (0, pixels);
#else
  to[y * WIDTH + x] = pixels[0];
#endif
}

KERNEL
scale (global const uchar *from, global uint *to, read_only image2d_t image)
{
  const int2 first = first_pixel ();
  const float2 centre = (convert_float2 (first) + 0.5f) * SCALE;

#pragma unroll
  for (int y = 0; y < DOWN; y++) {
    uint pixels[ACROSS];

#pragma unroll
    for (int x = 0; x < ACROSS; x++)
      pixels[x] = pack (
          read_imagef (image, linear, centre + (float2) (x, y) * SCALE).xyz);
    store (to, first.x, first.y + y, pixels);
  }
}

#define KR 0.2126f
#define KB 0.0722f

/* Of codes divided by 255. */
float3
to_rgb (float luma, float2 chroma)
{
  const float y = luma * (255.0f / 219) - 16.0f / 219;
  const float2 c = chroma * (255.0f / 112) - 128.0f / 112;

  return clamp ((float3) (y + (1 - KR) * c.y,
                    y - KB * (1 - KB) / (1 - KR - KB) * c.x -
                        KR * (1 - KR) / (1 - KR - KB) * c.y,
                    y + (1 - KB) * c.x),
      0.0f, 1.0f);
}

KERNEL
nv12 (global const uchar *from, global uint *to, read_only image2d_t chroma,
    read_only image2d_t luma)
{
  const int2 first = first_pixel ();
  const float2 centre = convert_float2 (first) / 2 + (float2) (0.5f, 0.25f);

#pragma unroll
  for (int y = 0; y < DOWN; y++) {
    global const uchar *row = &from[(first.y + y) * WIDTH + first.x];
    const uint codes = ACROSS == 4 ? *(global const uint *) row : *row;
    uint pixels[ACROSS];

#pragma unroll
    for (int x = 0; x < ACROSS; x++) {
      const float value = LUMA_IS_IMAGE
          ? read_imagef (luma, nearest, first + (int2) (x, y)).x
          : (codes >> 8 * x & 0xff) * (1.0f / 255);

      pixels[x] = pack (to_rgb (value,
          read_imagef (chroma, linear, centre + (float2) (x, y) / 2).xy));
    }
    store (to, first.x, first.y + y, pixels);
  }
}
