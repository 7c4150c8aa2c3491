/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* All that follows from a conversion's parameters alone, whatever the device:
 * which channels are needed, and what its program, tile and tables are made
 * for. */
#pragma once

#include "gstclcolor.h"
#include "gstclconvertformat.h"
#include "gstclconverttiling.h"
#include "gstclweights.h"

typedef struct
{
  GstCLConvertParams params;
  GstCLConvertFormat source;
  GstCLConvertFormat target;
  GstCLColorConversion color;
} GstCLConversion;

/* Fails for a size or a colorimetry that cannot be converted. */
gboolean gst_cl_conversion_init (GstCLConversion *conversion,
    const GstCLConvertParams *params, GError **error);

/* Whether convert_blocks, with its fixed filters, can do the work. A crop is
 * left to the tables, so that it can change without a change of kernel. */
gboolean gst_cl_conversion_suits_blocks (const GstCLConversion *conversion);

/* Returns the compiler options that convert-frames.cl, convert-light.cl and
 * convert-blocks.cl describe. */
gchar *gst_cl_conversion_get_options (const GstCLConversion *conversion,
    gboolean in_blocks);

GstCLConvertShape
gst_cl_conversion_get_shape (const GstCLConversion *conversion,
    gboolean in_blocks);

/* For the whole frames. The request points into @conversion. */
GstCLWeightRequest gst_cl_conversion_request_weights (
    const GstCLConversion *conversion);

/* In bytes. It is exceeded only if the pixels are far from square. */
gsize gst_cl_conversion_table_size_for_any_crop (
    const GstCLConversion *conversion);

/* For a tensor: the whole of it, as a batch of matrices. */
GstCLLayout gst_cl_conversion_get_tensor_layout (
    const GstCLConversion *conversion);

/* A tensor is not made in bands, so this fails unless all its buffers fit. */
gboolean gst_cl_conversion_check_tensor (const GstCLConversion *conversion,
    const GstCLLimits *limits, GError **error);
