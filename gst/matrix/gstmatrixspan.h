/* Places in a text, and errors that point at them.
 *
 * A text ends in a NUL and is UTF-8, except that bytes which are not count as
 * Windows-1252. Any code page will do for a title, and those that spreadsheets
 * use agree on the few characters that a number can have. */
#pragma once

#include "gstmatrixinfo.h"

G_BEGIN_DECLS

typedef struct
{
  const gchar *start;
  const gchar *end;
} GstMatrixSpan;

static inline gboolean
gst_matrix_span_is_empty (GstMatrixSpan span)
{
  return span.start == span.end;
}

/* Takes the first character off @span. Returns it, or 0 if there is none. */
gunichar gst_matrix_span_take (GstMatrixSpan *span);

/* The start of @span, as one line of valid UTF-8 for a message. */
gchar *gst_matrix_span_quote (GstMatrixSpan span);

/* Sets @error to the line and column of @position in @text, and then the cause.
 * Returns FALSE. */
gboolean gst_matrix_fail_at (const gchar *text, const gchar *position,
    GError **error, const gchar *format, ...) G_GNUC_PRINTF (4, 5);

G_END_DECLS
