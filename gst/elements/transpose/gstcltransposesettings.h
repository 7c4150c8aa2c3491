/* The properties and tags of cltranspose at one moment, as a plain value, and
 * what they ask for. */
#pragma once

#include "gst/elements/base/meta/gstclpermutation.h"

G_BEGIN_DECLS

typedef struct
{
  GstVideoOrientationMethod direction;
  GstVideoOrientationMethod tagged;
  /* Interned; NULL if unset. */
  const gchar *axes;
} GstCLChoice;

/* Whether the tags decide. */
gboolean gst_cl_choice_is_automatic (const GstCLChoice *choice);
gboolean gst_cl_choice_equal (const GstCLChoice *a, const GstCLChoice *b);

/* @caps are the input's, or NULL if they are not known yet. */
gboolean gst_cl_choice_check (const GstCLChoice *choice, const GstCaps *caps,
    GError **error);

/* For the kind of data that @structure describes. */
GstCLPermutation gst_cl_choice_get_permutation (const GstCLChoice *choice,
    const GstStructure *structure);

/* What @caps on the pad of @direction become on the other. */
GstCaps *gst_cl_choice_map_caps (const GstCLChoice *choice,
    GstPadDirection direction, const GstCaps *caps);

/* What @input can leave as, in either kind of memory. */
GstCaps *gst_cl_choice_get_output_caps (const GstCLChoice *choice,
    const GstCaps *input);

/* Fails unless the peer of @pad takes one of those. */
gboolean gst_cl_choice_check_downstream (const GstCLChoice *choice,
    const GstCaps *input, GstPad *pad, GError **error);

G_END_DECLS
