/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The output stage of the kernels that finish one pixel at a time. Neighbouring
 * work-items write neighbouring pixels. */

/* Video has no batches. */
#define select_entry(job, sampling, tables) (tables)

#if LANES == 1
/* Otherwise the channels of a plane are gathered into words. */
#define IS_STORED_IN_BYTES(channel) \
  (PIXEL_BYTES (channel) == 3 || TARGET_ALTERNATES)
#define PIXEL_BYTES(channel) (STEP_OF (TARGET, channel) * TARGET_BYTES)

INLINE global uchar *
pixel_address (const Job *job, int channel, int x, int y)
{
  return target_row (job, PLANE_OF (TARGET, channel), y) +
      (uint) x * PIXEL_BYTES (channel);
}

/* Stores @value, or adds it to the @words of its plane. */
INLINE void
put_channel (const Job *job, int channel, int x, int y, float value,
    uint words[2])
{
  const int byte = FIRST_OF (TARGET, channel) * TARGET_BYTES;
  const uint code = round_to_code (job, value);
  global uchar *to = pixel_address (job, channel, x, y) + byte;

  if (IS_STORED_IN_BYTES (channel))
    *to = code;
  else
    words[byte / 4] += pack (code, byte % 4);
  /* The last pair of an odd width repeats its luma. */
  if (TARGET_ALTERNATES && channel == 0 && (x ^ 1) == job->target.width)
    to[PIXEL_BYTES (channel)] = code;
}

INLINE void
store_plane (const Job *job, int channel, int x, int y, const uint words[2])
{
  global uchar *to = pixel_address (job, channel, x, y);

  store_bytes (to, LESSER (PIXEL_BYTES (channel), 4), words[0]);
  if (PIXEL_BYTES (channel) == 8)
    store_bytes (to + 4, 4, words[1]);
}

/* Stores the @values at @x, @y of the target's @grid. */
INLINE void
store_pixel (const Job *job, int grid, int x, int y, const float values[4])
{
  uint words[4][2] = { 0 };

#define PUT_CHANNEL(channel) \
  if (IS_WRITTEN (grid, channel)) \
  put_channel (job, channel, x, y, values[channel], \
      words[PLANE_OF (TARGET, channel)])
  FOR_0_TO_3 (PUT_CHANNEL);

#define STORE_GATHERED(channel) \
  if (IS_WRITTEN (grid, channel) && FIRST_OF (TARGET, channel) == 0 && \
      !IS_STORED_IN_BYTES (channel)) \
  store_plane (job, channel, x, y, words[PLANE_OF (TARGET, channel)])
  FOR_0_TO_3 (STORE_GATHERED);
}
#endif
