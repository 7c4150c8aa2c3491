/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The device memory of a product. An operation shares it with the one that it
 * replaces, so an A of another shape finds B packed, and allocates nothing. For
 * one thread and one queue. */
#pragma once

#include "gst/cl/memory/gstclconstantbuffer.h"
#include "gstclpacker.h"

/* B in the order that one kernel reads it. */
typedef struct
{
  GstCLPackShape shape;
  GstCLScratch packed;
  /* That of the GstCLMatrixB that it holds, or 0. */
  guint64 serial;
} GstCLPackedB;

/* Reference-counted. */
typedef struct
{
  GstCLContext *context;
  /* Of GstCLPackedB, the one used last first. */
  GQueue packed_bs;
  GstCLConstantBuffer *bias;
  GstCLScratch a_copy;
  GstCLScratch partial_sums;
} GstCLMatmulStore;

/* Allocates nothing on the device yet. */
GstCLMatmulStore *gst_cl_matmul_store_new (GstCLContext *context);
#define gst_cl_matmul_store_ref(store) g_rc_box_acquire (store)
void gst_cl_matmul_store_unref (GstCLMatmulStore *store);

/* Returns the B of @shape, which is valid until the next call. If there is none
 * yet, an empty one is added, and others may have to make room. */
GstCLPackedB *gst_cl_matmul_store_get_b (GstCLMatmulStore *store,
    const GstCLPackShape *shape);
