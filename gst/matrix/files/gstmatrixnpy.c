/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstmatrixnpy.h"

#include <gst/gst.h>
#include <string.h>

/* NumPy itself refuses headers of more than 10000 bytes. */
#define MAX_HEADER_SIZE 65536
#define MAX_STRING_LENGTH 32
#define DATA_ALIGNMENT 64
#define HOST_ORDER (G_BYTE_ORDER == G_LITTLE_ENDIAN ? '<' : '>')

/* The magic, the version, and a length of two or four bytes. */
static gsize
preamble_size (const guint8 *prefix)
{
  return prefix[GST_MATRIX_NPY_MAGIC_SIZE] == 1 ? 10 : 12;
}

gsize
gst_matrix_npy_header_size (const guint8 *prefix, GError **error)
{
  const guint version = prefix[GST_MATRIX_NPY_MAGIC_SIZE];
  guint32 field;

  /* @prefix need not be aligned. */
  memcpy (&field, prefix + 8, sizeof field);
  const gsize length =
      GUINT32_FROM_LE (field) & (version == 1 ? G_MAXUINT16 : G_MAXUINT32);

  if (version < 1 || version > 3)
    return gst_matrix_fail (error,
        "This is version %u of .npy, and only 1 to 3 are "
        "known. Save it with numpy.save.",
        version);
  if (length < 4 || length > MAX_HEADER_SIZE)
    return gst_matrix_fail (error,
        "A .npy header claims %" G_GSIZE_FORMAT " bytes, "
        "outside the limits of 4 and %d. The array is structured, or the file "
        "is damaged. Save plain numbers with numpy.save.",
        length, MAX_HEADER_SIZE);
  return preamble_size (prefix) + length;
}

/* The header is a Python literal. This function and the next consume a token of
 * it, if that token comes next. */
static gboolean
consume (const gchar **at, const gchar *token)
{
  *at += strspn (*at, " \t\r\n");
  if (strncmp (*at, token, strlen (token)) != 0)
    return FALSE;
  *at += strlen (token);
  return TRUE;
}

static gboolean
consume_string (const gchar **at, gchar string[MAX_STRING_LENGTH + 1])
{
  /* Python 2 may mark it as Unicode. */
  consume (at, "u");
  if (!consume (at, "'") && !consume (at, "\""))
    return FALSE;

  const gchar quote = (*at)[-1];
  gsize length = 0;
  for (; **at != quote; (*at)++) {
    if (length == MAX_STRING_LENGTH || !g_ascii_isgraph (**at))
      return FALSE;
    string[length++] = **at;
  }
  string[length] = '\0';
  (*at)++;
  return TRUE;
}

static gboolean
fail_on_syntax (GError **error)
{
  return gst_matrix_fail (error,
      "A .npy header lacks its descr, fortran_order or shape, or has something "
      "else. The file is damaged.");
}

static const gchar *
name_of_type (const gchar *code)
{
  switch (code[0]) {
    case 'O':
      return "pickled objects";
    case 'c':
      return "complex numbers";
    case 'a':
    case 'S':
    case 'U':
      return "strings";
    case 'M':
    case 'm':
      return "dates or times";
    case 'V':
      return "raw bytes, such as bfloat16";
    default:
      /* The header does not say which of several layouts these have. */
      return g_str_equal (code, "f12") || g_str_equal (code, "f16")
          ? "longdouble numbers, which differ between machines"
          : "elements of a type that tensors lack";
  }
}

static gboolean
parse_type (GstMatrixNpyHeader *header, const gchar **at, GError **error)
{
  gchar text[MAX_STRING_LENGTH + 1];

  if (consume (at, "["))
    return gst_matrix_fail (error,
        "The .npy array is structured. Save each field as an "
        "array of its own.");
  if (!consume_string (at, text) || text[0] == '\0')
    return fail_on_syntax (error);

  const gchar *name = strchr ("<>|=", text[0]) != NULL ? text + 1 : text;
  header->swap_bytes =
      (text[0] == '<' || text[0] == '>') && text[0] != HOST_ORDER;
  header->is_boolean = g_str_equal (name, "b1");

  for (GstMatrixType type = GST_MATRIX_TYPE_INT8; type < GST_MATRIX_N_TYPES;
       type++) {
    const GstMatrixTypeInfo *info = gst_matrix_type_get_info (type);
    const gchar code[] = { info->kind, (gchar) ('0' + info->size), '\0' };

    if (g_str_equal (header->is_boolean ? "u1" : name, code)) {
      header->info.type = type;
      return TRUE;
    }
  }
  return gst_matrix_fail (error,
      "The .npy array holds %s ('%s'). Save it as plain "
      "numbers, for instance with astype(numpy.float64).",
      name_of_type (name), text);
}

