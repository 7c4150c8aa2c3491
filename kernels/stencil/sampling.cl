/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* How stencils read a plane. Nothing else in them knows about images,
 * buffers or borders.
 *
 * A plane is rows of samples, one, two or four to a pixel. Tiles are measured
 * in quads. With SAMPLE_IMAGE the source is an image that has four of the
 * memory's samples in each RGBA texel, whatever the plane: that is the one
 * order every device has, and it takes a quarter of the fetches of CL_R.
 *
 * FOLDS says that a window can be longer than the plane, and SOURCE_ALIGNED
 * that quads lie on multiples of their size. Otherwise they lie on words.
 */

#define CLAMP 0
#define MIRROR 1
#define WRAP 2
#define BLACK 3

/* The weights follow: a separable filter's horizontal and then its vertical
 * ones, a mask's rows. */
typedef struct
{
  float4 black;
  float4 bias;
  float4 gain;
} Coefficients;

typedef struct
{
  /* These are constants where the kernel is compiled. The three sets have a bit
   * for each place in a quad: samples that stay, samples that become black or
   * neutral, and red, green and blue. */
  int channels;
  int keep;
  int neutral;
  int rgb;
  /* Which of two alternate samples is the plane's. */
  int phase;
  /* Constants too, with FIXED_WINDOW. */
  int taps_x;
  int taps_y;
#if CPU_FAMILY
  /* All that is read is known to be opaque, so alpha needs no weighting. Given
   * this field, NVIDIA's compiler keeps the struct in memory, and a 7x7
   * convolve takes two to six times as long. */
  int is_opaque;
#endif

  /* Samples in a row, and rows. */
  int2 size;
  global const uchar *from;
  int from_stride;
  int first_image_row;
  global uchar *to;
  int to_stride;
  global const Coefficients *coefficients;
  /* For plane_point(). */
  int2 shift;
  int2 rounding;
} Plane;

#define WEIGHTS(plane) ((global const float *) ((plane).coefficients + 1))
#define GAIN(plane) REPEAT_QUAD (float, (plane).coefficients->gain)
#define BIAS(plane) REPEAT_QUAD (float, (plane).coefficients->bias)

/* No struct can hold an image. */
#if SAMPLE_IMAGE
#define PLANE_PARAMETERS read_only image2d_t image, Plane plane
#define PLANE image, plane
#else
#define PLANE_PARAMETERS Plane plane
#define PLANE plane
#endif

/* A loop over the taps along x or y. NVIDIA's compiler unrolls before it knows
 * a plane's constants, so the bound is a literal, that of the first plane. */
#define FOR_EACH_TAP(plane, axis, i) FOR_TAPS_##axis (i, (plane).taps_##axis)
#define FOR_ANY_TAPS(i, count) for (int i = 0; i < (count); i++)

#if FIXED_WINDOW
#define UNROLL_TAPS UNROLL
#define FOR_TAPS_x(i, count) \
  UNROLL \
  FOR_ANY_TAPS (i, TAPS_X_0) if (i < (count))
#else
#define UNROLL_TAPS
#define FOR_TAPS_x FOR_ANY_TAPS
#endif

/* A larger window would not stay in registers, and compiles slowly. */
#define WINDOW_IS_SMALL (FIXED_WINDOW && TAPS_X_0 * TAPS_Y_0 <= 49)
#if WINDOW_IS_SMALL
#define FOR_TAPS_y(i, count) \
  UNROLL \
  FOR_ANY_TAPS (i, TAPS_Y_0) if (i < (count))
#else
#define FOR_TAPS_y(i, count) ROLLED FOR_ANY_TAPS (i, count)
#endif

/* With SHAPED, the window is only the taps whose weights are not 0. */
INLINE bool
is_in_shape (Plane plane, int x, int y)
{
  return !SHAPED || WEIGHTS (plane)[y * plane.taps_x + x] != 0;
}

/* The quads on each side of a tile that the window reaches. */
INLINE int
halo_quads (Plane plane)
{
  return (plane.taps_x / 2 * plane.channels + 3) / 4;
}

/* Where a pixel or row is taken from. It has no branch, which would keep loads
 * from being issued together. Beyond a window's reach any index will do. */
