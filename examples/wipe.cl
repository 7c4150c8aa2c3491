/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A kernel for clkernel with two pictures: a soft edge crosses from left to
 * right within @frames frames, and leaves the second picture behind it. Both
 * are stretched over the output, so all three sizes may differ. */

kernel void
wipe (write_only image2d_t dst, unsigned int index, read_only image2d_t first,
    read_only image2d_t second, float frames)
{
  const sampler_t smooth = CLK_NORMALIZED_COORDS_TRUE |
      CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;
  const float softness = 0.2f;
  const int2 pixel = (int2) (get_global_id (0), get_global_id (1));
  const float2 at =
      (convert_float2 (pixel) + 0.5f) / convert_float2 (get_image_dim (dst));
  const float edge = index / frames * (1 + softness);

  write_imagef (dst, pixel,
      mix (read_imagef (first, smooth, at), read_imagef (second, smooth, at),
          clamp ((edge - at.x) / softness, 0.0f, 1.0f)));
}
