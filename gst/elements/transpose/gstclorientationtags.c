/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclorientationtags.h"

static GstTagList *
tags_of (GstEvent *event)
{
  GstTagList *tags;

  gst_event_parse_tag (event, &tags);
  return tags;
}

void
gst_cl_orientation_tags_clear (GstCLOrientationTags *self)
{
  gst_clear_event (&self->tags[GST_TAG_SCOPE_STREAM]);
  gst_clear_event (&self->tags[GST_TAG_SCOPE_GLOBAL]);
}

static gboolean
read_direction (GstEvent *event, GstVideoOrientationMethod *direction)
{
  return event != NULL &&
      gst_video_orientation_from_tag (tags_of (event), direction);
}

/* A list replaces the one before it, so the tags of an image that has no
 * orientation end that of the last. But a decoder goes on reporting its bitrate
 * past a taginject, in lists that have nothing in common with the injected. */
static gboolean
ends_orientation (const GstTagList *tags, const GstTagList *oriented)
{
  gboolean is_report = FALSE;

  for (gint i = 0; i < gst_tag_list_n_tags (tags); i++) {
    const gchar *name = gst_tag_list_nth_tag_name (tags, i);

    if (gst_tag_list_get_tag_size (oriented, name) > 0)
      return TRUE;
    is_report |= g_str_has_suffix (name, GST_TAG_BITRATE) ||
        g_str_equal (name, GST_TAG_VIDEO_CODEC);
  }
  return !is_report;
}

void
gst_cl_orientation_tags_observe (GstCLOrientationTags *self, GstEvent *event)
{
  GstVideoOrientationMethod direction;

  if (GST_EVENT_TYPE (event) == GST_EVENT_STREAM_START)
    gst_cl_orientation_tags_clear (self);
  if (GST_EVENT_TYPE (event) != GST_EVENT_TAG)
    return;

  GstEvent **last = &self->tags[gst_tag_list_get_scope (tags_of (event))];
  if (read_direction (event, &direction))
    gst_event_replace (last, event);
  else if (*last != NULL && ends_orientation (tags_of (event), tags_of (*last)))
    gst_clear_event (last);
}

GstVideoOrientationMethod
gst_cl_orientation_tags_get_direction (const GstCLOrientationTags *self)
{
  GstVideoOrientationMethod direction;

  return read_direction (self->tags[GST_TAG_SCOPE_STREAM], &direction) ||
          read_direction (self->tags[GST_TAG_SCOPE_GLOBAL], &direction)
      ? direction
      : GST_VIDEO_ORIENTATION_IDENTITY;
}

GstEvent *
gst_cl_orientation_tags_rewrite (GstCLOrientationTags *self, GstEvent *event,
    gboolean upright)
{
  GstVideoOrientationMethod direction;

  if (!read_direction (event, &direction))
    return event;
  self->sent_upright[gst_tag_list_get_scope (tags_of (event))] = upright;
  if (!upright)
    return event;

  /* Another branch may share the list. */
  GstTagList *tags = gst_tag_list_copy (tags_of (event));
  gst_tag_list_add (tags, GST_TAG_MERGE_REPLACE, GST_TAG_IMAGE_ORIENTATION,
      "rotate-0", NULL);

  GstEvent *rewritten = gst_event_new_tag (tags);
  gst_event_set_seqnum (rewritten, gst_event_get_seqnum (event));
  gst_event_unref (event);
  return rewritten;
}

void
gst_cl_orientation_tags_resend (GstCLOrientationTags *self, GstPad *pad,
    gboolean upright)
{
  for (guint scope = 0; scope < G_N_ELEMENTS (self->tags); scope++) {
    if (self->tags[scope] != NULL && self->sent_upright[scope] != upright)
      gst_pad_push_event (pad,
          gst_cl_orientation_tags_rewrite (self,
              gst_event_ref (self->tags[scope]), upright));
  }
}
