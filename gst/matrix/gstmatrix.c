/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstmatrix.h"

#include <float.h>
#include <math.h>
#include <string.h>

typedef union
{
  gint8 int8;
  guint8 uint8;
  gint16 int16;
  guint16 uint16;
  gint32 int32;
  guint32 uint32;
  gint64 int64;
  guint64 uint64;
  gfloat float32;
  gdouble float64;
} Element;

GstMatrix *
gst_matrix_new_take (const GstMatrixInfo *info, gpointer data)
{
  GstMatrix *matrix = g_atomic_rc_box_new0 (GstMatrix);

  matrix->info = *info;
  matrix->data = data;
  return matrix;
}

GstMatrix *
gst_matrix_new (const GstMatrixInfo *info, GError **error)
{
  if (!gst_matrix_info_check_size (info, error))
    return NULL;

  gpointer data = g_try_malloc (gst_matrix_info_get_size (info));
  if (data != NULL)
    return gst_matrix_new_take (info, data);

  g_autofree gchar *shape = gst_matrix_info_describe_shape (info);
  g_set_error (error, GST_MATRIX_ERROR, GST_MATRIX_ERROR_NO_MEMORY,
      "There is no memory for an array of %s, which takes %" G_GSIZE_FORMAT
      " bytes.",
      shape, gst_matrix_info_get_size (info));
  return NULL;
}

GstMatrix *
gst_matrix_ref (GstMatrix *matrix)
{
  return g_atomic_rc_box_acquire (matrix);
}

static void
clear_matrix (gpointer matrix)
{
  g_free (((GstMatrix *) matrix)->data);
}

void
gst_matrix_unref (gpointer matrix)
{
  g_atomic_rc_box_release_full (matrix, clear_matrix);
}

static gdouble
from_half (guint16 half)
{
  const gint exponent = half >> 10 & 0x1f;
  const gint fraction = half & 0x3ff;
  gdouble magnitude;

  if (exponent == 0x1f)
    magnitude = fraction != 0 ? NAN : INFINITY;
  else if (exponent == 0)
    magnitude = ldexp (fraction, -24);
  else
    magnitude = ldexp (fraction | 0x400, exponent - 25);
  return half & 0x8000 ? -magnitude : magnitude;
}

static guint16
to_half (gdouble value)
{
  const guint sign = signbit (value) ? 0x8000 : 0;
  const gdouble magnitude = fabs (value);

  if (isnan (value))
    return 0x7e00;
  if (magnitude >= 65520)
    return sign | 0x7c00;

  /* The leading bit of a normal number, and any carry from rounding, overflow
   * into the exponent field, as they should. */
  const gint exponent = magnitude < 0x1p-14 ? -14 : ilogb (magnitude);
  return sign |
      (((exponent + 14) << 10) +
          (guint) rint (ldexp (magnitude, 10 - exponent)));
}

/* The sizes are constants, so that each memcpy compiles to one move. */
static void
copy_element (gpointer to, gconstpointer from, guint size)
{
  if (size == 1)
    memcpy (to, from, 1);
  else if (size == 2)
    memcpy (to, from, 2);
  else if (size == 4)
    memcpy (to, from, 4);
  else
    memcpy (to, from, 8);
}

long double
gst_matrix_element (GstMatrixType type, gconstpointer data, gsize index)
{
  const guint size = gst_matrix_type_get_info (type)->size;
  Element element = { .uint64 = 0 };

  copy_element (&element, (const guint8 *) data + index * size, size);
  switch (type) {
    case GST_MATRIX_TYPE_INT8:
      return element.int8;
    case GST_MATRIX_TYPE_UINT8:
      return element.uint8;
    case GST_MATRIX_TYPE_INT16:
      return element.int16;
    case GST_MATRIX_TYPE_UINT16:
      return element.uint16;
    case GST_MATRIX_TYPE_INT32:
      return element.int32;
    case GST_MATRIX_TYPE_UINT32:
      return element.uint32;
    case GST_MATRIX_TYPE_INT64:
      return element.int64;
    case GST_MATRIX_TYPE_UINT64:
      return element.uint64;
    case GST_MATRIX_TYPE_FLOAT16:
      return from_half (element.uint16);
    case GST_MATRIX_TYPE_FLOAT32:
      return element.float32;
    default:
      return element.float64;
  }
}

/* The two's complement of @value, rounded and saturated to @type. */
static guint64
to_integer (long double value, const GstMatrixTypeInfo *type)
{
  const guint64 maximum = G_MAXUINT64 >> (64 - type->precision);
  const gint64 minimum = type->kind == 'i' ? -(gint64) maximum - 1 : 0;

  if (isnan (value))
    return 0;
  if (value >= maximum)
    return maximum;
  if (value <= minimum)
    return minimum;
  return value < 0 ? (guint64) (gint64) rintl (value) : (guint64) rintl (value);
}

static Element
to_element (long double value, const GstMatrixTypeInfo *type)
{
  if (type->kind == 'f' && type->size == 8)
    return (Element){ .float64 = (gdouble) value };
  if (type->kind == 'f' && type->size == 4)
    return (Element){ .float32 = (gfloat) value };
  if (type->kind == 'f')
    return (Element){ .uint16 = to_half ((gdouble) value) };

  const guint64 bits = to_integer (value, type);
  if (type->size == 1)
    return (Element){ .uint8 = bits };
  if (type->size == 2)
    return (Element){ .uint16 = bits };
  if (type->size == 4)
    return (Element){ .uint32 = bits };
  return (Element){ .uint64 = bits };
}

/* Video needs this conversion and the next for every sample, so they have their
 * own loops. */
