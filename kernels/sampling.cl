/* How stencils read and write a plane. Nothing else in them knows about images,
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
#if FIXED_WINDOW
#define UNROLL_TAPS UNROLL
#define FOR_EACH_TAP(plane, axis, i) \
  UNROLL \
  for (int i = 0; i < MOST_TAPS_##axis; i++) \
    if (i < (plane).taps_##axis)
#else
#define UNROLL_TAPS
#define FOR_EACH_TAP(plane, axis, i) \
  for (int i = 0; i < (plane).taps_##axis; i++)
#endif
#define MOST_TAPS_x TAPS_X_0
#define MOST_TAPS_y TAPS_Y_0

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
  return AS (FETCHED, LOAD (private, LOADED, LANES, samples));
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
  return AS (FETCHED, LOAD (private, LOADED, LANES, samples));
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

/* The values of what fetch_coded() gave for @quad and @y. */
INLINE Lanes
values_of (Plane plane, Fetched fetched, int quad, int y)
{
#if BORDER == BLACK
  const uint count = (uint) y < plane.size.y ? plane.size.x : 0;

  return choose (AS (VECTOR (uint), samples_from (quad)) < count,
      decode (fetched), lanes_of (plane.coefficients->black));
#else
  return decode (fetched);
#endif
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

/* A filter's result, but for the samples that it leaves alone. */
INLINE Coded
finish (Plane plane, Lanes filtered, Lanes centre)
{
  return encode (choose (lanes_at (plane.keep), centre,
      choose (lanes_at (plane.neutral), lanes_of (plane.coefficients->black),
          filtered)));
}

INLINE global STORED *
target_at (Plane plane, int sample, int y)
{
  return (global STORED *) (plane.to +
      place_of (plane, TARGET_PACKING, sample) * (int) sizeof (STORED) +
      (long) y * plane.to_stride);
}

/* Stores the lanes of a vector that are bits of @wanted, one by one. */
INLINE void
store_some (Plane plane, int quad, int y, Coded coded, uint wanted)
{
  STORED samples[LANES];

  if (TARGET_PACKING == TRIPLES)
    wanted &= 0x7777;
  STORE (private, STORED, LANES, samples, AS (VECTOR (STORED), coded));
  UNROLL_ON_GPU
  for (int i = 0; i < LANES; i++) {
    if (wanted >> i & 1)
      *target_at (plane, quad * 4 + i, y) = samples[i];
  }
}

#define ALL_LANES ((1u << LANES) - 1)

/* As bits, the lanes of the vector at @quad from sample @start up to @end. */
INLINE uint
lanes_between (int quad, int start, int end)
{
  const int skipped = LESSER (GREATER (start - quad * 4, 0), LANES);
  const int count = LESSER (GREATER (end - quad * 4, 0), LANES);

  return ((1u << count) - 1) >> skipped << skipped;
}

INLINE void
store_whole (Plane plane, int quad, int y, Coded coded)
{
  global STORED *to = target_at (plane, quad * 4, y);

#if TARGET_PACKING == TRIPLES && LANES > 4
  STORE (global, uchar, 8, to, coded.s01245689);
  STORE (global, uchar, 4, to + 8, coded.sacde);
#elif TARGET_PACKING != DENSE
  UNROLL
  for (int i = 0; i < LANES; i++)
    store_some (plane, quad, y, coded, 1u << i);
#elif LANES > 4
  STORE (global, STORED, LANES, to, coded);
#elif TARGET_BITS == 8
  *(global uint *) to = coded;
#elif TARGET_BITS <= 16
  STORE (global, uint, 2, to, coded);
#else
  STORE (global, uint, 4, to, coded);
#endif
}

/* Stores what of a vector lies in the plane. */
INLINE void
store (Plane plane, int quad, int y, Coded coded)
{
  if (y >= plane.size.y)
    return;
  if (quad * 4 + LANES <= plane.size.x)
    store_whole (plane, quad, y, coded);
  else if (plane.channels != LANES)
    store_some (plane, quad, y, coded, lanes_between (quad, 0, plane.size.x));
}

/* Stores a block of a constant size, which starts at a multiple of its width.
 * Word by word, a GPU's items would each write a part of a sector. */
INLINE void
store_block (Plane plane, int quad, int y, const Coded *block, int vectors,
    int rows)
{
#if LANES == 4 && TARGET_PACKING == DENSE
  const int words = vectors * sizeof (STORED);
  const uint alignment = (uint) (size_t) plane.to | plane.to_stride;

  if (y + rows <= plane.size.y && (quad + vectors) * 4 <= plane.size.x &&
      alignment % (LESSER (words, 4) * 4) == 0) {
    UNROLL
    for (int row = 0; row < rows; row++) {
      const uint *from = (const uint *) block + row * words;
      global uint *to = (global uint *) target_at (plane, quad * 4, y + row);

      if (words == 1)
        *to = from[0];
      if (words == 2)
        *(global uint2 *) to = (uint2) (from[0], from[1]);
      UNROLL
      for (int i = 0; i + 3 < words; i += 4)
        *(global uint4 *) (to + i) =
            (uint4) (from[i], from[i + 1], from[i + 2], from[i + 3]);
    }
    return;
  }
#elif LANES == 4 && TARGET_PACKING == TRIPLES
  if (vectors % 4 == 0 && y + rows <= plane.size.y &&
      (quad + vectors) * 4 <= plane.size.x) {
    UNROLL
    for (int i = 0; i < vectors * rows; i += 4) {
      const uchar16 bytes = as_uchar16 (
          (uint4) (block[i], block[i + 1], block[i + 2], block[i + 3]));
      global uint *to = (global uint *) target_at (plane,
          (quad + i % vectors) * 4, y + i / vectors);

      to[0] = as_uint (bytes.s0124);
      to[1] = as_uint (bytes.s5689);
      to[2] = as_uint (bytes.sacde);
    }
    return;
  }
#endif
  UNROLL_ON_GPU
  for (int i = 0; i < vectors * rows; i++)
    store (plane, quad + i % vectors * QUADS_PER_VECTOR, y + i / vectors,
        block[i]);
}
