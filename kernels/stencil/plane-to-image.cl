/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Copies a plane from a device buffer into an image. One work-group copies one
 * tile. Each texel holds four samples of SAMPLE_SIZE bytes. The driver's own
 * copy is slower, and cannot skip row padding. */

#define TEXELS (TILE_WIDTH * TILE_HEIGHT / GROUP_SIZE)
#define AT_ONCE LESSER (TEXELS, CPU_FAMILY ? 1 : 4)

/* A row is a whole number of 32-bit words. If the last texel extends beyond the
 * row, the last word is repeated. */
INLINE uint4
read_texel (global const uint *row, int x, int words)
{
#if SAMPLE_SIZE == 1
  return convert_uint4 (as_uchar4 (row[x]));
#elif SAMPLE_SIZE == 2
  return convert_uint4 (
      as_ushort4 ((uint2) (row[2 * x], row[min (2 * x + 1, words - 1)])));
#else
  const int4 at = min (4 * x + (int4) (0, 1, 2, 3), (int4) (words - 1));

  return (uint4) (row[at.x], row[at.y], row[at.z], row[at.w]);
#endif
}

KERNEL
plane_to_image (global const uchar *restrict plane, long offset, int stride,
    int words, write_only image2d_t image)
{
  const int2 size = get_image_dim (image);
  const int2 corner = (int2) (TILE_COLUMN * TILE_WIDTH, TILE_ROW * TILE_HEIGHT);

  for (uint first = 0; first < TEXELS; first += AT_ONCE) {
    uint4 texels[AT_ONCE];

    UNROLL
    for (uint step = 0; step < 2 * AT_ONCE; step++) {
      const uint i = step % AT_ONCE;
      const uint index = (first + i) * GROUP_SIZE + ITEM;
      const int2 at = corner + (int2) (index % TILE_WIDTH, index / TILE_WIDTH);

      if (step == i)
        texels[i] = read_texel ((global const uint *) (plane + offset +
                                    (long) min (at.y, size.y - 1) * stride),
            min (at.x, size.x - 1), words);
      else if (at.x < size.x && at.y < size.y)
#if SAMPLE_SIZE == 4
        write_imageui (image, at, texels[i]);
#else
        write_imagef (image, at,
            convert_float4 (texels[i]) * (1.0f / ((1 << 8 * SAMPLE_SIZE) - 1)));
#endif
    }
  }
}
