/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclplaneimage.h"

#include "gstclsources.h"

/* Swizzle digits, as in kernels/kernel/plane-texels.cl. */
#define ZERO '4'
#define ONE '5'

typedef struct
{
  guint sample_size;
  /* The code that a kernel sees as 1. */
  guint white;
  guint channels;
  gchar read_order[5];
  gchar write_order[5];
} Pixel;

static Pixel
pixel_of (const GstCLLayout *layout, guint plane)
{
  const GstVideoFormatInfo *format = gst_video_format_get_info (layout->format);
  gint components[GST_VIDEO_MAX_COMPONENTS];
  const guint sample_size = format->depth[0] > 8 ? 2 : 1;
  /* P010 has its bits at the top of the word, and is read as 16 bits. */
  const guint bits = format->depth[0] + format->shift[0];
  Pixel pixel = {
    .sample_size = sample_size,
    .white = (1U << bits) - 1,
    .channels = layout->planes[plane].element_size / sample_size,
    .read_order = { ZERO, ZERO, ZERO, ONE },
    .write_order = { ONE, ONE, ONE, ONE },
  };

  gst_video_format_info_component (format, plane, components);
  for (guint i = 0; i < GST_VIDEO_MAX_COMPONENTS && components[i] >= 0; i++) {
    /* GStreamer 1.22 has the V of P010 at byte 1, for 2. */
    const guint place =
        gst_cl_div_up (format->poffset[components[i]], sample_size);

    pixel.read_order[i] = (gchar) ('0' + place);
    pixel.write_order[place] = (gchar) ('0' + i);
  }
  return pixel;
}

static gboolean
is_supported (GstCLContext *context, const cl_image_format *wanted)
{
  cl_uint count = 0;

  clGetSupportedImageFormats (context->handle, CL_MEM_READ_WRITE,
      CL_MEM_OBJECT_IMAGE2D, 0, NULL, &count);
  g_autofree cl_image_format *formats = g_new0 (cl_image_format, count);
  clGetSupportedImageFormats (context->handle, CL_MEM_READ_WRITE,
      CL_MEM_OBJECT_IMAGE2D, count, formats, NULL);

  for (guint i = 0; i < count; i++) {
    if (formats[i].image_channel_order == wanted->image_channel_order &&
        formats[i].image_channel_data_type == wanted->image_channel_data_type)
      return TRUE;
  }
  return FALSE;
}

/* Only RGBA images are sure to be supported. Padded with 0, 0 and 1, they read
 * as those with fewer channels do. */
static cl_image_format
choose_format (GstCLContext *context, const Pixel *pixel)
{
  cl_image_format format = { pixel->channels == 1 ? CL_R : CL_RG,
    pixel->sample_size == 1 ? CL_UNORM_INT8 : CL_UNORM_INT16 };

  if (pixel->channels > 2 || !is_supported (context, &format))
    format.image_channel_order = CL_RGBA;
  return format;
}

static gboolean
is_native (const Pixel *pixel, const cl_image_format *format)
{
  const gchar *order = format->image_channel_order == CL_R ? "0445"
      : format->image_channel_order == CL_RG               ? "0145"
                                                           : "0123";

  return g_str_equal (pixel->read_order, order) &&
      pixel->white == (1U << 8 * pixel->sample_size) - 1;
}

static void
describe_copy (gconstpointer name, const GstCLTileCandidate *candidate,
    GstCLPlan *plan)
{
  plan->kernel = name;
  plan->source = gst_cl_source_plane_texels;
  plan->tile_width = candidate->limits->family == GST_CL_FAMILY_CPU ? 1024 : 32;
  plan->tile_height = 16;
  if (candidate->limits->family == GST_CL_FAMILY_GPU)
    plan->group_size = candidate->max_group_size;
}

static GstCLTiledKernel *
new_copy (const gchar *name, const Pixel *pixel, GstCLOp *op,
    GstCLPlanParams plan_params, GError **error)
{
  const GstCLTiling tiling = { .fill_plan = describe_copy,
    .shape = name,
    .preferred_size = 1,
    .preference = "" };
  g_autofree gchar *options = g_strdup_printf (
      "-DSAMPLE=%s -DWHITE=%u -DCHANNELS=%u -DREAD_ORDER=s%s -DWRITE_ORDER=s%s",
      pixel->sample_size == 1 ? "uchar" : "ushort", pixel->white,
      pixel->channels, pixel->read_order, pixel->write_order);
  const GstCLProgramSources sources = { .before = { gst_cl_source_common },
    .options = options };

  /* tile-size applies only to the user's kernel. */
  gst_cl_constraints_make_auxiliary (&plan_params.constraints);

  GstCLTiledKernel *kernel =
      gst_cl_tiled_kernel_new (&plan_params, &tiling, &sources, error);
  if (kernel != NULL)
    op->max_group_size = MAX (op->max_group_size, kernel->plan.group_size);
  return kernel;
}

