/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The weight tables of the scaling kernels. This is pure computation.
 *
 * A table maps one grid of the source to one grid of the target, along one
 * axis. Each target sample has an entry: its first source sample, and a weight
 * for each tap from there on. All entries have as many taps as the longest.
 * Weights are stored in blocks of entries, tap by tap, so that work-items side
 * by side read words side by side.
 */
#pragma once

#include "gstclconvertparams.h"

/* Where the firsts and the weights start, in words. */
typedef struct
{
  cl_int firsts;
  cl_int weights;
  cl_int taps;
  /* The highest first sample whose taps are all within the plane. */
  cl_int last_first;
} GstCLWeightTable;

/* A kernel argument: Sampling in convert-taps.cl. */
typedef struct
{
  /* By axis, grid of the target, and grid of the source. */
  GstCLWeightTable tables[2][2][2];
  /* The left, top, right and bottom of the picture on each grid of the target.
   */
  cl_int picture[2][4];
  cl_int has_fields;
  /* In a batch, from one entry to the next in the tables and in the tensor. */
  cl_uint entry_words;
  cl_uint entry_bytes;
} GstCLSamplingArguments;

/* A kernel argument: Slot in convert-batch-tables.cl. The table has the most
 * taps that there is room for, or none if it is not needed. */
typedef struct
{
  GstCLWeightTable table;
  cl_int source_shift;
  cl_int is_cosited;
  cl_int has_fields;
  /* Of the whole frames, in pixels. */
  cl_int source_length;
  cl_int target_length;
  /* So many entries in a row have the same first sample. */
  cl_int sharing;
} GstCLTableSlot;

/* Room for the tables of each entry of a batch, which the device fills in. */
typedef struct
{
  GstCLSamplingArguments sampling;
  /* For columns and then rows, and in each for the source's two grids. */
  GstCLTableSlot slots[4];
  guint64 entry_words;
  /* In bytes. */
  guint64 size;
} GstCLBatchLayout;

typedef struct
{
  const GstCLConvertParams *params;
  /* For each grid of the target, a bit for each grid of the source it needs. */
  guint grids[2];
  /* Each block of four rows has one first sample. */
  gboolean rows_share_taps;
  /* With that, taps of weight 0 may lie outside the source, so that a block at
   * an edge has its weights at the same taps as any other. */
  gboolean rows_overhang;
  /* The parts of the two frames that the kernel is given. */
  GstVideoRectangle source;
  GstVideoRectangle target;
} GstCLWeightRequest;

/* Replaces the contents of @words, an array of 32-bit values, with the tables.
 */
GstCLSamplingArguments gst_cl_weights_build (const GstCLWeightRequest *request,
    GArray *words);

/* For a tensor that has placements. */
GstCLBatchLayout gst_cl_weights_lay_out_batch (
    const GstCLWeightRequest *request);

/* Returns the compiler options that fix the taps of a kernel to those
 * of these tables, or NULL if there are more than @max_taps. */
gchar *gst_cl_weights_fix_taps (const GstCLWeightRequest *request,
    gint max_taps);

/* Returns a bound on their size in bytes. */
guint64 gst_cl_weights_max_size (const GstCLWeightRequest *request);

/* Returns how far from an output pixel's place, in pixels of the input, its
 * samples are read along @axis. */
gdouble gst_cl_weights_reach (const GstCLWeightRequest *request, guint axis);

/* The input pixels for each output pixel. */
static inline gdouble
gst_cl_convert_params_scale (const GstCLConvertParams *params, guint axis)
{
  const GstVideoRectangle *from = &params->input.picture;
  const GstVideoRectangle *to = &params->output.picture;

  return axis == 0 ? (gdouble) from->w / to->w : (gdouble) from->h / to->h;
}
