/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstmatrixforeign.h"

#include <string.h>

#define MATRIX_MARKET \
  "^\\s*%+\\h*(?:Matrix ?Market|\\S+ matrix (?:coordinate|array))"

/* Matches the line that starts a variable. A capture group matches unless the
 * variable is a plain matrix whose rows follow. */
#define OCTAVE_TYPE \
  "^\\h*[#%]\\h*type:\\h*(?:global )?" \
  "(?:(?:float |bool |u?int\\d+ )?(?:matrix|scalar|bool)|" \
  "((?:float )?(?:sparse|complex|diagonal|permutation)[a-z " \
  "]*(?:matrix|scalar)|" \
  "\\w*range|\\w*string|cell|(?:scalar )?struct|lazy_index))" \
  "\\h*\\R(\\h*[#%]\\h*ndims:)?"

static gboolean
refuse (const gchar *what, GError **error)
{
  return gst_matrix_fail (error, "The data is %s.", what);
}

gboolean
gst_matrix_check_signature (const guint8 *bytes, gsize size, GError **error)
{
  static const gchar *const formats[][2] = {
    { "PK\3\4",
        "a ZIP archive, such as .npz, .xlsx or .ods. Save one array with "
        "numpy.save, or the sheet as CSV" },
    { "\xd0\xcf\x11\xe0",
        "an Office document, such as .xls. Save the sheet as CSV" },
    { "\x1f\x8b", "compressed with gzip. Unpack it" },
    { "\x89HDF", "HDF5. Save the array with numpy.save" },
  };

  if (size >= 2 && bytes[0] == 0x80 && bytes[1] >= 2 && bytes[1] <= 5)
    return refuse ("a pickled Python object. Save the array with numpy.save",
        error);
  for (guint i = 0; i < G_N_ELEMENTS (formats); i++) {
    const gsize length = strlen (formats[i][0]);

    if (size >= length && memcmp (bytes, formats[i][0], length) == 0)
      return refuse (formats[i][1], error);
  }
  return TRUE;
}

/* Octave writes one full matrix as plain rows under comments. */
static gboolean
is_other_octave_text (const gchar *text)
{
  g_autoptr (GRegex) type =
      g_regex_new (OCTAVE_TYPE, G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;

  return g_regex_match (type, text, 0, &match) &&
      (g_match_info_get_match_count (match) > 1 ||
          g_match_info_next (match, NULL));
}

gboolean
gst_matrix_check_text_format (const gchar *text, GError **error)
{
  if (g_regex_match_simple (MATRIX_MARKET, text, G_REGEX_CASELESS | G_REGEX_RAW,
          0))
    return refuse (
        "a Matrix Market file. Run  python3 -c \"import numpy, "
        "scipy.io as i, scipy.sparse as s; numpy.save('a.npy', "
        "s.coo_matrix(i.mmread('a.mtx')).toarray())\"  to convert it",
        error);
  if (strstr (text, "type:") != NULL && is_other_octave_text (text))
    return refuse (
        "Octave's text format, with other than one full matrix. Run  "
        "octave --eval \"load a.txt; dlmwrite('a.csv', full(x), "
        "'precision', 17)\"  to convert its variable x",
        error);
  return TRUE;
}

gboolean
gst_matrix_fail_as_no_text (GError **error)
{
  return gst_matrix_fail (error,
      "The data is neither a .npy array nor text: it is binary, UTF-32, or "
      "UTF-16 that is cut short. Save it with numpy.save, or as CSV in UTF-8.");
}