static void
bytes_to_floats (guint8 *to, const guint8 *from, gsize count, gdouble scale,
    gdouble offset)
{
  gfloat table[256];

  for (guint i = 0; i < G_N_ELEMENTS (table); i++)
    table[i] = (gfloat) (i * scale + offset);
  for (gsize i = 0; i < count; i++)
    memcpy (to + i * sizeof (gfloat), &table[from[i]], sizeof (gfloat));
}

static void
floats_to_bytes (guint8 *to, const guint8 *from, gsize count)
{
  for (gsize i = 0; i < count; i++) {
    Element element;

    /* Adding 2^23 rounds to even, and leaves the integer in the lowest bits. */
    memcpy (&element, from + i * sizeof (gfloat), sizeof (gfloat));
    element.float32 = element.float32 > 0 ? element.float32 : 0;
    element.float32 = MIN (element.float32, 255) + 0x1p23F;
    to[i] = element.uint32;
  }
}

/* A float64 file in a float32 stream is common enough for its own loop too. */
static void
doubles_to_floats (guint8 *to, const guint8 *from, gsize count)
{
  for (gsize i = 0; i < count; i++) {
    gdouble wide;

    memcpy (&wide, from + i * sizeof wide, sizeof wide);
    memcpy (to + i * sizeof (gfloat), &(gfloat){ (gfloat) wide },
        sizeof (gfloat));
  }
}

void
gst_matrix_convert_elements (gpointer to, GstMatrixType to_type,
    gconstpointer from, GstMatrixType from_type, gsize count, gdouble scale,
    gdouble offset)
{
  const GstMatrixTypeInfo *type = gst_matrix_type_get_info (to_type);
  const gboolean rescale = scale != 1 || offset != 0;

  if (from_type == to_type && !rescale) {
    memcpy (to, from, count * type->size);
  } else if (from_type == GST_MATRIX_TYPE_UINT8 &&
      to_type == GST_MATRIX_TYPE_FLOAT32) {
    bytes_to_floats (to, from, count, scale, offset);
  } else if (from_type == GST_MATRIX_TYPE_FLOAT32 &&
      to_type == GST_MATRIX_TYPE_UINT8 && !rescale) {
    floats_to_bytes (to, from, count);
  } else if (from_type == GST_MATRIX_TYPE_FLOAT64 &&
      to_type == GST_MATRIX_TYPE_FLOAT32 && !rescale) {
    doubles_to_floats (to, from, count);
  } else {
    for (gsize i = 0; i < count; i++) {
      const long double value = gst_matrix_element (from_type, from, i);
      const Element element =
          to_element (rescale ? (gdouble) value * scale + offset : value, type);

      copy_element ((guint8 *) to + i * type->size, &element, type->size);
    }
  }
}

GstMatrix *
gst_matrix_convert (GstMatrix *matrix, GstMatrixType type, gdouble scale,
    gdouble offset, GError **error)
{
  GstMatrixInfo info = matrix->info;

  if (type == info.type && scale == 1 && offset == 0)
    return gst_matrix_ref (matrix);

  info.type = type;
  GstMatrix *converted = gst_matrix_new (&info, error);
  if (converted == NULL)
    return NULL;

  gst_matrix_convert_elements (converted->data, type, matrix->data,
      matrix->info.type, gst_matrix_info_get_count (&info), scale, offset);
  return converted;
}

/* The largest magnitude that is rounded to a finite number of @type. */
static gdouble
limit_of (GstMatrixType type)
{
  switch (type) {
    case GST_MATRIX_TYPE_FLOAT16:
      return nextafter (65520, 0);
    case GST_MATRIX_TYPE_FLOAT32:
      return nextafter (FLT_MAX + 0x1p103, 0);
    case GST_MATRIX_TYPE_FLOAT64:
      return DBL_MAX;
    default:
      return ldexp (1, (gint) gst_matrix_type_get_info (type)->precision);
  }
}

/* Most data that can overflow is float64, so that avoids a call per element. */
static inline gdouble
element_of (GstMatrixType type, const guint8 *data, gsize index)
{
  gdouble value;

  if (type != GST_MATRIX_TYPE_FLOAT64)
    return (gdouble) gst_matrix_element (type, data, index);
  memcpy (&value, data + index * sizeof value, sizeof value);
  return value;
}

gboolean
gst_matrix_check_range (const GstMatrixInfo *info, gconstpointer data,
    GstMatrixType type, gdouble scale, gdouble offset, const gchar *name,
    const gchar *advice, GError **error)
{
  const gsize count = gst_matrix_info_get_count (info);
  const gdouble limit = limit_of (type);

  if (gst_matrix_type_get_info (type)->kind != 'f' ||
      limit_of (info->type) * fabs (scale) + fabs (offset) <= limit)
    return TRUE;

  for (gsize i = 0; i < count; i++) {
    const gdouble value = element_of (info->type, data, i);
    gchar digits[G_ASCII_DTOSTR_BUF_SIZE];

    if (fabs (value * scale + offset) <= limit || !isfinite (value))
      continue;

    g_autofree gchar *place = count == 1
        ? g_strdup ("")
        : g_strdup_printf (" in row %" G_GSIZE_FORMAT
                           ", column %" G_GSIZE_FORMAT,
              i / info->dimensions[0] + 1, i % info->dimensions[0] + 1);
    g_set_error (error, GST_MATRIX_ERROR, GST_MATRIX_ERROR_FORMAT,
        "%s has %s%s, which%s would be infinite as %s. %s", name,
        g_ascii_formatd (digits, sizeof digits, "%.9g", value), place,
        scale != 1 || offset != 0 ? " after scale and offset" : "",
        gst_matrix_type_get_info (type)->name, advice);
    return FALSE;
  }
  return TRUE;
}
