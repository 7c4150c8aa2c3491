/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclsourceseek.h"

#include "gstclpadlinks.h"

#define RETRY_TIME (10 * G_TIME_SPAN_MILLISECOND)

/* Taken before the lock of an element or a pad. */
static GMutex lock;
static GCond released;
static GSList *claimed;

static const GstCLSourceSeek *
find_locked (GstPad *pad)
{
  for (const GSList *link = claimed; link != NULL; link = link->next) {
    const GstCLSourceSeek *seek = link->data;

    if (seek->pad != pad && gst_cl_pads_seek_together (seek->pad, pad))
      return seek;
  }
  return NULL;
}

gboolean
gst_cl_source_seek_claim (GstCLSourceSeek *seek)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  if (find_locked (seek->pad) != NULL) {
    g_cond_wait_until (&released, &lock, g_get_monotonic_time () + RETRY_TIME);
    return FALSE;
  }
  claimed = g_slist_prepend (claimed, seek);
  return TRUE;
}

void
gst_cl_source_seek_release (GstCLSourceSeek *seek)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  claimed = g_slist_remove (claimed, seek);
  g_cond_broadcast (&released);
}

/* A seek to the keyframe before the position loses no buffer to clipping. */
gboolean
gst_cl_source_seek_send (GstCLSourceSeek *seek)
{
  GstEvent *event = gst_event_new_seek (1, GST_FORMAT_TIME,
      GST_SEEK_FLAG_FLUSH | GST_SEEK_FLAG_KEY_UNIT | GST_SEEK_FLAG_SNAP_BEFORE,
      GST_SEEK_TYPE_SET, (gint64) seek->position, GST_SEEK_TYPE_SET, -1);

  g_mutex_lock (&lock);
  seek->is_sent = TRUE;
  g_mutex_unlock (&lock);
  gst_event_set_seqnum (event, seek->seqnum);
  return gst_pad_push_event (seek->pad, event);
}

gboolean
gst_cl_source_seek_find (GstPad *pad, GstCLSourceSeek *found)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  const GstCLSourceSeek *seek = find_locked (pad);

  if (seek == NULL || !seek->is_sent)
    return FALSE;
  *found = *seek;
  return TRUE;
}
