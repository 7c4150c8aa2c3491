/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A pipeline whose every pixel tells where it is from, and whose sink checks
 * all of them. */
#pragma once

#include <gst/video/video.h>
#include <stdatomic.h>

#include "rig.h"

/* Rotates clockwise, moves a pixel to the left, and swaps red and blue. */
#define CHAIN \
  "cltranspose name=rotate video-direction=90r ! " \
  "climagefilter name=move filter=convolve mask=0,0,1 ! " \
  "clmatmul name=swap matrix=0,0,1;0,1,0;1,0,0"

typedef struct
{
  guint seed;
  guint width;
  guint height;
} Stamp;

/* Fills an RGBx frame. */
void paint_stamp (GstBuffer *buffer, Stamp stamp);

/* Which parts of the chain are not as above. Then it rotates by 180 degrees,
 * does not move, or does not swap. */
typedef enum
{
  OTHER_ROTATION = 1,
  OTHER_MOVE = 2,
  OTHER_SWAP = 4,
  N_CHAINS = 8,
} Chain;

gboolean is_stamp_through (GstBuffer *buffer, Stamp stamp, Chain chain);

typedef struct
{
  GstElement *pipeline;
  Stamp stamp;
  /* A frame may have gone through any of the chains. */
  gboolean varies;
  atomic_uint seen_chains;
  atomic_uint right;
  atomic_uint wrong;
} Stamped;

/* @middle is a launch line that does what CHAIN does. @count may be -1. */
Stamped *stamped_new (const gchar *middle, guint seed, gint count);

/* Fails on an ERROR or a WARNING. */
void stamped_set_state (Stamped *stamped, GstState state);

/* Stops the pipeline, and also fails on a wrong frame. */
void stamped_free (Stamped *stamped);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Stamped, stamped_free)

/* Returns once @count more frames have come. */
void await_frames (Stamped *stamped, guint count);
