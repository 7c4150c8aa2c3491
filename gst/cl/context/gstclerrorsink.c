/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclerrorsink.h"

struct _GstCLErrorSink
{
  GWeakRef owner;
  GstCLErrorSinkFunc func;
};

GstCLErrorSink *
gst_cl_error_sink_new (gpointer owner, GstCLErrorSinkFunc func)
{
  GstCLErrorSink *error_sink = g_atomic_rc_box_new0 (GstCLErrorSink);

  g_weak_ref_init (&error_sink->owner, owner);
  error_sink->func = func;
  return error_sink;
}

static void
error_sink_clear (gpointer error_sink)
{
  g_weak_ref_clear (&((GstCLErrorSink *) error_sink)->owner);
}

void
gst_cl_error_sink_replace (GstCLErrorSink **slot, GstCLErrorSink *error_sink)
{
  if (error_sink != NULL)
    error_sink = g_atomic_rc_box_acquire (error_sink);
  if (*slot != NULL)
    g_atomic_rc_box_release_full (*slot, error_sink_clear);
  *slot = error_sink;
}

void
gst_cl_error_sink_disconnect (GstCLErrorSink *error_sink)
{
  g_weak_ref_set (&error_sink->owner, NULL);
}

void
gst_cl_error_sink_post (GstCLErrorSink *error_sink, const GError *error)
{
  g_autoptr (GObject) owner = g_weak_ref_get (&error_sink->owner);

  if (owner != NULL)
    error_sink->func (owner, error);
}
