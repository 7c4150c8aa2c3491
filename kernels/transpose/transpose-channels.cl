/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One work-group transposes part of a matrix that has a few columns or a few
 * rows, such as the channels of a picture. On the side where the channels are
 * interleaved there is no gap between pixels, so that side is one long row.
 *
 * A work-item takes the pixels that give it whole words of each channel.
 */

#define PIXELS RUN (ELEMENT_SIZE)
#define WORDS RUN_WORDS (ELEMENT_SIZE)

#if TILE_WIDTH > TILE_HEIGHT

/* The output has a row for each of TILE_HEIGHT channels. */
KERNEL
transpose_split (TRANSPOSE_PARAMETERS)
{
  local Word tile[ROW_START (TILE_HEIGHT, ROW_WORDS, TILE_HEIGHT)];
  const Plane plane = PLANE_AT (BATCH_ENTRY);
  const Extent extent = extent_of (plane, ELEMENT_SIZE);
  const uint pixel_size = TILE_HEIGHT * ELEMENT_SIZE;

  FOR_EACH_JOB (x, i, 1, TILE_WIDTH / PIXELS)
  {
    Word pixels[TILE_HEIGHT * WORDS];
    Word channels[TILE_HEIGHT * WORDS];

    load_words (pixels, TILE_HEIGHT * WORDS, plane,
        plane.src_offset + extent.left * pixel_size, 0,
        extent.columns * pixel_size, i * PIXELS * pixel_size);
    rearrange (channels, pixels, PIXELS, TILE_HEIGHT, ELEMENT_SIZE);
    UNROLL
    for (uint word = 0; word < TILE_HEIGHT * WORDS; word++)
      tile[word / WORDS * ROW_WORDS + i * WORDS + word % WORDS] =
          channels[word];
  }

  barrier (CLK_LOCAL_MEM_FENCE);
  scatter_tile (plane, extent, ELEMENT_SIZE, tile, TILE_HEIGHT);
}

#else

#define TILE_WORDS (TILE_WIDTH * TILE_HEIGHT * ELEMENT_SIZE / WORD_SIZE)

/* The source has a row for each of TILE_WIDTH channels. */
KERNEL
transpose_merge (TRANSPOSE_PARAMETERS)
{
  local Word tile[ROW_START (1, TILE_WORDS, 1)];
  const Plane plane = PLANE_AT (BATCH_ENTRY);
  const Extent extent = extent_of (plane, ELEMENT_SIZE);
  const uint pixel_size = TILE_WIDTH * ELEMENT_SIZE;

  FOR_EACH_JOB (x, i, 1, TILE_HEIGHT / PIXELS)
  {
    Word channels[TILE_WIDTH * WORDS];
    Word pixels[TILE_WIDTH * WORDS];

    UNROLL
    for (uint channel = 0; channel < TILE_WIDTH; channel++)
      load_words (channels + channel * WORDS, WORDS, plane,
          plane.src_offset + extent.top * ELEMENT_SIZE, channel,
          extent.rows * ELEMENT_SIZE, i * WORDS * WORD_SIZE);
    rearrange (pixels, channels, TILE_WIDTH, PIXELS, ELEMENT_SIZE);
    UNROLL
    for (uint word = 0; word < TILE_WIDTH * WORDS; word++)
      tile[i * TILE_WIDTH * WORDS + word] = pixels[word];
  }

  barrier (CLK_LOCAL_MEM_FENCE);
  scatter (plane, plane.dst_offset + extent.top * pixel_size,
      extent.rows * pixel_size, 1, tile, TILE_WORDS, 1, 1);
}

#endif