INLINE int
border (int index, int count)
{
#if BORDER == MIRROR
  const int period = GREATER (2 * count - 2, 1);

  index = GREATER (index, -index);
  if (FOLDS)
    index %= period;
  index = LESSER (index, period - index);
#elif BORDER == WRAP
  if (FOLDS)
    index %= count;
  index += index < 0 ? count : index >= count ? -count : 0;
#endif
  index = LESSER (index, count - 1);
  return GREATER (index, 0);
}

INLINE int
border_sample (Plane plane, int sample)
{
  const int shift = plane.channels / 2;

  return border (sample >> shift, plane.size.x >> shift) * plane.channels +
      (sample & (plane.channels - 1));
}

/* Which of the row's samples in memory this one of the plane is. */
INLINE int
place_of (Plane plane, int packing, int sample)
{
  return packing == ALTERNATE ? 2 * sample + plane.phase
      : packing == TRIPLES    ? (sample >> 2) * 3 + LESSER (sample & 3, 2)
                              : sample;
}

#if SAMPLE_IMAGE

constant sampler_t nearest_texel = CLK_NORMALIZED_COORDS_FALSE |
    CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;

INLINE
PASTE (LOADED, 4) load_texel (PLANE_PARAMETERS, int x, int y)
{
  const int2 at = (int2) (x, plane.first_image_row + y);

#if SOURCE_BITS == 32
  return read_imageui (image, nearest_texel, at);
#else
  const float white = SOURCE_BITS == 8 ? 255.0f : 65535.0f;
  const float4 texel = read_imagef (image, nearest_texel, at);

#if TEXELS_ARE_VALUES
  return as_uint4 (texel * white);
#else
  return CONVERT (LOADED, 4, as_int4 (texel * white + 0x1p23f));
#endif
#endif
}

INLINE LOADED
load_sample (PLANE_PARAMETERS, int sample, int y)
{
  const int place = place_of (plane, SOURCE_PACKING, sample);
  const PASTE (LOADED, 4) texel = load_texel (PLANE, place >> 2, y);
  const PASTE (LOADED, 2) pair = place & 2 ? texel.hi : texel.lo;

  return place & 1 ? pair.y : pair.x;
}

/* The samples in memory from quad @x on. */
INLINE Fetched
load_dense (PLANE_PARAMETERS, int x, int y)
{
#if LANES == 4
  return AS (FETCHED, load_texel (PLANE, x, y));
#else
  return (Fetched) (load_texel (PLANE, x, y), load_texel (PLANE, x + 1, y),
      load_texel (PLANE, x + 2, y), load_texel (PLANE, x + 3, y));
#endif
}

#else

INLINE global const LOADED *
source_at (Plane plane, int place, int y)
{
  return (global const LOADED *) (plane.from + place * (int) sizeof (LOADED) +
      (long) y * plane.from_stride);
}

INLINE LOADED
load_sample (Plane plane, int sample, int y)
{
  return *source_at (plane, place_of (plane, SOURCE_PACKING, sample), y);
}

INLINE Fetched
load_dense (Plane plane, int x, int y)
{
  global const LOADED *from = source_at (plane, x * 4, y);

#if LANES > 4
  return LOAD (global, LOADED, LANES, from);
#elif SOURCE_BITS == 8 || SOURCE_ALIGNED
  return *(global const Fetched *) from;
#elif SOURCE_BITS <= 16
  return LOAD (global, uint, 2, from);
#else
  return LOAD (global, uint, 4, from);
#endif
}

#endif

/* Read as one vector, a quad of shorts may stay in memory on Intel. */
INLINE Fetched
join_samples (const LOADED samples[LANES])
{
#if LANES == 4
  return AS (FETCHED,
      (VECTOR (LOADED)) (samples[0], samples[1], samples[2], samples[3]));
#else
  return AS (FETCHED, LOAD (private, LOADED, LANES, samples));
#endif
}

