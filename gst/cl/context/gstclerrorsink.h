/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reports a failed map to the element that wrote the memory. GStreamer gives
 * the caller of gst_memory_map() no reason, and that caller may even ignore the
 * failure. Thread-safe. */
#pragma once

#include <glib-object.h>

typedef struct _GstCLErrorSink GstCLErrorSink;

typedef void (*GstCLErrorSinkFunc) (gpointer owner, const GError *error);

/* @func is called only while the GObject @owner lives. */
GstCLErrorSink *gst_cl_error_sink_new (gpointer owner, GstCLErrorSinkFunc func);

/* Makes @slot hold a reference to @error_sink. Either may be NULL. */
void gst_cl_error_sink_replace (GstCLErrorSink **slot,
    GstCLErrorSink *error_sink);

/* Drops all later errors. Memories can outlive the stream that produced them,
 * and must not post errors into the next one. */
void gst_cl_error_sink_disconnect (GstCLErrorSink *error_sink);

void gst_cl_error_sink_post (GstCLErrorSink *error_sink, const GError *error);
