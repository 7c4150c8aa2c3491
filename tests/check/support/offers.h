/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Both ends of the ALLOCATION query, as a rig's neighbours. */
#pragma once

#include "frames.h"

/* A video pool with padding, as a stock element might offer. Unless it is
 * @plain, it is of a class of its own, as that of a display or an encoder. */
GstBufferPool *padded_pool_new (const gchar *caps, guint padding,
    gboolean plain);

/* Downstream understands GstVideoMeta from now on, and offers @pool if that is
 * not NULL. */
void offer_pool (Rig *rig, GstBufferPool *pool);

/* Returns the pool that the rig offers for its input caps, ready for use. */
GstBufferPool *take_offered_pool (Rig *rig);

/* Returns a buffer of @pool that holds the bytes of @frame. */
GstBuffer *pooled_copy (GstBufferPool *pool, GstBuffer *frame);

gboolean holds_cl_memory (GstBuffer *buffer);
