/* How stencils read and write a plane. Nothing else in them knows about
 * images, buffers, borders or the type of a sample.
 *
 * A plane is rows of samples, CHANNELS to a pixel, so a sample's neighbour is
 * CHANNELS further on. Four consecutive samples are a quad, and tiles are
 * measured in quads. An image holds one quad in each RGBA texel, whatever the
 * plane: that is the one format every device has, and it takes a quarter of the
 * fetches of CL_R. Values are floats in code units.
 *
 * SAMPLE_IMAGE reads an image2d_t. Bit i of KEEP leaves sample i of each quad
 * as it was. TAPS_X and TAPS_Y are the window's size where it is fixed, and 0
 * where it is an argument.
 */

/* The samples in a vector. */
#if CPU_FAMILY && ITEM_WIDTH >= 4
#define LANES 16
#else
#define LANES 4
#endif

typedef PASTE (float, LANES) Lanes;
typedef PASTE (int, LANES) IntLanes;
typedef PASTE (uchar, LANES) ByteLanes;
#define QUADS_PER_VECTOR (LANES / 4)

#if LANES == 4
#define REPEAT_QUAD(type, quad) (quad)
#else
#define REPEAT_QUAD(type, quad) ((type) (quad, quad, quad, quad))
#endif

/* @size is the samples in a row, and the rows. */
#if SAMPLE_IMAGE
#define SOURCE_MEMORY read_only image2d_t
#else
#define SOURCE_MEMORY global const uchar *
#endif
#define SOURCE_PARAMETERS \
  SOURCE_MEMORY src, long src_offset, int src_stride, int2 size
#define SOURCE src, src_offset, src_stride, size

#define TARGET_PARAMETERS global uchar *dst, long dst_offset, int dst_stride
#define TARGET dst, dst_offset, dst_stride

typedef struct
{
  float4 bias;
  float gain;
} Coefficients;

/* The weights follow: a separable filter's horizontal and then its vertical
 * ones, a mask's rows. */
#define WEIGHTS(coefficients) ((global const float *) ((coefficients) + 1))

/* The first arguments of a kernel that writes a plane. Only these are
 * restrict: Oclgrind cannot run inlined functions whose parameters are. */
#if SAMPLE_IMAGE
#define KERNEL_SOURCE_MEMORY SOURCE_MEMORY
#else
#define KERNEL_SOURCE_MEMORY SOURCE_MEMORY restrict
#endif
#define PLANE_PARAMETERS \
  KERNEL_SOURCE_MEMORY src, long src_offset, int src_stride, int2 size, \
      global uchar *restrict dst, long dst_offset, int dst_stride, \
      global const Coefficients *restrict coefficients

/* With SPILL, a group's tile is its own slice of a global buffer. */
#if SPILL
#define TILE_SPACE global
#define TILE_FENCE CLK_GLOBAL_MEM_FENCE
#define GROUP_TILE \
  (scratch + \
      (get_group_id (1) * get_num_groups (0) + get_group_id (0)) * \
          scratch_quads)
#else
#define TILE_SPACE local
#define TILE_FENCE CLK_LOCAL_MEM_FENCE
#define GROUP_TILE scratch
#endif

#define STENCIL_PARAMETERS \
  PLANE_PARAMETERS, int2 given_taps, TILE_SPACE float4 *scratch, \
      uint scratch_quads

#if TAPS_X
#define TAPS ((int2) (TAPS_X, TAPS_Y))
#define UNROLL_TAPS UNROLL
#else
#define TAPS given_taps
#define UNROLL_TAPS
#endif

/* The quads on each side of a tile that a window of @taps reaches. */
#define HALO_QUADS(taps) (((taps) / 2 * CHANNELS + 3) / 4)

/* Visits this item's share of the vectors that its tile has in the plane. */
#define FOR_EACH_VECTOR_OF_TILE(quad, y) \
  for (int index = ITEM, quad, y; quad = TILE_COLUMN * TILE_WIDTH + \
           index * QUADS_PER_VECTOR % TILE_WIDTH, \
           y = TILE_ROW * TILE_HEIGHT + index * QUADS_PER_VECTOR / TILE_WIDTH, \
           index < TILE_WIDTH * TILE_HEIGHT / QUADS_PER_VECTOR; \
       index += GROUP_SIZE) \
    if (quad * 4 < size.x && y < size.y)

/* Where a pixel or row outside [0, count) is taken from. */
INLINE int
border (int index, int count)
{
  return index < 0 ? 0 : index < count ? index : count - 1;
}

INLINE int
border_sample (int sample, int count)
{
  const int pixel = (sample < 0 ? sample - (CHANNELS - 1) : sample) / CHANNELS;

  return border (pixel, count / CHANNELS) * CHANNELS + sample -
      pixel * CHANNELS;
}

#if SAMPLE_IMAGE

constant sampler_t nearest_texel = CLK_NORMALIZED_COORDS_FALSE |
    CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;

INLINE float4
load_quad (SOURCE_PARAMETERS, int quad, int y)
{
  return read_imagef (src, nearest_texel, (int2) (quad, y)) * 255.0f;
}

