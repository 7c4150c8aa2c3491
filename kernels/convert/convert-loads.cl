/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Shortcuts for NVIDIA in reading the source, which convert_tiled and
 * convert_direct share. */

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
