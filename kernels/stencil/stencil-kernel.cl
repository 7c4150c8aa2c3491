/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The entry point of every stencil kernel, and the last file of its program.
 * One work-group finds its plane and its tile, and calls filter_tile(). If the
 * plane is to stay unchanged or become neutral, it copies or fills the tile
 * instead.
 *
 * One launch handles up to three PLANES, whose rows of tiles follow each other
 * in the grid, because at 4K a separate launch costs more than filtering a
 * chroma plane. CHANNELS_0, KEEP_0, NEUTRAL_0, RGB_0, PHASE_0, TAPS_X_0 and
 * TAPS_Y_0 are the constant fields of the first Plane (see sampling.cl). The
 * same names with _1 describe the other planes. SOURCE_TURNED or TARGET_TURNED
 * says that this side is transposed: its rows are the frame's columns.
 *
 * The third dimension of the grid is the batch. If @placed is not 0, the launch
 * covers only that many regions, from @first_region on, and the third dimension
 * also selects the region. Tiles are then counted from the one that holds the
 * region's top left corner, less a margin.
 *
 * With CONFINED, the launch covers the whole plane, and itself restores the
 * input where the filter does not apply. A separate launch for a few regions
 * would cost 12 microseconds of latency.
 */

/* Only the kernel's own parameters are restrict, because Oclgrind cannot run
 * inlined functions with restrict parameters. */
#if SAMPLE_IMAGE
#define SOURCE_PARAMETER(n) read_only image2d_t image
#define SOURCE_ARGUMENT(n) 0
#else
#define SOURCE_PARAMETER(n) global const uchar *restrict source##n
#define SOURCE_ARGUMENT(n) source##n
#endif

#if MATTE
#define SHARES_PARAMETER(n) , global const float *restrict shares##n
#define SHARES_ARGUMENT(n) , shares##n
#else
#define SHARES_PARAMETER(n)
#define SHARES_ARGUMENT(n)
#endif

/* The layout is that of PlaneArguments in gstclstencilpass.c. */
#define PARAMETERS_OF(n) \
  SOURCE_PARAMETER (n), global uchar *restrict target##n, long2 offsets##n, \
      int8 shape##n, short8 grid##n SHARES_PARAMETER (n)
