/* Turns the GErrors of the lower layers into bus messages of the fitting
 * domain. An error's first line is the message, and the rest its debug text. */
#pragma once

#include <gst/gst.h>

G_BEGIN_DECLS

void gst_cl_post (gpointer element, GstMessageType type, const GError *error,
    const gchar *file, const gchar *function, gint line);

#define GST_CL_POST_ERROR(element, error) \
  gst_cl_post (element, GST_MESSAGE_ERROR, error, __FILE__, GST_FUNCTION, \
      __LINE__)

/* For a change that was refused while playing. */
#define GST_CL_POST_REFUSAL(element, error) \
  gst_cl_post (element, GST_MESSAGE_WARNING, error, __FILE__, GST_FUNCTION, \
      __LINE__)

G_END_DECLS
