/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclimagepair.h"

#include "gstclsources.h"

/* Swizzle digits, as in kernels/kernel/plane-texels.cl. */
#define ZERO '4'
#define ONE '5'

typedef struct
{
  guint sample_size;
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
  Pixel pixel = {
    .sample_size = sample_size,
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

  return g_str_equal (pixel->read_order, order);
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
      pixel->sample_size == 1 ? "uchar" : "ushort",
      (1U << 8 * pixel->sample_size) - 1, pixel->channels, pixel->read_order,
      pixel->write_order);
  const GstCLProgramSources sources = { .before = { gst_cl_source_common },
    .options = options };

  /* tile-size applies only to the user's kernel. */
  plan_params.constraints.tile_size = 0;

  GstCLTiledKernel *kernel =
      gst_cl_tiled_kernel_new (&plan_params, &tiling, &sources, error);
  if (kernel != NULL)
    op->max_group_size = MAX (op->max_group_size, kernel->plan.group_size);
  return kernel;
}

gboolean
gst_cl_image_pair_init (GstCLImagePair *images, GstCLOp *op, guint plane,
    const GstCLPlanParams *plan_params, const GstCLImagePair *previous,
    GError **error)
{
  GstCLContext *context = plan_params->context;
  const GstCLPlaneLayout *rows = &op->input.layout.planes[plane];
  const Pixel pixel = pixel_of (&op->input.layout, plane);

  *images = (GstCLImagePair){ .size = { rows->width, rows->height, 1 } };
  if (!gst_cl_limits_check_image (&context->device.limits, images->size,
          "A kernel of your own", "Choose another device.", error))
    return FALSE;

  const cl_image_format format = choose_format (context, &pixel);
  /* The driver's copy is a memcpy() on a CPU, but slower than a kernel on a
   * GPU. */
  if (context->device.limits.family == GST_CL_FAMILY_CPU &&
      is_native (&pixel, &format))
    images->native_stride = (gsize) rows->width * rows->element_size;

  if (previous != NULL) {
    clRetainMemObject (images->source = previous->source);
    clRetainMemObject (images->target = previous->target);
  } else {
    images->source =
        gst_cl_context_new_image (context, &format, images->size, error);
    if (images->source != NULL)
      images->target =
          gst_cl_context_new_image (context, &format, images->size, error);
    if (images->target == NULL)
      return FALSE;
  }

  images->unpack =
      new_copy ("plane_to_texels", &pixel, op, *plan_params, error);
  if (images->unpack != NULL)
    images->pack =
        new_copy ("texels_to_plane", &pixel, op, *plan_params, error);
  return images->pack != NULL;
}

void
gst_cl_image_pair_clear (GstCLImagePair *images)
{
  g_clear_pointer (&images->source, clReleaseMemObject);
  g_clear_pointer (&images->target, clReleaseMemObject);
  g_clear_pointer (&images->unpack, gst_cl_tiled_kernel_free);
  g_clear_pointer (&images->pack, gst_cl_tiled_kernel_free);
}

static gboolean
launch (const GstCLImagePair *self, GstCLTiledKernel *kernel, cl_mem image,
    GstCLCommands *commands, const GstCLPlane *plane, GError **error)
{
  const GstCLPlan *plan = &kernel->plan;
  const GstCLKernelArg arguments[] = {
    GST_CL_KERNEL_ARG (cl_mem, plane->buffer),
    GST_CL_KERNEL_ARG (cl_long, (cl_long) plane->offset),
    GST_CL_KERNEL_ARG (cl_long, (cl_long) plane->stride),
    GST_CL_KERNEL_ARG (cl_mem, image),
  };
  const GstCLGrid grid = {
    .groups = { gst_cl_div_up (self->size[0], plan->tile_width),
        gst_cl_div_up (self->size[1], plan->tile_height), 1 },
    .group_cost = (guint64) plan->tile_width * plan->tile_height * 16,
  };

  return gst_cl_tiled_kernel_launch (kernel, commands, arguments,
      G_N_ELEMENTS (arguments), &grid, error);
}

static const size_t origin[3] = { 0 };

/* What a kernel leaves unwritten must not show an earlier frame. */
static gboolean
blacken (GstCLImagePair *self, GstCLCommands *commands, GError **error)
{
  const cl_float zeros[4] = { 0 };
  cl_event event = NULL;
  const cl_int status = clEnqueueFillImage (commands->queue, self->target,
      zeros, origin, self->size, GST_CL_WAIT_LIST (commands), &event);

  return gst_cl_commands_record (commands, status, event, "clear an image",
      error);
}

/* A warm-up takes the kernels, since a frame may come with any stride. */
static gboolean
needs_kernel (const GstCLImagePair *self, const GstCLCommands *commands,
    const GstCLPlane *plane)
{
  return plane->stride != self->native_stride || commands->is_warm_up;
}

gboolean
gst_cl_image_pair_unpack (GstCLImagePair *images, GstCLCommands *commands,
    const GstCLPlane *plane, GError **error)
{
  cl_event event = NULL;

  if (!blacken (images, commands, error))
    return FALSE;
  if (needs_kernel (images, commands, plane))
    return launch (images, images->unpack, images->source, commands, plane,
        error);

  const cl_int status = clEnqueueCopyBufferToImage (commands->queue,
      plane->buffer, images->source, plane->offset, origin, images->size,
      GST_CL_WAIT_LIST (commands), &event);
  return gst_cl_commands_record (commands, status, event, "fill an image",
      error);
}

gboolean
gst_cl_image_pair_pack (GstCLImagePair *images, GstCLCommands *commands,
    const GstCLPlane *plane, GError **error)
{
  cl_event event = NULL;

  if (needs_kernel (images, commands, plane))
    return launch (images, images->pack, images->target, commands, plane,
        error);

  const cl_int status = clEnqueueCopyImageToBuffer (commands->queue,
      images->target, plane->buffer, origin, images->size, plane->offset,
      GST_CL_WAIT_LIST (commands), &event);
  return gst_cl_commands_record (commands, status, event, "read an image",
      error);
}
