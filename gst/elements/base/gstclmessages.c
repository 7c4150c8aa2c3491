/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclmessages.h"

#include "gst/cl/device/gstclstatus.h"
#include "gst/matrix/gstmatrixinfo.h"

typedef struct
{
  GQuark domain;
  gint code;
} Kind;

static Kind
kind_of (const GError *error)
{
  const struct
  {
    Kind ours;
    Kind theirs;
  } kinds[] = {
    { { GST_CL_ERROR, GST_CL_ERROR_NO_DEVICE },
        { GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NOT_FOUND } },
    { { GST_CL_ERROR, GST_CL_ERROR_SETTINGS },
        { GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_SETTINGS } },
    { { GST_CL_ERROR, GST_CL_ERROR_LIMIT },
        { GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_SETTINGS } },
    { { GST_CL_ERROR, GST_CL_ERROR_BUILD },
        { GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_INIT } },
    { { GST_CL_ERROR, GST_CL_ERROR_NO_MEMORY },
        { GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NO_SPACE_LEFT } },
    { { GST_CL_ERROR, GST_CL_ERROR_DATA },
        { GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT } },
    { { GST_MATRIX_ERROR, GST_MATRIX_ERROR_PARSE },
        { GST_STREAM_ERROR, GST_STREAM_ERROR_DECODE } },
    { { GST_MATRIX_ERROR, GST_MATRIX_ERROR_FORMAT },
        { GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT } },
    { { GST_MATRIX_ERROR, GST_MATRIX_ERROR_NO_MEMORY },
        { GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NO_SPACE_LEFT } },
    { { G_FILE_ERROR, G_FILE_ERROR_NOENT },
        { GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NOT_FOUND } },
  };

  for (guint i = 0; i < G_N_ELEMENTS (kinds); i++) {
    if (g_error_matches (error, kinds[i].ours.domain, kinds[i].ours.code))
      return kinds[i].theirs;
  }
  if (error->domain == G_FILE_ERROR)
    return (Kind){ GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_OPEN_READ };
  return (Kind){ GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_FAILED };
}

void
gst_cl_post (gpointer element, GstMessageType type, const GError *error,
    const gchar *consequence, const gchar *file, const gchar *function,
    gint line)
{
  const Kind kind = kind_of (error);
  g_auto (GStrv) parts = g_strsplit (error->message, "\n", 2);
  gchar *text = g_strjoin (" ", parts[0], consequence, NULL);

  gst_element_message_full (element, type, kind.domain, kind.code, text,
      g_strdup (parts[1]), file, function, line);
}

gboolean
gst_cl_remember_error (GError **last, const GError *error)
{
  g_autoptr (GError) before = *last;

  *last = error != NULL ? g_error_copy (error) : NULL;
  return error != NULL &&
      (before == NULL || !g_str_equal (before->message, error->message));
}

GError *
gst_cl_error_new_no_caps (void)
{
  return g_error_new_literal (GST_CL_ERROR, GST_CL_ERROR_DATA,
      "A buffer came without caps. Put a parser such as matrixparse first, or "
      "set caps on the source.");
}
