/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The properties and tags of cltranspose at one moment, as a plain value, and
 * what they ask for. */
#pragma once

#include "gst/elements/base/meta/gstclpermutation.h"

typedef struct
{
  GstVideoOrientationMethod direction;
  GstVideoOrientationMethod tagged;
  /* Interned; NULL if unset. */
  const gchar *axes;
} GstCLTransposeSettings;

/* Whether the tags decide. */
gboolean gst_cl_transpose_settings_is_auto (
    const GstCLTransposeSettings *settings);
gboolean gst_cl_transpose_settings_equal (const GstCLTransposeSettings *a,
    const GstCLTransposeSettings *b);

/* @caps are the input's, or NULL if they are not known yet. */
gboolean
gst_cl_transpose_settings_check (const GstCLTransposeSettings *settings,
    const GstCaps *caps, GError **error);

/* For the kind of data that @structure describes. */
GstCLPermutation gst_cl_transpose_settings_get_permutation (
    const GstCLTransposeSettings *settings, const GstStructure *structure);

/* What @caps on the pad of @direction become on the other. */
GstCaps *
gst_cl_transpose_settings_map_caps (const GstCLTransposeSettings *settings,
    GstPadDirection direction, const GstCaps *caps);

/* The possible output caps for @input, plain and with memory:CLMemory. */
GstCaps *gst_cl_transpose_settings_get_output_caps (
    const GstCLTransposeSettings *settings, const GstCaps *input);

/* Fails unless the peer of @pad takes one of those. */
gboolean gst_cl_transpose_settings_check_downstream (
    const GstCLTransposeSettings *settings, const GstCaps *input, GstPad *pad,
    GError **error);
