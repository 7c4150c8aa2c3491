/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Attaches detections to frames as detectors do, and reads them back. */
#pragma once

#include "filtered.h"

#if HAVE_ANALYTICS
#define GST_USE_UNSTABLE_API
#include <gst/analytics/analytics.h>
#endif

typedef enum
{
  IN_REGION_META,
  /* Only if the build has the analytics library. */
  IN_RELATION_META,
} MetaKind;

#define N_META_KINDS (1 + HAVE_ANALYTICS)

void add_detection (GstBuffer *frame, MetaKind kind, const gchar *type,
    Area box);

/* Fails unless @frame has one detection of @kind, and that has @box. */
void assert_detection (GstBuffer *frame, MetaKind kind, Area box);

/* Makes @frame, which is plain and has @info, one with a crop meta to apply. */
void add_crop (GstBuffer *frame, const GstVideoInfo *info, Area crop);
