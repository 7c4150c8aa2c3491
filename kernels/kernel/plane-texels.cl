/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Copies a plane from a buffer into an image, or back. One work-group copies
 * one tile, and each pixel is one texel.
 *
 * CHANNELS is the number of samples in a pixel, SAMPLE their type, and WHITE
 * the code that stands for 1, such as 1023. An image holds only 0 to 1, so
 * higher codes are clamped on the way in, and none comes out. READ_ORDER and
 * WRITE_ORDER are swizzles of a vector that holds four values, a zero and a
 * one. READ_ORDER makes a texel from the samples, and WRITE_ORDER makes the
 * samples from a texel.
 */

#define SAMPLES PASTE (SAMPLE, 4)
#define PADDED(values) ((float8) (values, 0.0f, 1.0f, 0.0f, 0.0f))

INLINE SAMPLES
load_pixel (global const uchar *row, int x)
{
  global const SAMPLE *pixel = (global const SAMPLE *) row + x * CHANNELS;

#if CHANNELS == 4
  return *(global const SAMPLES *) pixel;
#else
  return (SAMPLES) (pixel[0], pixel[LESSER (1, CHANNELS - 1)],
      pixel[CHANNELS - 1], 0);
#endif
}

INLINE void
store_pixel (global uchar *row, int x, SAMPLES samples)
{
  global SAMPLE *pixel = (global SAMPLE *) row + x * CHANNELS;

#if CHANNELS == 4
  *(global SAMPLES *) pixel = samples;
#else
  pixel[0] = samples.s0;
  if (CHANNELS > 1)
    pixel[1] = samples.s1;
  if (CHANNELS > 2)
    pixel[2] = samples.s2;
#endif
}

INLINE int2
pixel_of_tile (uint index)
{
  return (int2) (TILE_COLUMN * TILE_WIDTH + index % TILE_WIDTH,
      TILE_ROW * TILE_HEIGHT + index / TILE_WIDTH);
}

KERNEL
plane_to_texels (global const uchar *plane, long offset, long stride,
    write_only image2d_t image)
{
  const int2 size = get_image_dim (image);

  for (uint i = ITEM; i < TILE_WIDTH * TILE_HEIGHT; i += GROUP_SIZE) {
    const int2 at = pixel_of_tile (i);

    if (at.x < size.x && at.y < size.y) {
      const float4 samples =
          convert_float4 (load_pixel (plane + offset + at.y * stride, at.x));

      write_imagef (image, at, PADDED (samples * (1.0f / WHITE)).READ_ORDER);
    }
  }
}

KERNEL
texels_to_plane (global uchar *plane, long offset, long stride,
    read_only image2d_t image)
{
  const int2 size = get_image_dim (image);

  for (uint i = ITEM; i < TILE_WIDTH * TILE_HEIGHT; i += GROUP_SIZE) {
    const int2 at = pixel_of_tile (i);

    if (at.x < size.x && at.y < size.y) {
      const float4 samples = PADDED (read_imagef (image, at)).WRITE_ORDER;

      store_pixel (plane + offset + at.y * stride, at.x,
          PASTE (convert_, SAMPLES) (samples * WHITE + 0.5f));
    }
  }
}
