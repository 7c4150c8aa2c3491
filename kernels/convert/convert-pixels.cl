/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The output stage of the kernels that finish one pixel at a time. Neighbouring
 * work-items write neighbouring pixels. */

#if LANES == 1
/* Stores the @values at @x, @y of the target's @grid. */
INLINE void
store_pixel (const Job *job, int grid, int x, int y, const float values[4])
{
  uint words[4][2] = { 0 };

  UNROLL
  for (int channel = 0; channel < 4; channel++) {
    const int plane = PLANE_OF (TARGET, channel);
    const int bytes = STEP_OF (TARGET, channel) * TARGET_BYTES;
    const int byte = FIRST_OF (TARGET, channel) * TARGET_BYTES;
    const uint code = round_to_code (job, values[channel]);
    global uchar *to = target_row (job, plane, y) + (uint) x * bytes;

    if (!IS_WRITTEN (grid, channel))
      continue;
    if (bytes != 3 && !TARGET_ALTERNATES)
      words[plane][byte / 4] += pack (code, byte % 4);
    else
      to[byte] = code;
    /* The last pair of an odd width repeats its luma. */
    if (TARGET_ALTERNATES && channel == 0 && (x ^ 1) == job->target.width)
      to[byte + bytes] = code;
  }

  UNROLL
  for (int channel = 0; channel < 4; channel++) {
    const int plane = PLANE_OF (TARGET, channel);
    const int bytes = STEP_OF (TARGET, channel) * TARGET_BYTES;
    global uchar *to = target_row (job, plane, y) + (uint) x * bytes;

    if (!IS_WRITTEN (grid, channel) || FIRST_OF (TARGET, channel) != 0 ||
        bytes == 3 || TARGET_ALTERNATES)
      continue;
    store_bytes (to, LESSER (bytes, 4), words[plane][0]);
    if (bytes == 8)
      store_bytes (to + 4, 4, words[plane][1]);
  }
}
#endif
