/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A kernel for clkernel: waves that run down the picture. @depth is a fraction
 * of the width, so that subsampled planes move with the others. */

kernel void
ripple (write_only image2d_t dst, unsigned int index, read_only image2d_t src,
    float depth)
{
  const sampler_t smooth = CLK_NORMALIZED_COORDS_TRUE |
      CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;
  const int2 pixel = (int2) (get_global_id (0), get_global_id (1));
  float2 at =
      (convert_float2 (pixel) + 0.5f) / convert_float2 (get_image_dim (dst));

  at.x += depth * sin (40 * at.y - index / 4.0f);
  write_imagef (dst, pixel, read_imagef (src, smooth, at));
}
