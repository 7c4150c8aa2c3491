/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Functions that read vectors from a plane. They hide from the filters whether
 * the source is a buffer or an image, and how its borders are extended.
 *
 * A plane consists of rows of samples, with one, two or four samples in a
 * pixel. Tile widths are measured in quads: see samples.cl.
 *
 *   SAMPLE_IMAGE    the source is an image
 *   SOURCE_ALIGNED  quads are aligned to their size, not just to 4 bytes
 *   BORDER          CLAMP, MIRROR, WRAP or BLACK
 *   FOLDS           the window's radius can exceed the plane's size
 *   FIXED_WINDOW    the window's size is a compile-time constant
 *   SHAPED          the window is only the taps whose weights are not 0
 *   MATTE           each pixel has a share of the filter: see matte/matte.cl
 *
 * An image has four consecutive samples in each RGBA texel, whatever the
 * plane's format. Every device supports that channel order, and it needs a
 * quarter of the fetches that CL_R does.
 */

#define CLAMP 0
#define MIRROR 1
#define WRAP 2
#define BLACK 3

/* The weights follow this struct in memory: the horizontal and then the
 * vertical weights of a separable filter, or the rows of a mask. */
typedef struct
{
  float4 black;
  float4 bias;
  float4 gain;
} Coefficients;

typedef struct
{
  /* These are compile-time constants. The three masks have one bit for each
   * lane of a quad: @keep marks samples that are copied unchanged, @neutral
   * those that become black or neutral chroma, and @rgb red, green and blue. */
  int channels;
  int keep;
  int neutral;
  int rgb;
  /* With ALTERNATE packing, which sample of each pair belongs to the plane. */
  int phase;
  /* The window's size, which is also constant with FIXED_WINDOW. */
  int taps_x;
  int taps_y;
#if CPU_FAMILY
  /* Every pixel that the tile reads is opaque, so weighting by alpha can be
   * skipped. GPUs do without this field: with it, NVIDIA's compiler keeps the
   * struct in memory, and a 7x7 convolve takes two to six times as long. */
  int is_opaque;
#endif

  /* The number of samples in a row, and the number of rows. */
  int2 size;
  global const uchar *from;
  int from_stride;
  int first_image_row;
  global uchar *to;
  int to_stride;
  global const Coefficients *coefficients;
  /* The plane's subsampling, as plane_point() uses it. */
  int2 shift;
  int2 rounding;
#if MATTE && CPU_FAMILY
  /* fetch() weights samples by these shares or, with the compile-time constant
   * @reads_shares, returns the shares themselves. */
  global const float *matte;
  int reads_shares;
#endif
} Plane;

#define WEIGHTS(plane) ((global const float *) ((plane).coefficients + 1))
#define GAIN(plane) REPEAT_QUAD (float, (plane).coefficients->gain)
#define BIAS(plane) REPEAT_QUAD (float, (plane).coefficients->bias)

/* OpenCL C allows no image in a struct, so it is passed beside the Plane. */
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

/* Returns whether the tap at @x, @y is part of the window. */
INLINE bool
is_in_shape (Plane plane, int x, int y)
{
  return !SHAPED || WEIGHTS (plane)[y * plane.taps_x + x] != 0;
}

/* Returns how many quads the window reaches beyond each side of a tile. */
INLINE int
halo_quads (Plane plane)
{
  return (plane.taps_x / 2 * plane.channels + 3) / 4;
}

/* Maps a column or row @index into the plane, according to BORDER. It has no
 * branch, because one would keep loads from being issued together. An index
 * that no window reaches may map to any valid one. */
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

/* Returns the index in memory, within the row, of a @sample of the plane. */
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

/* Loads the consecutive samples in memory that start at quad @x. */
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

/* Packs samples into a vector. Given a vector load from the array, Intel's
 * compiler may keep a quad of shorts in memory. */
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

/* Loads the vector that starts at @quad, which must lie inside the plane. */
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

