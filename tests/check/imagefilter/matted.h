/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Makes mattes of each kind, and sends them to a rig's climagefilter. */
#pragma once

#include "filtered.h"

typedef struct
{
  /* A video format, or a tensor's type. */
  const gchar *format;
  /* Of a tensor: the dimensions of 1 before and after "width:height". */
  const gchar *inner;
  const gchar *outer;
  /* Of video. */
  gboolean is_limited;
  Layout layout;

  gint width;
  gint height;
  /* Else it also has wide areas of 0 and of 1, in bands across its diagonal. */
  gboolean is_noise;
} MatteSpec;

/* Each format, range and shape, with no size. */
extern const MatteSpec matte_kinds[10];

/* A kernel suite whose tests may request sink_matte. */
TCase *new_matte_suite (const gchar *name, Suite **suite);

/* Requests sink_matte, and makes both inputs not live. */
void request_matte (Rig *rig);
void release_matte (Rig *rig);
/* A climagefilter with @properties, whose sink_matte is requested. */
Rig *matted_rig_new (const gchar *properties);
/* The harness that feeds sink_matte. */
GstHarness *matte_harness (Rig *rig);

GstCaps *matte_caps (const MatteSpec *spec);

/* Returns a new random matte, and its values in @matte. They last as long as
 * the rig. Wherever the format allows, some lie beyond 0 to 1, or are NaN. */
GstBuffer *make_matte (Rig *rig, const MatteSpec *spec, const Matte **matte);
/* Takes @buffer. Without a timestamp, it serves the next frame. */
void push_matte (Rig *rig, const MatteSpec *spec, GstBuffer *buffer);
/* Makes one and pushes it. */
const Matte *send_matte (Rig *rig, const MatteSpec *spec);
