/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The pad sink_matte: what it takes, and the way of its buffers to the
 * operation. */
#pragma once

#include "gst/cl/jobs/gstclloader.h"
#include "gst/elements/base/gstclbasetransform.h"
#include "gstclmatte.h"

#define GST_CL_MATTE_PAD "sink_matte"
#define GST_CL_MATTE_FORMATS "{ GRAY8, GRAY16_LE, GRAY16_BE }"
#define GST_CL_MATTE_CAPS \
  GST_CL_VIDEO_CAPS (GST_CL_MATTE_FORMATS) \
  "; " GST_CL_MATRIX_CAPS_OF ("float32") "; " GST_CL_MATRIX_CAPS_OF ("uint8")

/* For the streaming thread. Starts as all zeros. */
typedef struct
{
  /* The next frame's matte, or NULL. */
  GstSample *sample;
  /* The last caps, and what they say. */
  GstCaps *caps;
  GstCLMatteFormat format;
  GstCLLoader loader;
} GstCLMatteInput;

void gst_cl_matte_input_clear (GstCLMatteInput *input);

/* GST_CL_MATTE_CAPS, after the same video in full range. Unless asked for that,
 * videoconvert copies luma of limited range, and its caps do not say so. */
GstCaps *gst_cl_matte_input_get_caps (void);

/* Fails unless @caps, and @buffer if it is not NULL, are those of a matte. */
gboolean gst_cl_matte_input_check (GstCaps *caps, GstBuffer *buffer,
    GError **error);

/* @sample has passed that check, or is NULL. */
void gst_cl_matte_input_set (GstCLMatteInput *input, GstSample *sample);

/* Gives the sample to @matte, which belongs to @op, for the later jobs of
 * @job_queue. Without a sample, or with @is_ignored, they filter all. */
gboolean gst_cl_matte_input_load (GstCLMatteInput *input, GstCLOp *op,
    GstCLMatte *matte, gboolean is_ignored, GstCLJobQueue *job_queue,
    GError **error);
