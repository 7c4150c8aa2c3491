/* How elements come to share one context: the CONTEXT query, and the
 * NEED_CONTEXT and HAVE_CONTEXT messages. Thread-safe. */
#pragma once

#include "gst/cl/context/gstclcontext-private.h"

G_BEGIN_DECLS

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
} GstCLSharing;

void gst_cl_sharing_clear (GstCLSharing *sharing);

/* Finds or makes the element's context. */
gboolean gst_cl_sharing_open (GstCLSharing *sharing, GError **error);
void gst_cl_sharing_close (GstCLSharing *sharing);

/* Returns a reference to the context in use, or NULL. */
GstCLContext *gst_cl_sharing_get_context (GstCLSharing *sharing);

/* For GstElementClass.set_context. */
void gst_cl_sharing_set_context (GstCLSharing *sharing, GstContext *context);

/* Returns whether @query was for our context, and has been answered. */
gboolean gst_cl_sharing_handle_query (GstCLSharing *sharing, GstQuery *query);

G_END_DECLS