static gboolean
parse_order (GstMatrixNpyHeader *header, const gchar **at, GError **error)
{
  header->fortran_order = consume (at, "True");
  return header->fortran_order || consume (at, "False") ||
      fail_on_syntax (error);
}

static gboolean
parse_dimension (guint *dimension, const gchar **at, GError **error)
{
  const gboolean is_negative = consume (at, "-");
  gchar *end;

  if (!g_ascii_isdigit (**at))
    return fail_on_syntax (error);

  const guint64 number = g_ascii_strtoull (*at, &end, 10);
  if (is_negative || number == 0 || number > G_MAXUINT)
    return gst_matrix_fail (error,
        "The .npy array %s: its shape has %s%.*s, but each dimension must be "
        "from 1 to %u.",
        number == 0 ? "is empty" : "cannot be a tensor", is_negative ? "-" : "",
        (gint) MIN (end - *at, MAX_STRING_LENGTH), *at, G_MAXUINT);

  *dimension = number;
  /* Python 2 wrote long integers with an L. */
  *at = end + (*end == 'L');
  return TRUE;
}

static gboolean
parse_shape (GstMatrixNpyHeader *header, const gchar **at, GError **error)
{
  guint shape[GST_MATRIX_MAX_RANK] = { 0 };
  guint rank = 0;

  if (!consume (at, "("))
    return fail_on_syntax (error);
  for (gboolean may_go_on = TRUE; !consume (at, ")");
       may_go_on = consume (at, ",")) {
    if (!may_go_on)
      return fail_on_syntax (error);
    if (!parse_dimension (&shape[rank++ % GST_MATRIX_MAX_RANK], at, error))
      return FALSE;
  }
  if (rank > GST_MATRIX_MAX_RANK)
    return gst_matrix_fail (error,
        "The .npy array has %u dimensions, and tensors have at "
        "most %d. Reshape it.",
        rank, GST_MATRIX_MAX_RANK);

  for (guint i = 0; i < rank; i++)
    header->info.dimensions[rank - 1 - i] = shape[i];
  /* Caps cannot describe a scalar, so it gets one dimension. */
  header->info.stated_rank = MAX (rank, 1);
  return TRUE;
}

/* Each key must come once, in any order. */
static gboolean
parse_dictionary (GstMatrixNpyHeader *header, const gchar **at, GError **error)
{
  struct
  {
    const gchar *key;
    gboolean (*parse) (GstMatrixNpyHeader *, const gchar **, GError **);
  } missing[] = { { "descr", parse_type }, { "fortran_order", parse_order },
    { "shape", parse_shape } };

  for (guint left = G_N_ELEMENTS (missing); left > 0; left--) {
    gchar key[MAX_STRING_LENGTH + 1];
    guint i = 0;

    if (!consume (at, left == G_N_ELEMENTS (missing) ? "{" : ",") ||
        !consume_string (at, key) || !consume (at, ":"))
      return fail_on_syntax (error);
    while (i < left && !g_str_equal (key, missing[i].key))
      i++;
    if (i == left)
      return fail_on_syntax (error);
    if (!missing[i].parse (header, at, error))
      return FALSE;
    missing[i] = missing[left - 1];
  }
  consume (at, ",");
  return consume (at, "}") || fail_on_syntax (error);
}

