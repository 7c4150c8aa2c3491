/* What a turn or a flip does to the things that point into a picture: metas,
 * field flags and pointer coordinates. */
#pragma once

#include "gst/ops/gstclpermutation.h"

G_BEGIN_DECLS

typedef struct
{
  GstCLPermutation permutation;
  /* Of the input: width and height. Both 0 if that is no video. */
  guint size[2];
  GstVideoInterlaceMode interlace_mode;
  GstVideoFieldOrder field_order;
} GstCLTurn;

/* Adds @meta to @output, moved, and returns TRUE if it is a region or a crop.
 */
gboolean gst_cl_turn_meta (const GstCLTurn *turn, const GstMeta *meta,
    GstBuffer *output);

gboolean gst_cl_turn_is_interlaced (const GstCLTurn *turn, GstBuffer *input);

/* Corrects the flags that @output has copied from the input. */
void gst_cl_turn_field_flags (const GstCLTurn *turn, GstBuffer *output);

/* Takes a NAVIGATION @event, and returns it in the input's coordinates. */
GstEvent *gst_cl_turn_navigation (const GstCLTurn *turn, GstEvent *event);

G_END_DECLS
