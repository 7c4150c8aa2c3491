/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstcltestdata.h"

#include <math.h>
#include <string.h>

/* Signed numbers are from -STEPS to STEPS times some unit. */
#define STEPS 64
/* Two plans that both round to nearest differ only at ties. */
#define MAX_BIAS 0.05

GstCLNumberType
gst_cl_number_type_of_layout (const GstCLLayout *layout)
{
  const GstCLNumberType bytes = { 'u', 1, 8, 0, FALSE };
  const guint size = layout->planes[0].element_size;

  if (layout->format == GST_VIDEO_FORMAT_UNKNOWN)
    return size == 1 ? bytes : (GstCLNumberType){ .kind = 'f', .size = size };

  const GstVideoFormatInfo *format = gst_video_format_get_info (layout->format);
  const gboolean is_little = GST_VIDEO_FORMAT_INFO_IS_LE (format);

  /* Samples that share a word are taken as bytes. */
  if (format->depth[0] <= 8 || format->depth[0] + format->shift[0] > 16 ||
      format->shift[1] > format->shift[0])
    return bytes;
  return (GstCLNumberType){ 'u', 2, format->depth[0], format->shift[0],
    is_little != (G_BYTE_ORDER == G_LITTLE_ENDIAN) };
}

/* SplitMix64. GRand would take a second for a large matrix. */
static guint64
next_random (guint64 *state)
{
  guint64 bits = *state += G_GUINT64_CONSTANT (0x9e3779b97f4a7c15);

  bits = (bits ^ bits >> 30) * G_GUINT64_CONSTANT (0xbf58476d1ce4e5b9);
  bits = (bits ^ bits >> 27) * G_GUINT64_CONSTANT (0x94d049bb133111eb);
  return bits ^ bits >> 31;
}

typedef union
{
  guint8 u8;
  guint16 u16;
  guint32 u32;
  gint8 i8;
  gint16 i16;
  gint32 i32;
  gint64 i64;
  gfloat f32;
  gdouble f64;
} Number;

static guint16
half_of_steps (gint steps)
{
  const guint magnitude = ABS (steps);
  const guint top = g_bit_storage (magnitude) - 1;

  /* The exponent's bias is 15, and STEPS is 2 to the 6th. */
  return magnitude == 0 ? 0
                        : (steps < 0) << 15 | (top + 15 - 6) << 10 |
          (magnitude << (10 - top) & 0x3ff);
}

/* Signed integers stay below an eighth of full scale, so few sums saturate. */
static Number
signed_number (const GstCLNumberType *type, gint steps)
{
  if (type->kind == 'f')
    return type->size == 2 ? (Number){ .u16 = half_of_steps (steps) }
        : type->size == 4  ? (Number){ .f32 = (gfloat) steps / STEPS }
                           : (Number){ .f64 = (gdouble) steps / STEPS };
  return type->size == 2 ? (Number){ .i16 = (gint16) (steps * (1 << 6)) }
      : type->size == 4  ? (Number){ .i32 = steps * (1 << 22) }
                         : (Number){ .i64 = steps };
}

static void
fill_signed (guint8 *data, gsize size, const GstCLNumberType *type,
    guint64 seed)
{
  Number numbers[256];
  guint64 bits = 0;

  /* Their mean is 0, or long sums would grow beyond what is exact. */
  for (gint i = 0; i < 128; i++) {
    numbers[i] = signed_number (type, (i + 1) / 2);
    numbers[128 + i] = signed_number (type, -(i + 1) / 2);
  }
  for (gsize i = 0; i < size / type->size; i++) {
    bits = i % 8 == 0 ? next_random (&seed) : bits >> 8;

    const Number *number = &numbers[bits & 0xff];
    if (type->size == 2)
      memcpy (data + 2 * i, number, 2);
    else if (type->size == 4)
      memcpy (data + 4 * i, number, 4);
    else
      memcpy (data + 8 * i, number, 8);
  }
}

/* The stored form of the largest 16-bit sample. */
static guint16
full_word (const GstCLNumberType *type)
{
  const guint16 word = ((1U << type->depth) - 1) << type->shift;

  return type->swap ? GUINT16_SWAP_LE_BE (word) : word;
}