/* The vector that starts at @quad, all of which is in the plane. */
INLINE Fetched
load (PLANE_PARAMETERS, int quad, int y)
{
#if SOURCE_PACKING == DENSE
  return load_dense (PLANE, quad, y);
#elif SOURCE_PACKING == ALTERNATE
  const VECTOR (uchar) a = AS (VECTOR (uchar), load_dense (PLANE, 2 * quad, y));
  const VECTOR (uchar) b =
      AS (VECTOR (uchar), load_dense (PLANE, 2 * quad + QUADS_PER_VECTOR, y));

  return AS (FETCHED,
      plane.phase ? (VECTOR (uchar)) (a.odd, b.odd)
                  : (VECTOR (uchar)) (a.even, b.even));
#elif LANES > 4 && !SAMPLE_IMAGE
  global const uchar *from = source_at (plane, quad * 3, y);
  const uchar16 bytes = (uchar16) (LOAD (global, uchar, 8, from),
      LOAD (global, uchar, 8, from + 4));

  return bytes.s0122345567ccdeff;
#else
  LOADED samples[LANES] __attribute__ ((aligned (LANES)));

  UNROLL_ON_GPU
  for (int i = 0; i < LANES; i++)
    samples[i] = load_sample (PLANE, quad * 4 + i, y);
  return join_samples (samples);
#endif
}

/* Whether the vectors over @quads can each be loaded in one piece. */
INLINE bool
is_whole (Plane plane, int quad, int quads)
{
  return plane.channels == LANES ||
      (quad >= 0 && quad + quads <= plane.size.x / 4);
}

/* Any vector, in the plane or not, but for a black border. A caller that knows
 * it to be @whole says so with a constant, and then no code for single samples
 * is left. */
INLINE Fetched
fetch_coded (PLANE_PARAMETERS, int quad, int y, bool whole)
{
  y = border (y, plane.size.y);
  if (plane.channels == LANES)
    return load (PLANE, border (quad, plane.size.x / 4), y);
  if (whole)
    return load (PLANE, quad, y);

  LOADED samples[LANES];
  UNROLL_ON_GPU
  for (int i = 0; i < LANES; i++)
    samples[i] = load_sample (PLANE, border_sample (plane, quad * 4 + i), y);
  return join_samples (samples);
}

INLINE IntLanes
samples_from (int quad)
{
#if LANES == 4
  return quad * 4 + (IntLanes) (0, 1, 2, 3);
#else
  return quad * 4 +
      (IntLanes) (0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
#endif
}

/* What a window holds of the vector that fetch_coded() gave for @quad and @y.
 * Where alpha is a weight, a black border keeps the edge's alpha: so it darkens
 * an opaque frame, and adds nothing to a transparent one. */
INLINE Lanes
values_of (Plane plane, Fetched fetched, int quad, int y)
{
  Lanes values = decode (fetched);

#if CPU_FAMILY
  if (plane.is_opaque)
    return values;
#endif

#if WEIGHTS_BY_ALPHA && IS_SEPARABLE && DECODES_BY_ADDING && BORDER != BLACK
  /* One exact multiply-add both decodes a colour and premultiplies it. */
  const Lanes weights = weights_of (values);

  return join_alpha (fma (codes_plus_2_to_the_23 (fetched), weights,
                         -0x1p23f * weights),
      weights);
#elif BORDER == BLACK
  const uint count = (uint) y < plane.size.y ? plane.size.x : 0;
  Lanes black = lanes_of (plane.coefficients->black);

#if WEIGHTS_BY_ALPHA
  black = join_alpha (black, values);
#endif
  values =
      choose (AS (VECTOR (uint), samples_from (quad)) < count, values, black);
#endif
  return to_window (values);
}

INLINE Lanes
fetch (PLANE_PARAMETERS, int quad, int y, bool whole)
{
  return values_of (plane, fetch_coded (PLANE, quad, y, whole), quad, y);
}

/* Has a processor load a quad of the plane while it computes something else. */
INLINE void
fetch_ahead (PLANE_PARAMETERS, int quad, int y)
{
#if !SAMPLE_IMAGE && defined(__clang__) && \
    (defined(__x86_64__) || defined(__aarch64__))
  __builtin_prefetch (source_at (plane,
                          place_of (plane, SOURCE_PACKING, quad * 4),
                          border (y, plane.size.y)),
      0, 2);
#endif
}
