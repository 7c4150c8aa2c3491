/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclmaskdigits.h"

#include <float.h>
#include <math.h>

#define DIGITS 3
/* Every digit is 127. */
#define LARGEST_NUMBER 0x7f7f7f
/* The diagonals on which the first entries of a warp's work-items lie. */
#define FIRST_DIAGONAL (-7)
#define LAST_DIAGONAL 12

typedef struct
{
  /* Row-major. */
  const gfloat *weights;
  guint width;
  guint height;
} Mask;

static Mask
mask_of (const GstCLPlaneFilter *filter)
{
  return (Mask){ (const gfloat *) filter->coefficients->data +
        GST_CL_COEFFICIENT_WEIGHTS,
    filter->taps[0], filter->taps[1] };
}

/* Returns the value of the lowest digit. It is a power of two, so that masks of
 * integers and binary fractions are exact. */
static gdouble
get_unit (const Mask *mask)
{
  gdouble unit = FLT_MIN;

  for (guint i = 0; i < mask->width * mask->height; i++) {
    while (fabsf (mask->weights[i]) > unit * LARGEST_NUMBER)
      unit *= 2;
  }
  return unit;
}

gboolean
gst_cl_mask_digits_are_accurate (const GstCLPlaneFilter *filter)
{
  const Mask mask = mask_of (filter);
  const gdouble unit = get_unit (&mask);
  gdouble error = 0;

  for (guint i = 0; i < mask.width * mask.height; i++)
    error += fabs (remainder (mask.weights[i], unit));
  return error * G_MAXUINT8 <= 0.125;
}

/* Returns one @digit of the four weights in @column from @first_row down. Those
 * outside the mask are 0. */
static guint32
pack_digits (const Mask *mask, gdouble unit, guint column, gint first_row,
    guint digit)
{
  guint32 word = 0;

  for (gint i = 0; i < 4; i++) {
    const guint row = first_row + i;
    const gint number = row < mask->height
        ? (gint) lrint (mask->weights[row * mask->width + column] / unit)
        : 0;
    /* The sum has digits from 0 to 255, which are 128 too large. */
    const guint32 digits = (guint32) (number + 0x808080) ^ 0x808080;

    word |= (digits >> 8 * digit & 0xff) << 8 * i;
  }
  return word;
}

static GArray *
new_table (const Mask *mask, gdouble unit)
{
  /* From a work-item's first register to each of its four, in diagonals. */
  static const gint steps[] = { 0, -8, 16, 8 };
  const guint blocks = gst_cl_mask_count_blocks (mask->height);
  GArray *table = g_array_new (FALSE, FALSE, sizeof (guint32));

  for (guint i = 0; i < blocks * mask->width * DIGITS; i++) {
    const gint top = (gint) (i / DIGITS / mask->width) * GST_CL_MMA_INPUT_ROWS;

    for (gint diagonal = FIRST_DIAGONAL; diagonal <= LAST_DIAGONAL;
         diagonal++) {
      for (guint j = 0; j < G_N_ELEMENTS (steps); j++) {
        const guint32 word = pack_digits (mask, unit, i / DIGITS % mask->width,
            top + diagonal + steps[j], i % DIGITS);

        g_array_append_val (table, word);
      }
    }
  }
  return table;
}

void
gst_cl_mask_turn_into_digits (GstCLPlaneFilter *filter)
{
  const Mask mask = mask_of (filter);
  const gdouble unit = get_unit (&mask);
  g_autoptr (GArray) table = new_table (&mask, unit);

  for (guint i = 0; i < 4; i++)
    g_array_index (filter->coefficients, gfloat, GST_CL_COEFFICIENT_GAIN + i) =
        (gfloat) unit;
  g_array_set_size (filter->coefficients, GST_CL_COEFFICIENT_WEIGHTS);
  g_array_append_vals (filter->coefficients, table->data, table->len);
}
