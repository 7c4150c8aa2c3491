/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What every transpose kernel is given, and where each element comes from.
 *
 * An element has ELEMENT_SIZE bytes, or LATER_SIZE in the planes after the
 * first, and is a whole number of the unsigned type UNIT. SWAP_AXES transposes,
 * and MIRROR reverses each row. A stride is negative where rows are to be taken
 * in reverse, which gives the other directions.
 *
 * The grid's third dimension counts the planes of a frame if MANY_PLANES is
 * set, and otherwise a batch of BATCH_RANK axes.
 *
 * With PAIRS, an element is the chroma that two pixels of a 4:2:2 row share.
 * Its samples have SAMPLE_SIZE bytes, in the order that BIG_ENDIAN_SAMPLES
 * gives. If it also holds their luma, that is bytes LUMA and LUMA + 2, and
 * ODD_WIDTH says that the last element of a row has one pixel. Else LUMA is -1.
 */

#define PLANE_PARAMETERS(n) \
  global const uchar *restrict src##n, global uchar *restrict dst##n, \
      long8 geometry##n
#define TRANSPOSE_PARAMETERS \
  PLANE_PARAMETERS (0), PLANE_PARAMETERS (1), PLANE_PARAMETERS (2), \
      PLANE_PARAMETERS (3), long4 batch_sizes, long4 src_steps, \
      long4 dst_steps

typedef struct
{
  global const uchar *src;
  global uchar *dst;
  /* In bytes. */
  long src_offset;
  long src_stride;
  long dst_offset;
  long dst_stride;
  /* In elements. */
  long src_width;
  long src_height;
  long dst_width;
  long dst_height;
} Plane;

INLINE long
batch_offset (long entry, long4 sizes, long4 steps)
{
  if (BATCH_RANK <= 1)
    return BATCH_RANK * entry * steps.s0;

  const long outer = entry / sizes.s0;
  const long outermost = BATCH_RANK == 3 ? outer / sizes.s1 : 0;

  return (entry - outer * sizes.s0) * steps.s0 +
      (outer - outermost * sizes.s1) * steps.s1 + outermost * steps.s2;
}

INLINE Plane
make_plane (global const uchar *src, global uchar *dst, long8 geometry,
    long src_skip, long dst_skip)
{
  const Plane plane = { src, dst, geometry.s0 + src_skip, geometry.s1,
    geometry.s2 + dst_skip, geometry.s3, geometry.s4, geometry.s5, geometry.s6,
    geometry.s7 };

  return plane;
}

#define PLANE_INDEX (MANY_PLANES ? (uint) BATCH_ENTRY : 0)
#define OF_PLANE(name) \
  (PLANE_INDEX < 2 ? (PLANE_INDEX == 0 ? name##0 : name##1) \
                   : (PLANE_INDEX == 2 ? name##2 : name##3))
#define PLANE_AT(entry) \
  make_plane (OF_PLANE (src), OF_PLANE (dst), OF_PLANE (geometry), \
      batch_offset (entry, batch_sizes, src_steps), \
      batch_offset (entry, batch_sizes, dst_steps))

/* Planes of wider elements have fewer to a tile's row, and as many bytes. */
#define HAS_LATER_SIZE (LATER_SIZE != ELEMENT_SIZE && PLANE_INDEX != 0)
#define THIS_SIZE (HAS_LATER_SIZE ? LATER_SIZE : ELEMENT_SIZE)
#define TILE_WIDTH_FOR(size) GREATER ((TILE_WIDTH * ELEMENT_SIZE) / (size), 1)

INLINE global const uchar *
src_at (Plane plane, long x, long y, uint size)
{
  return plane.src + (plane.src_offset + y * plane.src_stride + x * size);
}

INLINE global uchar *
dst_at (Plane plane, long x, long y, uint size)
{
  return plane.dst + (plane.dst_offset + y * plane.dst_stride + x * size);
}

#ifdef __ENDIAN_LITTLE__
#define FOREIGN_SAMPLES BIG_ENDIAN_SAMPLES
#else
#define FOREIGN_SAMPLES !BIG_ENDIAN_SAMPLES
#endif

INLINE ushort2
to_and_from_native (ushort2 samples)
{
  return FOREIGN_SAMPLES ? as_ushort2 (as_uchar4 (samples).s1032) : samples;
}

INLINE uchar2
luma_of (uint pair)
{
  return LUMA == 0 ? as_uchar4 (pair).even : as_uchar4 (pair).odd;
}

INLINE uint
with_luma (uint pair, uchar left, uchar right)
{
  const uchar4 bytes = as_uchar4 (pair);

  return as_uint (LUMA == 0 ? (uchar4) (left, bytes.s1, right, bytes.s3)
                            : (uchar4) (bytes.s0, left, bytes.s2, right));
}

/* After a rotation by 90 degrees the pixels of a pair come from two rows, so
 * their chroma is averaged. They are the @odd ones, or the even ones, of @a and
 * @b. */
INLINE uint
turn_pairs (uint a, uint b, bool odd)
{
  if (SAMPLE_SIZE == 2)
    return as_uint (
        to_and_from_native (rhadd (to_and_from_native (as_ushort2 (a)),
            to_and_from_native (as_ushort2 (b)))));

  /* (a + b + 1) >> 1 in each byte, with no carry between them. */
  const uint mean = (a | b) - ((a ^ b) >> 1 & 0x7f7f7f7f);
  if (LUMA < 0)
    return mean;
  return odd ? with_luma (mean, luma_of (a).s1, luma_of (b).s1)
             : with_luma (mean, luma_of (a).s0, luma_of (b).s0);
}

INLINE uint
pair_at (Plane plane, long x, long y)
{
  return *(global const UNIT *) src_at (plane, x, y, ELEMENT_SIZE);
}

INLINE uint
make_pair (Plane plane, long x, long y)
{
  if (SWAP_AXES)
    return turn_pairs (pair_at (plane, y >> 1, 2 * x),
        pair_at (plane, y >> 1, min (2 * x + 1, plane.src_height - 1)), y & 1);

  const long from = plane.src_width - 1 - x;
  const uint pair = pair_at (plane, from, y);
  if (!ODD_WIDTH)
    return with_luma (pair, luma_of (pair).s1, luma_of (pair).s0);
  return with_luma (pair, luma_of (pair).s0,
      luma_of (pair_at (plane, max (from - 1, 0L), y)).s1);
}

/* Writes one element of the output. */
INLINE void
move_element (Plane plane, long x, long y, uint size)
{
  global UNIT *to = (global UNIT *) dst_at (plane, x, y, size);
  global const UNIT *from = (global const UNIT *) (SWAP_AXES
          ? src_at (plane, y, x, size)
          : src_at (plane, MIRROR ? plane.src_width - 1 - x : x, y, size));

  if (PAIRS) {
    *to = make_pair (plane, x, y);
  } else {
    for (uint i = 0; i < size / sizeof (UNIT); i++)
      to[i] = from[i];
  }
}
