#include "gstmatrixnpy.h"

#include <gst/gst.h>
#include <string.h>

/* NumPy itself refuses headers of more than 10000 bytes. */
#define LARGEST_HEADER 65536
#define DATA_ALIGNMENT 64
#define HOST_ORDER (G_BYTE_ORDER == G_LITTLE_ENDIAN ? '<' : '>')

static gboolean fail (GError **error, const gchar *format, ...)
    G_GNUC_PRINTF (2, 3);

static gboolean
fail (GError **error, const gchar *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_propagate_error (error,
      g_error_new_valist (GST_MATRIX_ERROR, GST_MATRIX_ERROR_PARSE, format,
          arguments));
  va_end (arguments);
  return FALSE;
}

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
  const gsize length = version == 1 ? GST_READ_UINT16_LE (prefix + 8)
                                    : GST_READ_UINT32_LE (prefix + 8);

  if (memcmp (prefix, GST_MATRIX_NPY_MAGIC, GST_MATRIX_NPY_MAGIC_SIZE) != 0)
    return fail (error,
        "A .npy array is followed by bytes that are not "
        "another array. The file is damaged.");
  if (version < 1 || version > 3)
    return fail (error,
        "This is version %u of .npy, and only 1 to 3 are "
        "known. Save it with numpy.save.",
        version);
  if (length < 4 || length > LARGEST_HEADER)
    return fail (error,
        "A .npy header claims %" G_GSIZE_FORMAT " bytes, "
        "outside the limits of 4 and %d. The file is damaged.",
        length, LARGEST_HEADER);
  return preamble_size (prefix) + length;
}

/* Returns the first group of @pattern where it follows @key in @dictionary. */
static gchar *
lookup (const gchar *dictionary, const gchar *key, const gchar *pattern)
{
  g_autofree gchar *entry =
      g_strconcat ("['\"]", key, "['\"]\\s*:\\s*", pattern, NULL);
  g_autoptr (GRegex) regex = g_regex_new (entry, G_REGEX_RAW, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;

  return g_regex_match (regex, dictionary, 0, &match)
      ? g_match_info_fetch (match, 1)
      : NULL;
}

static const gchar *
name_of_kind (gchar kind)
{
  switch (kind) {
    case 'O':
      return "pickled objects";
    case 'c':
      return "complex numbers";
    case 'S':
    case 'U':
      return "strings";
    case 'M':
    case 'm':
      return "dates or times";
    default:
      return "elements of a type that tensors lack";
  }
}

static gboolean
parse_type (GstMatrixNpyHeader *header, const gchar *text, GError **error)
{
  const gboolean has_order = strchr ("<>|=", text[0]) != NULL;
  const gchar *name = has_order ? text + 1 : text;

  header->swap_bytes =
      (text[0] == '<' || text[0] == '>') && text[0] != HOST_ORDER;
  if (g_str_equal (name, "b1"))
    name = "u1";

  for (GstMatrixType type = GST_MATRIX_TYPE_INT8; type < GST_MATRIX_N_TYPES;
       type++) {
    const GstMatrixTypeInfo *info = gst_matrix_type_get_info (type);
    const gchar code[] = { info->kind, (gchar) ('0' + info->size), '\0' };

    if (g_str_equal (name, code)) {
      header->info.type = type;
      return TRUE;
    }
  }
  return fail (error,
      "The .npy array holds %s ('%s'). Save it as plain "
      "numbers, for instance with astype(numpy.float32).",
      name_of_kind (name[0]), text);
}

static gboolean
parse_shape (GstMatrixNpyHeader *header, const gchar *text, GError **error)
{
  g_auto (GStrv) parts = g_strsplit (text, ",", -1);
  guint rank = g_strv_length (parts);

  if (rank > 0 && g_strstrip (parts[rank - 1])[0] == '\0')
    rank--;
  if (rank > GST_MATRIX_MAX_RANK)
    return fail (error,
        "The .npy array has %u dimensions, and tensors have at "
        "most %d. Reshape it.",
        rank, GST_MATRIX_MAX_RANK);

  for (guint i = 0; i < rank; i++) {
    guint64 dimension;

    /* Python 2 wrote long integers with an L. */
    g_strstrip (g_strdelimit (parts[i], "L", ' '));
    if (!g_ascii_string_to_unsigned (parts[i], 10, 1, G_MAXUINT, &dimension,
            NULL))
      return fail (error,
          "The .npy array has the shape (%s), but each "
          "dimension must be from 1 to %u.",
          text, G_MAXUINT);
    header->info.dimensions[rank - 1 - i] = dimension;
  }
  header->rank = rank;
  return TRUE;
}

gboolean
gst_matrix_npy_parse_header (GstMatrixNpyHeader *header, const guint8 *bytes,
    gsize size, GError **error)
{
  const gsize start = preamble_size (bytes);
  g_autofree gchar *dictionary =
      g_strndup ((const gchar *) bytes + start, size - start);
  g_autofree gchar *fields = lookup (dictionary, "descr", "(\\[)");
  g_autofree gchar *type =
      lookup (dictionary, "descr", "['\"]([][<>|=A-Za-z0-9]+)['\"]");
  g_autofree gchar *order =
      lookup (dictionary, "fortran_order", "(True|False)");
  g_autofree gchar *shape = lookup (dictionary, "shape", "\\(([-0-9L, ]*)\\)");

  if (fields != NULL)
    return fail (error,
        "The .npy array is structured. Save each field as an "
        "array of its own.");
  if (type == NULL || order == NULL || shape == NULL)
    return fail (error,
        "A .npy header lacks its descr, fortran_order or "
        "shape. The file is damaged.");

  gst_matrix_info_init (&header->info, GST_MATRIX_TYPE_UNKNOWN, 1, 1);
  header->fortran_order = g_str_equal (order, "True");
  return parse_type (header, type, error) &&
      parse_shape (header, shape, error) &&
      gst_matrix_info_check_size (&header->info, error);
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

/* Walks @to in order, counting up an index that is read backwards in @from. */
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
  stored->is_vector = header->rank == 1;
  if (!header->fortran_order || header->rank < 2)
    return stored;

  GstMatrix *matrix = gst_matrix_new (&header->info, error);
  if (matrix != NULL)
    reverse_axes (matrix, stored, header->rank);
  gst_matrix_unref (stored);
  return matrix;
}

GBytes *
gst_matrix_npy_write_header (const GstMatrixInfo *info)
{
  const GstMatrixTypeInfo *type = gst_matrix_type_get_info (info->type);
  GString *header = g_string_new_len (GST_MATRIX_NPY_MAGIC "\1\0\0\0", 10);

  g_string_append_printf (header,
      "{'descr': '%c%c%u', 'fortran_order': False, 'shape': (",
      type->size == 1 ? '|' : HOST_ORDER, type->kind, type->size);
  for (guint i = gst_matrix_info_get_rank (info); i > 0; i--)
    g_string_append_printf (header, "%u%s", info->dimensions[i - 1],
        i > 1 ? ", " : "), }");

  while ((header->len + 1) % DATA_ALIGNMENT != 0)
    g_string_append_c (header, ' ');
  g_string_append_c (header, '\n');
  GST_WRITE_UINT16_LE (header->str + 8, header->len - 10);
  return g_string_free_to_bytes (header);
}
