/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* How the kernels with one lane read the source, with shortcuts for NVIDIA. */

/* Returns the place in row @y of @layer that has this @address in the first
 * row. */
INLINE global const uchar *
in_row (const Job *job, int layer, global const uchar *address, uint y)
{
  const uint stride = job->source.strides[LAYER_PLANE (layer)];
  global const uchar *from = address + (ulong) y * stride;

#if PTX && !CPU_FAMILY
  /* The compiler makes five instructions of that. */
  asm("mad.wide.u32 %0, %1, %2, %3;"
      : "=l"(from)
      : "r"(y), "r"(stride), "l"(address));
#endif
  return from;
}

/* NVIDIA computes with denormals at full speed, and a byte is already the
 * denormal 2^-149 times its value. Alpha or the weights are multiplied by BOOST
 * to make up for it, and unscaled() takes both out of the finished sums. */
#define USES_DENORMALS \
  (PTX && !CPU_FAMILY && SOURCE_BYTES == 1 && !HAS_PLANAR_ALPHA)
#define BOOST 0x1p112f
#define WEIGHT_BOOST (USES_DENORMALS && !WEIGHTED ? BOOST : 1.0f)

INLINE float
unscaled (float sum, int channel)
{
  return !USES_DENORMALS             ? sum
      : WEIGHTED && channel == ALPHA ? sum * (1 / BOOST)
                                     : sum * 0x1p37f;
}

#if USES_DENORMALS
INLINE float
as_denormal (uint word, int byte)
{
  return as_float (byte == 0 ? word & 0xff
          : byte == 3        ? word >> 24
                             : pick_bytes (word, 0, 0x4440 + byte));
}

/* It includes a larger LEAST_ALPHA, so that its products are still normal. */
INLINE float
boosted_alpha (uint word, int byte)
{
  return (word >> 8 * byte & 0xff) * BOOST + 0x1p-70f * BOOST;
}
#endif

#if LANES == 1
/* Returns the word of @pixel that has @channel, and in @byte its place there.
 */
INLINE uint
load_word (global const uchar *pixel, int channel, int *byte)
{
  const int offset = FIRST_OF (SOURCE, channel) * SOURCE_BYTES;
  /* The luma of YUY2 is aligned only to half a word. */
  const int unit =
      LESSER (SOURCE_UNIT, STEP_OF (SOURCE, channel) * SOURCE_BYTES);

  *byte = offset % unit;
  return load_bytes (pixel + (offset & -unit), unit);
}

/* Loads the channels of @layer from @pixel, which is sample @x, @y, with the
 * colours multiplied by alpha. */
INLINE void
load_pixel (const Job *job, const Sampling *sampling, int layer,
    global const uchar *pixel, uint x, int y, float *channels)
{
  const int alpha_plane = PLANE_OF (SOURCE, ALPHA);
  float alpha = LEAST_ALPHA;

  UNROLL
  for (int i = 0; i < 4; i++) {
    if (LAYER_OF (i) != layer)
      continue;

    int byte;
    const uint word = load_word (pixel, i, &byte);

#if USES_DENORMALS
    channels[i] = WEIGHTED && i == ALPHA ? boosted_alpha (word, byte)
                                         : as_denormal (word, byte);
#else
    channels[i] = unpack (job, word, byte);
#endif
  }
  if (!WEIGHTED)
    return;

  if (LAYER_OF (ALPHA) == layer)
    alpha = USES_DENORMALS ? channels[ALPHA] : alpha + channels[ALPHA];
  else if (!LAYER_GRID (layer))
    alpha += load_sample (job, source_row (job, alpha_plane, y), x);
  UNROLL
  for (int i = 0; LAYER_GRID (layer) && i < 4; i++)
    alpha += load_sample (job,
        source_row (job, alpha_plane, covered_row (job, sampling, y, i / 2)),
        min ((int) (2 * x + i % 2), job->source.width - 1));

  UNROLL
  for (int i = 0; i < N_CHANNELS; i++)
    channels[i] = i >= ALPHA ? alpha : alpha * channels[i];
}
#endif
