/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The image-orientation tags of a stream, for video-direction=auto. For the
 * streaming thread. */
#pragma once

#include <gst/video/video.h>

typedef struct
{
  /* By GstTagScope: the TAG event whose orientation is in force, and whether it
   * went on as rotate-0. */
  GstEvent *tags[2];
  gboolean sent_upright[2];

} GstCLOrientationTags;

void gst_cl_orientation_tags_clear (GstCLOrientationTags *self);

/* Notes what @event says about the orientation. */
void gst_cl_orientation_tags_observe (GstCLOrientationTags *self,
    GstEvent *event);

/* What the tags ask for; the stream's goes before the global one. */
GstVideoOrientationMethod gst_cl_orientation_tags_get_direction (
    const GstCLOrientationTags *self);

/* Takes a TAG @event and returns the one to pass on, which with @upright says
 * that nothing is left to rotate. */
GstEvent *gst_cl_orientation_tags_rewrite (GstCLOrientationTags *self,
    GstEvent *event, gboolean upright);

/* Pushes again the tags that went on with the other value of @upright. */
void gst_cl_orientation_tags_resend (GstCLOrientationTags *self, GstPad *pad,
    gboolean upright);