gboolean
gst_matrix_npy_parse_header (GstMatrixNpyHeader *header, const guint8 *bytes,
    gsize size, GError **error)
{
  const gsize start = preamble_size (bytes);
  g_autofree gchar *dictionary =
      g_strndup ((const gchar *) bytes + start, size - start);
  const gchar *at = dictionary;

  gst_matrix_info_init (&header->info, GST_MATRIX_TYPE_UNKNOWN, 1, 1);
  if (!parse_dictionary (header, &at, error))
    return FALSE;
  /* Trailing bytes mean that the header's length is wrong, and the data would
   * be read from the wrong offset. */
  if (at[strspn (at, " \t\r\n")] != '\0')
    return fail_on_syntax (error);
  return gst_matrix_info_check_size (&header->info, error);
}

static void
swap_bytes (GstMatrix *matrix)
{
  const guint size = gst_matrix_type_get_info (matrix->info.type)->size;
  guint8 *end =
      (guint8 *) matrix->data + gst_matrix_info_get_size (&matrix->info);

  for (guint8 *element = matrix->data; element < end; element += size) {
    for (guint i = 0; i < size / 2; i++) {
      const guint8 byte = element[i];

      element[i] = element[size - 1 - i];
      element[size - 1 - i] = byte;
    }
  }
}

/* Converts Fortran order: writes @to sequentially, and reads @from with the
 * indices reversed. */
static void
reverse_axes (GstMatrix *to, const GstMatrix *from, guint rank)
{
  const guint *dimensions = to->info.dimensions;
  const gsize size = gst_matrix_type_get_info (to->info.type)->size;
  const gsize count = gst_matrix_info_get_count (&to->info);
  gsize strides[GST_MATRIX_MAX_RANK];
  guint index[GST_MATRIX_MAX_RANK] = { 0 };
  gsize stride = size;
  gsize offset = 0;

  for (guint axis = rank; axis > 0; axis--) {
    strides[axis - 1] = stride;
    stride *= dimensions[axis - 1];
  }

  for (gsize i = 0; i < count; i++) {
    memcpy ((guint8 *) to->data + i * size,
        (const guint8 *) from->data + offset, size);
    for (guint axis = 0; axis < rank; axis++) {
      offset += strides[axis];
      if (++index[axis] < dimensions[axis])
        break;
      offset -= strides[axis] * dimensions[axis];
      index[axis] = 0;
    }
  }
}

GstMatrix *
gst_matrix_npy_decode (const GstMatrixNpyHeader *header, GstMatrix *stored,
    GError **error)
{
  if (header->swap_bytes)
    swap_bytes (stored);
  if (header->is_boolean) {
    const gsize count = gst_matrix_info_get_count (&stored->info);
    guint8 *bytes = stored->data;

    /* NumPy takes any byte but 0 as True. */
    for (gsize i = 0; i < count; i++)
      bytes[i] = bytes[i] != 0;
    stored->is_boolean = TRUE;
  }
  if (!header->fortran_order || header->info.stated_rank < 2)
    return stored;

  GstMatrix *matrix = gst_matrix_new (&header->info, error);
  if (matrix != NULL) {
    reverse_axes (matrix, stored, header->info.stated_rank);
    matrix->is_boolean = stored->is_boolean;
  }
  gst_matrix_unref (stored);
  return matrix;
}

GBytes *
gst_matrix_npy_write_header (const GstMatrixInfo *info)
{
  const GstMatrixTypeInfo *type = gst_matrix_type_get_info (info->type);
  const guint rank = gst_matrix_info_get_rank (info);
  GString *header = g_string_new_len (GST_MATRIX_NPY_MAGIC "\1\0\0\0", 10);

  g_string_append_printf (header,
      "{'descr': '%c%c%u', 'fortran_order': False, 'shape': (",
      type->size == 1 ? '|' : HOST_ORDER, type->kind, type->size);
  for (guint i = rank; i > 0; i--)
    g_string_append_printf (header, "%u%s", info->dimensions[i - 1],
        i > 1 ? ", " : "");
  g_string_append (header, rank == 1 ? ",), }" : "), }");

  while ((header->len + 1) % DATA_ALIGNMENT != 0)
    g_string_append_c (header, ' ');
  g_string_append_c (header, '\n');
  GST_WRITE_UINT16_LE (header->str + 8, header->len - 10);
  return g_string_free_to_bytes (header);
}
