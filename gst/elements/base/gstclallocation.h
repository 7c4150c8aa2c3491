/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Caps features and the ALLOCATION query: which memory comes in and goes out.
 *
 * Pads take plain caps and memory:CLMemory, and prefer plain, which every stock
 * element links to. So caps do not tell whether a neighbour is one of ours;
 * our elements say so in the ALLOCATION query.
 */
#pragma once

#include <gst/video/video.h>

#include "gst/cl/memory/gstclstorage.h"
#include "gst/matrix/gstmatrixcaps.h"

#define GST_CL_VIDEO_CAPS(formats) \
  GST_VIDEO_CAPS_MAKE (formats) \
  "; " GST_VIDEO_CAPS_MAKE_WITH_FEATURES (GST_CL_CAPS_FEATURE_MEMORY, formats)

#define GST_CL_MATRIX_CAPS \
  GST_MATRIX_CAPS_MAKE ("") \
  "; " GST_MATRIX_CAPS_MAKE ("(" GST_CL_CAPS_FEATURE_MEMORY ")")
#define GST_CL_MATRIX_CAPS_OF(type) \
  GST_MATRIX_CAPS_MAKE_OF ("", type) \
  "; " GST_MATRIX_CAPS_MAKE_OF ("(" GST_CL_CAPS_FEATURE_MEMORY ")", type)

/* Fixed caps, and the layout of a buffer that has them. */
typedef struct
{
  GstCaps *caps;
  GstCLLayout layout;
} GstCLFormat;

/* Returns @caps as plain caps, followed by the same with memory:CLMemory.
 * Tensor shapes are written out in each spelling that a neighbour may use. */
GstCaps *gst_cl_caps_in_both_memories (const GstCaps *caps);

gboolean gst_cl_caps_have_feature (const GstCaps *caps, guint index);

gboolean gst_cl_caps_are_audio (const GstCaps *caps);

/* Describes fixed video or tensor caps. Audio gets a size of 0, as it varies.
 */
gboolean gst_cl_layout_from_caps (GstCLLayout *layout, const GstCaps *caps,
    GError **error);
gboolean gst_cl_video_info_from_caps (GstVideoInfo *info, const GstCaps *caps,
    GError **error);
/* Unlike GStreamer's function, this knows IYUV, another name of I420 that stock
 * elements list. */
GstVideoFormat gst_cl_video_format_from_string (const gchar *name);
void gst_cl_layout_from_matrix_info (GstCLLayout *layout,
    const GstMatrixInfo *info);

/* Answers upstream's query with a pool of CLMemory, for video. */
gboolean gst_cl_propose_allocation (GstCLContext *context, GstQuery *query);

/* Where an element's output buffers come from. For the streaming thread. */
typedef struct
{
  /* Borrowed. */
  GstCLContext *context;
  GstPad *pad;
  /* Downstream's or ours. NULL for buffers too large for a GstBufferPool,
   * which come straight from @allocator. */
  GstBufferPool *pool;
  GstAllocator *allocator;
  gsize size;
  /* For our own pool of tensors, else 0: the size of its buffers, which may be
   * more than @size, and how many it has given since the caps changed. */
  gsize capacity;
  guint n_acquired;
  /* Downstream will map the buffers. */
  gboolean downstream_maps;
  gboolean understands_video_meta;
  /* Only our own elements read the frames, so their rows may be padded. */
  gboolean takes_padding;
  /* The pool is downstream's, and has memory or padding of its own. */
  gboolean is_special;
} GstCLOutputPool;

/* Sets @output up from the answer to @pad's @query, whose pools it takes. */
gboolean gst_cl_output_pool_decide (GstCLOutputPool *output,
    GstCLContext *context, GstPad *pad, GstQuery *query, GError **error);
GstFlowReturn gst_cl_output_pool_acquire (GstCLOutputPool *output,
    GstBuffer **buffer);
/* For audio: a buffer of exactly @size bytes. */
GstFlowReturn gst_cl_output_pool_acquire_sized (GstCLOutputPool *output,
    gsize size, GstBuffer **buffer);
void gst_cl_output_pool_clear (GstCLOutputPool *output);