INLINE float
load_sample (SOURCE_PARAMETERS, int sample, int y)
{
  const float4 quad = load_quad (SOURCE, sample / 4, y);
  const float2 pair = sample & 2 ? quad.hi : quad.lo;

  return sample & 1 ? pair.y : pair.x;
}

#else

#define ROW(y) (src + src_offset + (long) (y) *src_stride)

INLINE float4
load_quad (SOURCE_PARAMETERS, int quad, int y)
{
  return CONVERT (float, 4, ((global const uchar4 *) ROW (y))[quad]);
}

INLINE float
load_sample (SOURCE_PARAMETERS, int sample, int y)
{
  return ROW (y)[sample];
}

#endif

/* Whether a block of @quads by @rows lies wholly in the plane. */
INLINE bool
is_inside (int2 size, int quad, int y, int quads, int rows)
{
  return quad >= 0 && y >= 0 && quad + quads <= size.x / 4 &&
      y + rows <= size.y;
}

/* Any quad, in the plane or not. A caller that knows it is @inside says so
 * with a constant, and then no border code is left. */
INLINE float4
fetch_quad (SOURCE_PARAMETERS, int quad, int y, bool inside)
{
  if (inside)
    return load_quad (SOURCE, quad, y);

  y = border (y, size.y);
  if (CHANNELS == 4)
    return load_quad (SOURCE, border (quad, size.x / 4), y);
  if (quad >= 0 && quad < size.x / 4)
    return load_quad (SOURCE, quad, y);
  return (float4) (load_sample (SOURCE, border_sample (quad * 4, size.x), y),
      load_sample (SOURCE, border_sample (quad * 4 + 1, size.x), y),
      load_sample (SOURCE, border_sample (quad * 4 + 2, size.x), y),
      load_sample (SOURCE, border_sample (quad * 4 + 3, size.x), y));
}

/* The vector that starts at @quad. */
INLINE Lanes
fetch (SOURCE_PARAMETERS, int quad, int y, bool inside)
{
#if LANES == 4
  return fetch_quad (SOURCE, quad, y, inside);
#else
#if !SAMPLE_IMAGE
  if (inside)
    return CONVERT (float, LANES,
        LOAD (global, uchar, LANES, ROW (y) + quad * 4));
#endif
  return (Lanes) (fetch_quad (SOURCE, quad, y, inside),
      fetch_quad (SOURCE, quad + 1, y, inside),
      fetch_quad (SOURCE, quad + 2, y, inside),
      fetch_quad (SOURCE, quad + 3, y, inside));
#endif
}

/* Has a processor load a quad of the plane while it computes something else. */
INLINE void
fetch_ahead (SOURCE_PARAMETERS, int quad, int y)
{
#if !SAMPLE_IMAGE && defined(__clang__) && \
    (defined(__x86_64__) || defined(__aarch64__))
  __builtin_prefetch (ROW (border (y, size.y)) + quad * 4, 0, 2);
#endif
}

/* The sum of the vectors at @quad in two rows. */
INLINE Lanes
fetch_pair (SOURCE_PARAMETERS, int quad, int y, int other_y, bool inside)
{
#if LANES > 4 && !SAMPLE_IMAGE
  /* Adding integers saves a conversion on the ports that multiply. */
  if (inside)
    return CONVERT (float, LANES,
        CONVERT (int, LANES, LOAD (global, uchar, LANES, ROW (y) + quad * 4)) +
            CONVERT (int, LANES,
                LOAD (global, uchar, LANES, ROW (other_y) + quad * 4)));
#endif
  return fetch (SOURCE, quad, y, inside) +
      fetch (SOURCE, quad, other_y, inside);
}

/* For the filters whose results can leave the range of a sample. */
INLINE Lanes
saturated (Lanes value)
{
#if CPU_FAMILY
  value = value > 0.0f ? value : 0.0f;
  return value < 255.0f ? value : 255.0f;
#else
  return fmin (fmax (value, 0.0f), 255.0f);
#endif
}

/* Adding 2^23 rounds to even, and leaves the integer in the lowest byte. */
INLINE ByteLanes
to_samples (Lanes value)
{
  return CONVERT (uchar, LANES, PASTE (as_int, LANES) (value + 0x1p23f));
}

/* A filter's result, with the samples that KEEP names taken from @centre. */
INLINE ByteLanes
finish (Lanes filtered, Lanes centre)
{
  const int4 keep = -(((int4) (KEEP) >> (int4) (0, 1, 2, 3)) & 1);

  return to_samples (REPEAT_QUAD (IntLanes, keep) ? centre : filtered);
}

/* Stores what of a vector lies in the plane. */
INLINE void
store (TARGET_PARAMETERS, int2 size, int quad, int y, ByteLanes samples)
{
  global uchar *to = dst + dst_offset + (long) y * dst_stride + quad * 4;
  const int count = y < size.y ? size.x - quad * 4 : 0;

  if (count >= LANES) {
#if LANES == 4
    *(global uchar4 *) to = samples;
#else
    STORE (global, uchar, LANES, to, samples);
#endif
  } else if (CHANNELS != LANES) {
    UNROLL
    for (int i = 0; i < LANES - 1; i++) {
      if (i < count)
        to[i] = ((uchar *) &samples)[i];
    }
  }
}