/* Returns whether each vector in @quads quads can be loaded in one access. */
INLINE bool
is_whole (Plane plane, int quad, int quads)
{
  return plane.channels == LANES ||
      (quad >= 0 && quad + quads <= plane.size.x / 4);
}

/* Loads the vector that starts at @sample one sample at a time. In a large
 * kernel, Intel's compiler would not unroll even a loop over a quad. */
INLINE Fetched
gather (PLANE_PARAMETERS, int sample, int y)
{
#define GATHERED(i) load_sample (PLANE, border_sample (plane, sample + (i)), y)
#if LANES == 4
  const LOADED samples[] = { GATHERED (0), GATHERED (1), GATHERED (2),
    GATHERED (3) };
#else
  LOADED samples[LANES];

  ROLLED
  for (int i = 0; i < LANES; i++)
    samples[i] = GATHERED (i);
#endif
  return join_samples (samples);
}

/* Only tensors come in batches, whose matrices share an image. */
#define SAMPLER_CLAMPS_ROWS \
  (SAMPLE_IMAGE && BORDER == CLAMP && SOURCE_BITS < 32)

INLINE int
border_row (Plane plane, int y)
{
  return SAMPLER_CLAMPS_ROWS ? y : border (y, plane.size.y);
}

/* Loads a vector inside or outside the plane. A black border is applied later,
 * by with_border(). If the caller passes a constant true as @whole, the
 * compiler removes the code that loads single samples. */
INLINE Fetched
fetch_coded (PLANE_PARAMETERS, int quad, int y, bool whole)
{
  y = border_row (plane, y);
  if (plane.channels == LANES)
    return load (PLANE, border (quad, plane.size.x / 4), y);
  if (whole)
    return load (PLANE, quad, y);
  return gather (PLANE, quad * 4, y);
}

/* As fetch_coded(), for a vector that starts at the first @sample of any
 * pixel. */
INLINE Fetched
fetch_samples (PLANE_PARAMETERS, int sample, int y, bool whole)
{
  if (plane.channels == 4)
    return fetch_coded (PLANE, sample >> 2, y, whole);
#if LANES > 4 && !SAMPLE_IMAGE
  /* A CPU loads vectors from any address. */
  if (whole) {
    plane.from += sample * sizeof (LOADED) << (SOURCE_PACKING == ALTERNATE);
    return fetch_coded (plane, 0, y, true);
  }
#endif
  return gather (PLANE, sample, border_row (plane, y));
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

/* Applies a black border to the @values that were fetched for @sample and @y.
 * When colours are weighted by alpha, that border takes the alpha of the edge.
 * So it darkens an opaque frame, and adds nothing to a transparent one. */
INLINE Lanes
with_border (Plane plane, Lanes values, int sample, int y)
{
#if BORDER == BLACK
  const uint count = (uint) y < plane.size.y ? plane.size.x : 0;
  Lanes black = lanes_of (plane.coefficients->black);

#if WEIGHTS_BY_ALPHA
  black = join_alpha (black, values);
#endif
  values = choose (AS (VECTOR (uint), sample + samples_from (0)) < count,
      values, black);
#endif
  return values;
}

/* Decodes the vector that was fetched for @sample and @y into the form in which
 * a window holds it. */
INLINE Lanes
values_from (Plane plane, Fetched fetched, int sample, int y)
{
  const Lanes values = decode (fetched);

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
#else
  const Lanes bordered = with_border (plane, values, sample, y);

  return to_window (bordered);
#endif
}

#define values_of(plane, fetched, quad, y) \
  values_from (plane, fetched, (quad) *4, y)

#if MATTE && CPU_FAMILY
INLINE Lanes weighted_by_matte (Plane plane, Lanes samples, int quad, int y,
    bool whole);
#else
#define weighted_by_matte(plane, samples, quad, y, whole) (samples)
#endif

INLINE Lanes
fetch (PLANE_PARAMETERS, int quad, int y, bool whole)
{
  return weighted_by_matte (plane,
      values_of (plane, fetch_coded (PLANE, quad, y, whole), quad, y), quad, y,
      whole);
}

/* Prefetches a quad of the plane into a CPU's cache. */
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
