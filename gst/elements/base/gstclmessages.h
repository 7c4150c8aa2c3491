/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Turns the GErrors of the lower layers into bus messages of the fitting
 * domain. An error's first line is the message, and the rest its debug text. */
#pragma once

#include <gst/gst.h>

/* @consequence is a sentence to follow the message, or NULL. */
void gst_cl_post (gpointer element, GstMessageType type, const GError *error,
    const gchar *consequence, const gchar *file, const gchar *function,
    gint line);

/* Copies @error, which may be NULL, to @last. Returns whether it is an error
 * that says something new, so that a lasting fault is posted only once. */
gboolean gst_cl_remember_error (GError **last, const GError *error);

GError *gst_cl_error_new_no_caps (void);

#define GST_CL_POST_ERROR(element, error) \
  gst_cl_post (element, GST_MESSAGE_ERROR, error, NULL, __FILE__, \
      GST_FUNCTION, __LINE__)

#define GST_CL_POST_WARNING(element, error, consequence) \
  gst_cl_post (element, GST_MESSAGE_WARNING, error, consequence, __FILE__, \
      GST_FUNCTION, __LINE__)

/* For a change that was refused while playing. */
#define GST_CL_POST_REFUSAL(element, error) \
  GST_CL_POST_WARNING (element, error, "The last good setting stays.")