static gboolean
init_plane (GstCLPlaneImage *self, GstCLOp *op, const GstCLOperand *operand,
    guint plane, const GstCLPlanParams *plan_params, cl_mem previous,
    GError **error)
{
  GstCLContext *context = plan_params->context;
  const GstCLPlaneLayout *rows = &operand->layout.planes[plane];
  const Pixel pixel = pixel_of (&operand->layout, plane);

  *self = (GstCLPlaneImage){ .size = { rows->width, rows->height, 1 } };
  if (!gst_cl_limits_check_image (&context->device.limits, self->size,
          "A kernel of your own", "Choose another device.", error))
    return FALSE;

  const cl_image_format format = choose_format (context, &pixel);
  /* The driver's copy is a memcpy() on a CPU, but slower than a kernel on a
   * GPU. */
  if (context->device.limits.family == GST_CL_FAMILY_CPU &&
      is_native (&pixel, &format))
    self->native_stride = (gsize) rows->width * rows->element_size;

  if (previous != NULL)
    clRetainMemObject (self->image = previous);
  else
    self->image =
        gst_cl_context_new_image (context, &format, self->size, error);
  if (self->image == NULL)
    return FALSE;

  self->copy =
      new_copy (operand == &op->input ? "plane_to_texels" : "texels_to_plane",
          &pixel, op, *plan_params, error);
  return self->copy != NULL;
}

gboolean
gst_cl_plane_images_init (GstCLPlaneImage *images, GstCLOp *op,
    GstCLOperand *operand, const GstCLPlanParams *plan_params,
    const GstCLPlaneImage *previous, GError **error)
{
  const GstCLLayout *layout = &operand->layout;

  operand->alignment = MAX (layout->planes[0].element_size & ~3U, 4);
  if (!gst_cl_limits_check_alloc (&plan_params->context->device.limits,
          layout->size, "A kernel of your own sees the whole frame, which",
          error))
    return FALSE;

  for (guint i = 0; i < layout->n_planes; i++) {
    if (!init_plane (&images[i], op, operand, i, plan_params,
            previous != NULL ? previous[i].image : NULL, error))
      return FALSE;
  }
  return TRUE;
}

void
gst_cl_plane_images_clear (GstCLPlaneImage *images)
{
  for (guint i = 0; i < GST_VIDEO_MAX_PLANES; i++) {
    g_clear_pointer (&images[i].image, clReleaseMemObject);
    g_clear_pointer (&images[i].copy, gst_cl_tiled_kernel_free);
  }
}

static gboolean
launch (const GstCLPlaneImage *self, GstCLCommands *commands,
    const GstCLPlane *plane, GError **error)
{
  const GstCLPlan *plan = &self->copy->plan;
  const GstCLKernelArg arguments[] = {
    GST_CL_KERNEL_ARG (cl_mem, plane->buffer),
    GST_CL_KERNEL_ARG (cl_long, (cl_long) plane->offset),
    GST_CL_KERNEL_ARG (cl_long, (cl_long) plane->stride),
    GST_CL_KERNEL_ARG (cl_mem, self->image),
  };
  const GstCLGrid grid = {
    .groups = { gst_cl_div_up (self->size[0], plan->tile_width),
        gst_cl_div_up (self->size[1], plan->tile_height), 1 },
    .group_cost = (guint64) plan->tile_width * plan->tile_height * 16,
  };

  return gst_cl_tiled_kernel_launch (self->copy, commands, arguments,
      G_N_ELEMENTS (arguments), &grid, error);
}

static const size_t origin[3] = { 0 };

gboolean
gst_cl_plane_image_blacken (GstCLPlaneImage *image, GstCLCommands *commands,
    GError **error)
{
  const cl_float zeros[4] = { 0 };
  cl_event event = NULL;
  const cl_int status = clEnqueueFillImage (commands->queue, image->image,
      zeros, origin, image->size, GST_CL_WAIT_LIST (commands), &event);

  return gst_cl_commands_record (commands, status, event, "clear an image",
      error);
}

/* A warm-up takes the kernels, since a frame may come with any stride. */
static gboolean
needs_kernel (const GstCLPlaneImage *self, const GstCLCommands *commands,
    const GstCLPlane *plane)
{
  return plane->stride != self->native_stride || commands->is_warm_up;
}

gboolean
gst_cl_plane_image_unpack (GstCLPlaneImage *image, GstCLCommands *commands,
    const GstCLPlane *plane, GError **error)
{
  cl_event event = NULL;

  if (needs_kernel (image, commands, plane))
    return launch (image, commands, plane, error);

  const cl_int status = clEnqueueCopyBufferToImage (commands->queue,
      plane->buffer, image->image, plane->offset, origin, image->size,
      GST_CL_WAIT_LIST (commands), &event);
  return gst_cl_commands_record (commands, status, event, "fill an image",
      error);
}

gboolean
gst_cl_plane_image_pack (GstCLPlaneImage *image, GstCLCommands *commands,
    const GstCLPlane *plane, GError **error)
{
  cl_event event = NULL;

  if (needs_kernel (image, commands, plane))
    return launch (image, commands, plane, error);

  const cl_int status = clEnqueueCopyImageToBuffer (commands->queue,
      image->image, plane->buffer, origin, image->size, plane->offset,
      GST_CL_WAIT_LIST (commands), &event);
  return gst_cl_commands_record (commands, status, event, "read an image",
      error);
}