#define ARGUMENTS_OF(n) \
  ((PlaneArguments){ SOURCE_ARGUMENT (n), target##n, offsets##n, shape##n, \
      grid##n SHARES_ARGUMENT (n) })
#define CONSTANTS_OF(n) \
  ((Plane){ CHANNELS_##n, KEEP_##n, NEUTRAL_##n, RGB_##n, PHASE_##n, \
      TAPS_X_##n, TAPS_Y_##n })

typedef struct
{
  global const uchar *source;
  global uchar *target;
  long2 offsets;
  /* s0, s1: the source and target strides. s2, s3: the size. s4, s5: the taps.
   * s6: the offset of the coefficients. s7: the plane's first row of tiles. */
  int8 shape;
  /* s0, s1: the shift and s2, s3: the rounding for plane_point(). s4, s5: the
   * margin around a region. */
  short8 grid;
#if MATTE
  global const float *shares;
#endif
} PlaneArguments;

INLINE Plane
complete_plane (Plane plane, PlaneArguments given,
    global const float4 *coefficients, uint entry)
{
  plane.from_stride = given.shape.s0;
  plane.to_stride = given.shape.s1;
  plane.size = given.shape.s23;
  if (!FIXED_WINDOW) {
    plane.taps_x = given.shape.s4;
    plane.taps_y = given.shape.s5;
  }
  plane.coefficients =
      (global const Coefficients *) (coefficients + given.shape.s6);
  plane.shift = (int2) (given.grid.s0, given.grid.s1);
  plane.rounding = (int2) (given.grid.s2, given.grid.s3);
  plane.from = given.source + given.offsets.x;
  plane.to = given.target + given.offsets.y;

  /* Only tensors come in batches. */
  if (SOURCE_BITS == 32 && TARGET_BITS == 32) {
    plane.first_image_row = entry * plane.size.y;
    plane.from += (long) entry * plane.size.y * plane.from_stride;
    plane.to += (long) entry * plane.to_stride *
        (SOURCE_TURNED != TARGET_TURNED ? plane.size.x : plane.size.y);
  }
  return plane;
}

/* Sets the position of the work-group's tile. Returns false if the tile lies
 * outside the plane or its region. */
INLINE bool
place_tile (Plane plane, PlaneArguments given, Tile *tile)
{
  const int2 span = (int2) (TILE_WIDTH * 4 / plane.channels, TILE_HEIGHT);
  int2 end = (int2) (plane.size.x >> plane.channels / 2, plane.size.y);

  tile->index = (int2) (TILE_COLUMN, TILE_ROW - given.shape.s7);
#ifdef PLACES_ITS_TILES
  return true;
#endif
  if (tile->own_region >= 0) {
    const int4 box = tile->regions[tile->own_region].box;
    const int2 margin = (int2) (given.grid.s4, given.grid.s5);
    const int2 start =
        plane_point (plane, SOURCE_TURNED ? box.yx : box.xy) - margin;
    const int2 stop =
        plane_point (plane, SOURCE_TURNED ? box.wz : box.zw) + margin;

    tile->index += GREATER (start, (int2) 0) / span;
    end = LESSER (end, stop);
  }
  tile->left = tile->index.x * TILE_WIDTH;
  tile->top = tile->index.y * TILE_HEIGHT;
  return tile->index.x * span.x < end.x && tile->top < end.y;
}

#ifdef PHASES
#define FILTER_PHASES PHASES
#else
#define FILTER_PHASES 1
#endif

INLINE void
run_tile (PLANE_PARAMETERS, PlaneArguments given,
    global const float4 *coefficients, uint entry, Tile *tile)
{
  bool copies = plane.keep == 0xf;

  plane = complete_plane (plane, given, coefficients, entry);
  if (!place_tile (plane, given, tile))
    return;

#if MATTE
  tile->matte = given.shares;
#endif
#if CONFINED
  if (tile->phase == 0 && !copies)
    tile->found = find_regions (plane, *tile);
  if (tile->phase == FILTER_PHASES) {
    if (tile->found.y != 0)
      restore_tile (PLANE, *tile, tile->found);
    return;
  }
  copies |= !INVERT_REGIONS && tile->found.y == 0;
#endif

  if (copies) {
#if COPIES
    if (tile->phase == 0)
      copy_tile (PLANE, *tile);
#endif
  } else if (plane.neutral != 0xf) {
    filter_tile (PLANE, *tile);
  } else if (tile->phase == 0) {
    const Coded neutral = encode (lanes_of (plane.coefficients->black));

    FOR_EACH_VECTOR (*tile, quad, y)
    {
      store (plane, quad, y, neutral);
    }
  }
}

#if GROUP_SIZE > 1
#define WAIT_FOR_GROUP(fence) barrier (fence)
#else
#define WAIT_FOR_GROUP(fence)
#endif

#if PLANES == 1
#define RUN_PHASE(n) \
  (tile.phase = (n), \
      run_tile (PLANE, ARGUMENTS_OF (0), coefficients, entry, &tile))
#else
#define RUN_PHASE(n) \
  (tile.phase = (n), \
      TILE_ROW < shape1.s7 \
          ? run_tile (plane, ARGUMENTS_OF (0), coefficients, entry, &tile) \
          : run_tile (CONSTANTS_OF (1), later, coefficients, entry, &tile))
#endif

KERNEL
STENCIL_NAME (PARAMETERS_OF (0),
#if PLANES > 1
    PARAMETERS_OF (1),
#endif
#if PLANES > 2
    PARAMETERS_OF (2),
#endif
    global const float4 *restrict coefficients,
    global const Region *restrict regions, int n_regions, int first_region,
    uint placed
#ifdef PHASES
    ,
    TILE_SPACE float4 *memory, uint memory_step
#endif
)
{
  Tile tile = { .regions = regions,
    .n_regions = n_regions,
    .first_placed = first_region,
    .n_placed = placed,
    .own_region = -1 };
  Plane plane = CONSTANTS_OF (0);
  uint entry = get_global_id (2);

#ifdef PHASES
  if (SPILL)
    memory += memory_step *
        ((get_group_id (2) * get_num_groups (1) + get_group_id (1)) *
                get_num_groups (0) +
            get_group_id (0));
  tile.memory = (TILE_SPACE VALUE *) memory;
#endif
#ifndef PLACES_ITS_TILES
  if (placed != 0) {
    tile.own_region = first_region + entry % placed;
    entry /= placed;
  }
#endif
#if PLANES > 1
  PlaneArguments later = ARGUMENTS_OF (1);
#endif
#if PLANES > 2
  if (TILE_ROW >= shape2.s7)
    later = ARGUMENTS_OF (2);
#endif

  RUN_PHASE (0);
#if FILTER_PHASES > 1
  WAIT_FOR_GROUP (TILE_FENCE);
  RUN_PHASE (1);
#endif
#if FILTER_PHASES > 2
  WAIT_FOR_GROUP (TILE_FENCE);
  RUN_PHASE (2);
#endif
#if CONFINED
  WAIT_FOR_GROUP (CLK_GLOBAL_MEM_FENCE);
  RUN_PHASE (FILTER_PHASES);
#endif
}
