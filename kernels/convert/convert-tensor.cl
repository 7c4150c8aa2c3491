/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The output stage for a tensor, in place of convert-pixels.cl. TARGET says how
 * the channels of an entry are arranged, and their values are 8-bit codes that
 * are not yet rounded.
 *
 *   TENSOR_BYTES, TENSOR_IS_FLOAT, TENSOR_IS_SIGNED  the type of its numbers
 *   IS_BATCH  each entry has tables of its own, from convert_batch_tables
 */

/* Returns the number for @value, which is not yet rounded either. */
INLINE Lanes
normalized (const Job *job, int channel, Lanes value)
{
  return limited (value, 0.0f, 255.0f) * job->colors.gains[channel] +
      job->colors.biases[channel];
}

/* Rounds @number, with ties to even, and leaves it in the lowest byte. */
#define AS_BYTES(number) \
  as_words (limited (number, TENSOR_IS_SIGNED ? -128.0f : 0.0f, \
                TENSOR_IS_SIGNED ? 127.0f : 255.0f) + \
      0x1.8p23f)

/* Stores LANES consecutive numbers. */
INLINE void
store_numbers (global uchar *to, Lanes numbers)
{
#if LANES == 1 && TENSOR_BYTES == 4
  *(global float *) to = numbers;
#elif LANES == 1 && TENSOR_BYTES == 2
  vstore_half_rte (numbers, 0, (global half *) to);
#elif LANES == 1
  *to = AS_BYTES (numbers);
#elif TENSOR_BYTES == 4
  STORE (global, float, 8, to, numbers);
#elif TENSOR_BYTES == 2
  vstore_half8_rte (numbers, 0, (global half *) to);
#else
  STORE (global, uchar, 8, to, CONVERT (uchar, 8, AS_BYTES (numbers)));
#endif
}

#if LANES == 1
INLINE void
store_pixel (const Job *job, int grid, int x, int y, const float values[4])
{
  UNROLL
  for (int i = 0; i < 3; i++) {
    if (IS_WRITTEN (grid, i))
      store_numbers (target_row (job, PLANE_OF (TARGET, i), y) +
              (uint) (x * STEP_OF (TARGET, i) + FIRST_OF (TARGET, i)) *
                  TENSOR_BYTES,
          normalized (job, i, values[i]));
  }
}
#else
/* Stores the first @count of the @numbers. */
INLINE void
store_some_numbers (global uchar *to, int count, Lanes numbers)
{
  if (count >= LANES) {
    store_numbers (to, numbers);
    return;
  }

  uchar staged[LANES * TENSOR_BYTES] __attribute__ ((aligned (32)));

#if TENSOR_BYTES == 4
  STORE (private, float, 8, staged, numbers);
#elif TENSOR_BYTES == 2
  vstore_half8_rte (numbers, 0, (private half *) staged);
#else
  STORE (private, uchar, 8, staged, CONVERT (uchar, 8, AS_BYTES (numbers)));
#endif
  ROLLED
  for (int i = 0; i < count * TENSOR_BYTES; i++)
    to[i] = staged[i];
}
#endif

/* Makes the arguments those of the work-group's entry, and returns its tables.
 * As in first_of(), a bad header must not lead outside a buffer. */
INLINE global const int *
select_entry (Job *job, Sampling *sampling, global const int *tables)
{
  if (!IS_BATCH)
    return tables;

  const int n_planes = PLANE_OF (TARGET, 2) + 1;
  global const int *own = tables + BATCH_ENTRY * sampling->entry_words;
  const int4 taps = *(global const int4 *) (own + HEADER_TAPS);
  const int4 picture = clamp (*(global const int4 *) (own + HEADER_PICTURE),
      (int4) 0, ((int2) (job->target.width, job->target.height)).xyxy);
  const bool is_used = picture.z > picture.x && picture.w > picture.y;

#define SET_TAPS(table, wanted) \
  table.last_first += table.taps; \
  table.taps = min (max (wanted, 1), table.taps); \
  table.last_first -= table.taps
  SET_TAPS (sampling->columns[0][0], taps.x);
  SET_TAPS (sampling->columns[0][1], taps.y);
  SET_TAPS (sampling->rows[0][0], taps.z);
  SET_TAPS (sampling->rows[0][1], taps.w);
  sampling->picture[0][0] = is_used ? picture.x : 0;
  sampling->picture[0][1] = is_used ? picture.y : 0;
  sampling->picture[0][2] = is_used ? picture.z : 0;
  sampling->picture[0][3] = is_used ? picture.w : 0;

  UNROLL
  for (int i = 0; i < 3; i++) {
    job->target.offsets[i] +=
        BATCH_ENTRY * n_planes * job->target.height * job->target.strides[0];
    job->colors.gains[i] = is_used ? job->colors.gains[i] : 0;
    job->colors.biases[i] = is_used ? job->colors.biases[i] : 0;
  }
  return own;
}
