/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* How a memory that cannot be mapped tells the element that wrote it. Whoever
 * maps gets no reason from GStreamer, and may even carry on. Thread-safe. */
#pragma once

#include <glib-object.h>

typedef struct _GstCLErrorSink GstCLErrorSink;

typedef void (
    *GstCLErrorSinkFunc) (gpointer owner, gpointer data, const GError *error);

/* @func is called only while the GObject @owner lives. */
GstCLErrorSink *gst_cl_error_sink_new (gpointer owner, GstCLErrorSinkFunc func,
    gpointer data);

/* Makes @slot hold a reference to @error_sink. Either may be NULL. */
void gst_cl_error_sink_replace (GstCLErrorSink **slot,
    GstCLErrorSink *error_sink);

/* Memories outlive the run that made them, and must not disturb the next. */
void gst_cl_error_sink_disconnect (GstCLErrorSink *error_sink);

void gst_cl_error_sink_post (GstCLErrorSink *error_sink, const GError *error);
