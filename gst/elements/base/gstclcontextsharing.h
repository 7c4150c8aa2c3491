/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* How elements come to share one context: the CONTEXT query, and the
 * NEED_CONTEXT and HAVE_CONTEXT messages. Thread-safe. */
#pragma once

#include "gst/cl/context/gstclcontext-private.h"

/* Guarded by the element's object lock. */
typedef struct
{
  GstElement *element;
  /* The device property. */
  gchar *device;
  /* From the application or a neighbour. */
  GstCLContext *offered;
  /* In use, from READY on. */
  GstCLContext *context;
} GstCLContextSharing;

void gst_cl_context_sharing_clear (GstCLContextSharing *sharing);

/* Finds or makes the element's context. */
gboolean gst_cl_context_sharing_open (GstCLContextSharing *sharing,
    GError **error);
void gst_cl_context_sharing_close (GstCLContextSharing *sharing);

/* Returns a reference to the context in use, or NULL. */
GstCLContext *gst_cl_context_sharing_get_context (GstCLContextSharing *sharing);

/* For GstElementClass.set_context. */
void gst_cl_context_sharing_set_context (GstCLContextSharing *sharing,
    GstContext *context);

/* Returns whether @query was for our context, and has been answered. */
gboolean gst_cl_context_sharing_handle_query (GstCLContextSharing *sharing,
    GstQuery *query);
