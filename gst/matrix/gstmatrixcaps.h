/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Caps for matrices, which are NNStreamer's static tensors.
 *
 * Their dimensions are a string, and "3:2" and "3:2:1:1" are two spellings of
 * the same shape. So a shape is offered in every spelling, that of its own rank
 * first, and intersecting those with the peer's caps adopts the peer's
 * spelling.
 *
 * NNStreamer reads types and dimensions as plain strings, even in a query. Caps
 * that leave an element therefore have no lists in those fields.
 */
#pragma once

#include <gst/gst.h>

#include "gstmatrixinfo.h"

#define GST_MATRIX_MEDIA_TYPE "other/tensors"

/* Caps for any element type. @features is "" or a list in parentheses. */
#define GST_MATRIX_CAPS_MAKE(features) \
  GST_MATRIX_MEDIA_TYPE features \
      ", format = (string) static, num_tensors = (int) 1, " \
      "framerate = (fraction) [ 0, MAX ]"
#define GST_MATRIX_CAPS_MAKE_OF(features, type) \
  GST_MATRIX_CAPS_MAKE (features) ", types = (string) " type

gboolean gst_matrix_caps_is_matrix (const GstCaps *caps);

gboolean gst_matrix_info_from_caps (GstMatrixInfo *info, const GstCaps *caps,
    GError **error);

/* Caps for @info in every spelling. @framerate is a fraction, or NULL. */
GstCaps *gst_matrix_info_to_caps (const GstMatrixInfo *info,
    const GValue *framerate);

/* Takes ownership of @caps, and gives each listed type and spelling its own
 * structure. */
GstCaps *gst_matrix_caps_unfold (GstCaps *caps);

/* Permutes each shape in @structure, so that dimension @order[i] becomes
 * dimension i for i below @n, and replaces it with a list of its spellings. */
void gst_matrix_structure_respell (GstStructure *structure, const guint *order,
    guint n);

/* Returns @caps without dimensions. Spellings multiply with each element that a
 * query passes through, so a filter is forwarded without them. */
GstCaps *gst_matrix_caps_drop_shapes (const GstCaps *caps);

/* Returns the first structure of @offer that intersects @taken, intersected
 * with it. */
GstCaps *gst_matrix_caps_choose (const GstCaps *offer, GstCaps *taken);

/* Fails if the peer of @pad has dimensions that are not strings. Such caps are
 * never fixed, so they would not arrive, and negotiation would just fail. */
gboolean gst_matrix_check_peer (GstPad *pad, GError **error);

/* Returns the first caps in @offer that the peer of @pad accepts, fixated. */
GstCaps *gst_matrix_caps_negotiate (GstPad *pad, GstCaps *offer,
    GError **error);

/* Fails, naming both sizes, unless @buffer has exactly the size of @info. */
gboolean gst_matrix_check_buffer (const GstMatrixInfo *info, GstBuffer *buffer,
    GError **error);