void
gst_cl_test_data_fill (guint8 *data, gsize size, const GstCLNumberType *type,
    guint64 seed)
{
  if (type->kind != 'u' && type->size > 1) {
    fill_signed (data, size, type, next_random (&seed));
    return;
  }

  const guint64 mask = type->size == 2
      ? full_word (type) * G_GUINT64_CONSTANT (0x0001000100010001)
      : G_MAXUINT64;

  seed = next_random (&seed);
  for (gsize i = 0; i < size; i += 8) {
    const guint64 bits = next_random (&seed) & mask;

    if (size - i >= 8)
      memcpy (data + i, &bits, 8);
    else
      memcpy (data + i, &bits, size - i);
  }
}

void
gst_cl_test_data_set_alpha (guint8 *data, gsize offset, gsize size,
    const GstCLLayout *layout)
{
  const GstVideoFormatInfo *format = gst_video_format_get_info (layout->format);
  const guint alpha = GST_VIDEO_COMP_A;

  if (!GST_VIDEO_FORMAT_INFO_HAS_ALPHA (format) ||
      !gst_cl_format_has_plain_rows (format))
    return;

  const GstCLNumberType type = gst_cl_number_type_of_layout (layout);
  const Number opaque = { .u16 = type.size == 2 ? full_word (&type) : 0xffff };
  const GstCLPlaneLayout *plane = &layout->planes[format->plane[alpha]];
  const gsize step = format->pixel_stride[alpha];
  const gsize first = plane->offset + format->poffset[alpha];
  const gsize end = MIN (offset + size,
      plane->offset + plane->stride * (plane->height - plane->height / 8));

  for (gsize at = first + gst_cl_round_up (MAX (offset, first) - first, step);
       at + type.size <= end; at += step)
    memcpy (data + at - offset, &opaque, type.size);
}

static gdouble
value_of_half (guint16 half)
{
  const guint exponent = half >> 10 & 0x1f;
  const guint fraction = half & 0x3ff;
  const gdouble magnitude = exponent == 0x1f ? INFINITY
      : exponent == 0                        ? fraction * 0x1p-24
                      : (0x400 + fraction) * 0x1p-25 * (1U << exponent);

  return half >> 15 != 0 ? -magnitude : magnitude;
}

static gdouble
read_number (const guint8 *data, const GstCLNumberType *type)
{
  Number number = { 0 };

  switch (type->size) {
    case 1:
      return type->kind == 'i' ? (gint8) *data : *data;
    case 2:
      memcpy (&number, data, 2);
      if (type->kind == 'u')
        return (type->swap ? GUINT16_SWAP_LE_BE (number.u16) : number.u16) /
            (gdouble) (1U << type->shift);
      return type->kind == 'f' ? value_of_half (number.u16) : number.i16;
    case 4:
      memcpy (&number, data, 4);
      return type->kind == 'f' ? number.f32
          : type->kind == 'i'  ? (gdouble) number.i32
                               : (gdouble) number.u32;
    default:
      memcpy (&number, data, 8);
      return type->kind == 'f' ? number.f64 : (gdouble) number.i64;
  }
}

void
gst_cl_comparison_add (GstCLComparison *comparison, const guint8 *expected,
    const guint8 *actual, gsize size, const GstCLNumberType *type)
{
  comparison->n_samples += size / type->size;
  if (memcmp (expected, actual, size) == 0)
    return;

  comparison->differs = TRUE;
  for (gsize at = 0; at + type->size <= size; at += type->size) {
    const gdouble wanted = read_number (expected + at, type);
    gdouble difference = read_number (actual + at, type) - wanted;

    if (!isfinite (difference))
      difference =
          memcmp (expected + at, actual + at, type->size) == 0 ? 0 : INFINITY;
    else
      comparison->peak = MAX (comparison->peak, fabs (wanted));
    comparison->largest = MAX (comparison->largest, fabs (difference));
    comparison->sum += difference;
  }
}

gboolean
gst_cl_comparison_is_rounding (const GstCLComparison *comparison,
    const GstCLNumberType *type)
{
  if (type->kind == 'f')
    return comparison->largest <= comparison->peak *
        (type->size == 2          ? 0x1p-10
                : type->size == 4 ? 1e-5
                                  : 1e-13);
  return comparison->largest <= 1 &&
      fabs (comparison->sum) <= 1 + MAX_BIAS * (gdouble) comparison->n_samples;
}
