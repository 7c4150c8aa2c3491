/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The picture of one side pad, and its way into images on the device. It
 * outlasts the operations that read it, so that a still is unpacked once. For
 * the streaming thread. */
#pragma once

#include "gst/cl/jobs/gstclloader.h"
#include "gst/elements/base/gstclbasetransform.h"

typedef struct
{
  GstPad *pad;
  /* The pad's last partner, or NULL. */
  GstSample *sample;
  /* NULL, or @sample with the planes of the main input. */
  GstSample *converted;
  /* The source has been asked for other caps, and has not sent them yet. */
  gboolean has_asked;

  GstCLLoader loader;
  /* NULL until the first load. It holds the images. */
  GstCLOp *op;
} GstCLPicture;

GstCLPicture *gst_cl_picture_new (GstPad *pad);
GstCLPicture *gst_cl_picture_ref (GstCLPicture *picture);
void gst_cl_picture_unref (gpointer picture);

void gst_cl_picture_set_sample (GstCLPicture *picture, GstSample *sample);

/* Brings the sample into the images of @op, for the next job of @element. An
 * error names the pad. */
gboolean gst_cl_picture_load (GstCLPicture *picture,
    GstCLBaseTransform *element, const GstCLTileConstraints *constraints,
    GError **error);
/* Frees all that is on the device. */
void gst_cl_picture_unload (GstCLPicture *picture);
