/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What is scaled, where to and how: the crop, the borders and the method. */
#pragma once

#include "op/gstclconvertparams.h"

#define GST_TYPE_CL_SCALE_METHOD (gst_cl_scale_method_get_type ())
GType gst_cl_scale_method_get_type (void);

/* The size of a picture, and the shape of its pixels. All are positive. */
typedef struct
{
  gint width;
  gint height;
  gint par_n;
  gint par_d;
} GstCLPictureSize;

/* Of frames with these fixed @caps, after @crop. A NULL or empty crop, here and
 * below, is the whole frame. */
GstCLPictureSize gst_cl_picture_size_from_caps (const GstCaps *caps,
    const GstVideoRectangle *crop);

/* Parses "x,y,width,height". NULL and "" give an empty @crop. */
gboolean gst_cl_crop_parse (GstVideoRectangle *crop, const gchar *text,
    GError **error);
/* Returns NULL for an empty @crop. */
gchar *gst_cl_crop_to_string (const GstVideoRectangle *crop);
/* Fails unless @crop lies within frames with these @caps. */
gboolean gst_cl_crop_check (const GstVideoRectangle *crop, const GstCaps *caps,
    GError **error);

/* Returns the largest part of @frame that has the display aspect ratio of
 * @picture. It is centred, as far as its edges can lie on multiples of @units,
 * which are for x and y. */
GstVideoRectangle gst_cl_picture_fit (GstCLPictureSize picture,
    GstCLPictureSize frame, const gint units[2]);
