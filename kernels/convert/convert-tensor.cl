/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The output stage for a tensor, in place of convert-pixels.cl. TARGET says how
 * the channels of an entry are arranged. Their values run from 0 to 1 for
 * floats, and to 255 for integers.
 *
 *   TENSOR_BYTES, TENSOR_IS_FLOAT, TENSOR_IS_SIGNED  the type of its numbers
 *   IS_BATCH  each entry has tables of its own, from convert_batch_tables
 */

/* Returns the number for @value, which is not yet rounded either. */
INLINE Lanes
normalized (const Job *job, int channel, Lanes value)
{
#if PTX && !CPU_FAMILY && TENSOR_IS_FLOAT
  /* This merges into the instruction before it. */
  asm("cvt.sat.f32.f32 %0, %0;" : "+f"(value));
#else
  value = limited (value, 0.0f, TENSOR_IS_FLOAT ? 1.0f : 255.0f);
#endif
  return value * job->colors.gains[channel] + job->colors.biases[channel];
}

/* Rounds @number, with ties to even, and leaves it in the lowest byte. */
#define AS_BYTES(number) \
  as_words (limited (number, TENSOR_IS_SIGNED ? -128.0f : 0.0f, \
                TENSOR_IS_SIGNED ? 127.0f : 255.0f) + \
      0x1.8p23f)

#if LANES == 1
INLINE void
store_number (global uchar *to, float number)
{
#if TENSOR_BYTES == 4
  *(global float *) to = number;
#elif TENSOR_BYTES == 2
  vstore_half_rte (number, 0, (global half *) to);
#else
  *to = AS_BYTES (number);
#endif
}

INLINE void
store_pixel (const Job *job, int grid, int x, int y, const float values[4])
{
  UNROLL
  for (int i = 0; i < 3; i++) {
    if (IS_WRITTEN (grid, i))
      store_number (target_row (job, PLANE_OF (TARGET, i), y) +
              (uint) (x * STEP_OF (TARGET, i) + FIRST_OF (TARGET, i)) *
                  TENSOR_BYTES,
          normalized (job, i, values[i]));
  }
}
#else
#if TENSOR_BYTES == 4
#define STORE_NUMBERS(space, to, numbers) STORE (space, float, 8, to, numbers)
#elif TENSOR_BYTES == 2
#define STORE_NUMBERS(space, to, numbers) \
  vstore_half8_rte (numbers, 0, (space half *) (to))
#else
#define STORE_NUMBERS(space, to, numbers) \
  STORE (space, uchar, 8, to, CONVERT (uchar, 8, AS_BYTES (numbers)))
#endif

/* Stores the first @count of the @numbers, one after the other. */
INLINE void
store_numbers (global uchar *to, int count, Lanes numbers)
{
  uchar staged[LANES * TENSOR_BYTES] __attribute__ ((aligned (32)));

  if (count >= LANES) {
    STORE_NUMBERS (global, to, numbers);
    return;
  }
  STORE_NUMBERS (private, staged, numbers);
  ROLLED
  for (int i = 0; i < count * TENSOR_BYTES; i++)
    to[i] = staged[i];
}
#endif

/* Makes the arguments those of the work-group's entry, and returns its tables.
 * As in first_of(), a bad header must not lead outside a buffer. An entry that
 * is not used has no picture, and becomes zero. */
INLINE global const int *
select_entry (Job *job, Sampling *sampling, global const int *tables)
{
  if (!IS_BATCH)
    return tables;

  const uint entry = BATCH_ENTRY;
  global const int *own = tables + (ulong) entry * sampling->entry_words;
  const uint4 taps = *(global const uint4 *) (own + HEADER_TAPS);
  const int4 picture = *(global const int4 *) (own + HEADER_PICTURE);
  const bool is_used = picture.z > 0;

  set_taps (&sampling->columns[0][0], false, taps.x);
  set_taps (&sampling->columns[0][1], false, taps.y);
  set_taps (&sampling->rows[0][0], true, taps.z);
  set_taps (&sampling->rows[0][1], true, taps.w);
  sampling->picture[0][0] = picture.x;
  sampling->picture[0][1] = picture.y;
  sampling->picture[0][2] = min (picture.z, job->target.width);
  sampling->picture[0][3] = min (picture.w, job->target.height);

  UNROLL
  for (int i = 0; i < 3; i++) {
    job->target.offsets[i] += (ulong) entry * sampling->entry_bytes;
    job->colors.gains[i] = is_used ? job->colors.gains[i] : 0;
    job->colors.biases[i] = is_used ? job->colors.biases[i] : 0;
  }
  return own;
}
