/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "fuzz.h"

#define LONGEST_MESSAGE 600

int
LLVMFuzzerInitialize (int *argc, char ***argv)
{
  g_setenv ("GST_REGISTRY_DISABLE", "yes", TRUE);
  gst_init (NULL, NULL);
  g_log_set_always_fatal (G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
  return 0;
}

void
assert_error_matches_result (gboolean succeeded, const GError *error)
{
  g_assert_true (succeeded == (error == NULL));
  if (error == NULL)
    return;
  g_assert_true (g_utf8_validate (error->message, -1, NULL));
  g_assert_true (g_str_has_suffix (error->message, "."));
  g_assert_null (strchr (error->message, '\n'));
  g_assert_cmpuint (strlen (error->message), <, LONGEST_MESSAGE);
}

gboolean
read_whole_number (const gchar *start, const gchar *end, guint64 *number)
{
  while (start < end && g_ascii_isspace (*start))
    start++;
  while (start < end && g_ascii_isspace (end[-1]))
    end--;

  *number = 0;
  for (const gchar *digit = start; digit < end; digit++) {
    if (!g_ascii_isdigit (*digit) ||
        !g_uint64_checked_mul (number, *number, 10) ||
        !g_uint64_checked_add (number, *number, *digit - '0'))
      return FALSE;
  }
  return start < end;
}
