/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* From the resampled channels of the source to the values of the target. */

/* A sum of weights is 1 only to float32's precision. Rounding that error away
 * keeps flat areas flat, and rounds a result midway between two codes without
 * bias. */
INLINE Lanes
snapped (const Job *job, Lanes mean)
{
  return (mean + job->colors.snap) - job->colors.snap;
}

/* Applies one row of an affine map to those @inputs that have a bit in @used.
 */
INLINE Lanes
affine (const float *row, const Lanes *inputs, int used)
{
  Lanes sum = row[3];

  UNROLL
  for (int i = 0; i < 3; i++) {
    if (used >> i & 1)
      sum += row[i] * inputs[i];
  }
  return sum;
}

/* Converts a pixel on @grid of the target. The @values are not yet rounded, and
 * only those that are written on that grid mean anything. */
INLINE void
convert_color (const Job *job, int grid, const Lanes *channels, Lanes *values)
{
  const Colors *colors = &job->colors;

  UNROLL
  for (int i = 0; i < 3; i++)
    values[i] = !KEEPS_COLORS
        ? affine (colors->decode[i], channels, DIGIT (NEEDED, grid))
        : !IS_NEEDED (grid, i) ? 0.0f
        : SOURCE_BYTES == 1    ? channels[i]
                               : channels[i] * colors->decode[0][0];

#if SOURCE_CURVE != CURVE_NONE
  Lanes rgb[3] = { values[0], values[1], values[2] };

  convert_light (colors, rgb);
  UNROLL
  for (int i = 0; i < 3; i++)
    values[i] = affine (colors->encode[i], rgb, 7);
#endif

  values[ALPHA] = colors->alpha[1];
  if (IS_NEEDED (grid, ALPHA))
    values[ALPHA] = KEEPS_COLORS
        ? channels[ALPHA]
        : values[ALPHA] + colors->alpha[0] * channels[ALPHA];
}

/* Returns the sample as it is stored. Ties go to the even code. */
INLINE Words
round_to_code (const Job *job, Lanes value)
{
#if CODES_ARE_CLEAN
  /* The bits of a multiple of the least denormal are that integer, and one
   * instruction clamps it. */
  int rounded;
  asm("mul.rn.f32 %0, %1, 0f00000001;" : "=r"(rounded) : "f"(value));
  const uint code =
      max (min (rounded, TARGET_BYTES == 1 ? 255 : job->colors.max_code), 0);
#else
  /* Adding 2^23 leaves the integer in the low bits. */
  const Words code = as_words (
      limited (value, 0.0f, TARGET_BYTES == 1 ? 255 : job->colors.max_code) +
      0x1p23f);
#endif

  if (TARGET_BYTES == 1)
    return code;

  const Words shifted = code << job->colors.target_shift;
  return TARGET_SWAP ? SWAP_BYTES (shifted) : shifted;
}
