/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclpictureop.h"

#include "gstclplaneimage.h"

typedef struct
{
  GstCLOp op;
  GstCLPlaneImage images[GST_VIDEO_MAX_PLANES];
} PictureOp;

/* One set of images is enough, since the kernels that read the last picture are
 * earlier in the same command queue. */
static gboolean
enqueue (GstCLOp *op, GstCLCommands *commands, const GstCLPlane *input,
    const GstCLPlane *output, GError **error)
{
  PictureOp *self = (PictureOp *) op;

  for (guint i = 0; i < op->input.layout.n_planes; i++) {
    if (!gst_cl_plane_image_unpack (&self->images[i], commands, &input[i],
            error))
      return FALSE;
  }
  return TRUE;
}

static void
picture_op_free (GstCLOp *op)
{
  g_clear_pointer (&op->loader, gst_cl_op_free);
  gst_cl_plane_images_clear (((PictureOp *) op)->images);
  g_free (op);
}

GstCLOp *
gst_cl_picture_op_new (const GstCLPlanParams *plan_params,
    const GstCLLayout *layout, GError **error)
{
  PictureOp *self = g_new0 (PictureOp, 1);
  g_autoptr (GstCLOp) op = &self->op;

  op->enqueue = enqueue;
  op->free = picture_op_free;
  gst_cl_op_init (op, layout, layout);
  return gst_cl_plane_images_init (self->images, op, &op->input, plan_params,
             NULL, error)
      ? g_steal_pointer (&op)
      : NULL;
}

cl_mem
gst_cl_picture_op_get_image (const GstCLOp *op, guint component)
{
  const GstVideoFormatInfo *format =
      gst_video_format_get_info (op->input.layout.format);

  return ((const PictureOp *) op)->images[format->plane[component]].image;
}
