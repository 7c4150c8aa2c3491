/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclinputimages.h"

#include "gstclstenciltiling.h"
#include "gstclsources.h"

#define GST_CAT_DEFAULT gst_cl_get_job_debug ()

typedef struct
{
  cl_mem handle;
  /* The width and height in texels, and the number of 32-bit words in a row. */
  gsize size[2];
  gsize words;
} Image;

struct _GstCLInputImages
{
  guint sample_size;
  guint n_planes;
  Image images[GST_VIDEO_MAX_PLANES][2];
  GstCLTiledKernel *copy;
};

void
gst_cl_input_images_free (GstCLInputImages *images)
{
  for (guint i = 0; i < images->n_planes * 2; i++)
    g_clear_pointer (&images->images[i / 2][i % 2].handle, clReleaseMemObject);
  g_clear_pointer (&images->copy, gst_cl_tiled_kernel_free);
  g_free (images);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstCLInputImages, gst_cl_input_images_free)

static gboolean
allocate_image (Image *image, guint sample_size, GstCLContext *context,
    const Image *previous, GError **error)
{
  /* Floats are stored as integers, because a sampler may flush denormals. */
  const cl_image_format format = { CL_RGBA,
    sample_size == 1       ? CL_UNORM_INT8
        : sample_size == 2 ? CL_UNORM_INT16
                           : CL_UNSIGNED_INT32 };

  if (!gst_cl_limits_check_image (&context->device.limits, image->size,
          "sampling=image", "Use sampling=auto or sampling=buffer.", error))
    return FALSE;
  if (previous != NULL && previous->size[0] == image->size[0] &&
      previous->size[1] == image->size[1]) {
    clRetainMemObject (previous->handle);
    image->handle = previous->handle;
    return TRUE;
  }

  image->handle =
      gst_cl_context_new_image (context, &format, image->size, error);
  if (image->handle != NULL)
    return TRUE;
  g_prefix_error (error, "sampling=image: ");
  return FALSE;
}

gboolean
gst_cl_input_images_plan_copy (GstCLInputImages *images, GstCLOp *op,
    const GstCLPlanParams *plan_params, GError **error)
{
  const GstCLStencilShape shape = {
    .kind = GST_CL_STENCIL_TO_IMAGE,
    .width = images->images[0][0].size[0] * 4,
    .height = images->images[0][0].size[1],
  };
  const GstCLTiling tiling =
      gst_cl_stencil_tiling (&shape, &plan_params->context->device.limits);
  g_autofree gchar *options =
      g_strdup_printf ("-DSAMPLE_SIZE=%u", images->sample_size);
  const GstCLProgramSources sources = { .before = { gst_cl_source_common },
    .options = options };

  images->copy =
      gst_cl_op_new_kernel (op, plan_params, &tiling, &sources, error);
  return images->copy != NULL;
}

GstCLInputImages *
gst_cl_input_images_new (GstCLOp *op, const GstCLPlanParams *plan_params,
    const GstCLSampleLayout *sample_layout, const GstCLInputImages *previous,
    GError **error)
{
  const GstCLLayout *layout = &op->input.layout;
  g_autoptr (GstCLInputImages) self = g_new0 (GstCLInputImages, 1);

  self->sample_size = gst_cl_sample_format_sample_size (&sample_layout->format);
  self->n_planes = layout->n_planes;
  if (previous != NULL && previous->sample_size != self->sample_size)
    previous = NULL;

  op->reads_host = TRUE;
  for (guint i = 0; i < layout->n_planes * sample_layout->n_fields; i++) {
    const guint plane = i / sample_layout->n_fields;
    const guint field = i % sample_layout->n_fields;
    const GstCLPlaneLayout *rows = &layout->planes[plane];
    Image *image = &self->images[plane][field];

    image->words = gst_cl_div_up ((gsize) rows->width * rows->element_size, 4);
    image->size[0] = gst_cl_div_up (image->words, self->sample_size);
    image->size[1] = sample_layout->batch *
        gst_cl_sample_layout_field_rows (sample_layout, rows->height, field);
    /* The driver uploads whole texels, but rows are only padded to words. */
    op->reads_host &= image->words % self->sample_size == 0;
    if (image->size[1] > 0 &&
        !allocate_image (image, self->sample_size, plan_params->context,
            previous != NULL ? &previous->images[plane][field] : NULL, error))
      return NULL;
  }

  return g_steal_pointer (&self);
}

static gboolean
copy_to_image (GstCLInputImages *self, const Image *image,
    const GstCLPlane *plane, GstCLCommands *commands, GError **error)
{
  const GstCLPlan *plan = &self->copy->plan;
  const GstCLKernelArg arguments[] = {
    GST_CL_KERNEL_ARG (cl_mem, plane->buffer),
    GST_CL_KERNEL_ARG (cl_long, (cl_long) plane->offset),
    GST_CL_KERNEL_ARG (cl_int, (cl_int) plane->stride),
    GST_CL_KERNEL_ARG (cl_int, (cl_int) image->words),
    GST_CL_KERNEL_ARG (cl_mem, image->handle),
  };
  const GstCLGrid grid = {
    .groups = { gst_cl_div_up (image->size[0], plan->tile_width),
        gst_cl_div_up (image->size[1], plan->tile_height), 1 },
    .group_cost = (guint64) plan->tile_width * plan->tile_height * 16,
  };

  return gst_cl_tiled_kernel_launch (self->copy, commands, arguments,
      G_N_ELEMENTS (arguments), &grid, error);
}

static gboolean
upload_to_image (const Image *image, const GstCLPlane *plane,
    GstCLCommands *commands, GError **error)
{
  const size_t origin[3] = { 0 };
  const size_t region[3] = { image->size[0], image->size[1], 1 };
  cl_event event = NULL;
  const cl_int status = clEnqueueWriteImage (commands->queue, image->handle,
      CL_FALSE, origin, region, plane->stride, 0, plane->host + plane->offset,
      GST_CL_WAIT_LIST (commands), &event);
  const gsize size = image->words * 4 * image->size[1];

  GST_LOG ("job %p: upload to an image enqueued, %" G_GSIZE_FORMAT " bytes",
      (gpointer) commands->fence, size);
  commands->stats->bytes_uploaded += size;
  return gst_cl_commands_record (commands, status, event, "upload an image",
      error);
}

gboolean
gst_cl_input_images_fill (GstCLInputImages *images, GstCLCommands *commands,
    guint field, GstCLPlane *planes, GError **error)
{
  for (guint i = 0; i < images->n_planes; i++) {
    const Image *image = &images->images[i][field];

    if (image->handle != NULL &&
        !(planes[i].host != NULL
                ? upload_to_image (image, &planes[i], commands, error)
                : copy_to_image (images, image, &planes[i], commands, error)))
      return FALSE;
    planes[i] = (GstCLPlane){ .buffer = image->handle };
  }
  return TRUE;
}
