/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Images for the benchmark's own kernels. */

#include "bridge.h"
#include "export.h"

/* Of @pixels, which have 1, 2 or 4 @channels of a byte. */
EXPORT (cl_mem, bridge_image,
    (gpointer pixels, gsize width, gsize height, guint channels))
{
  static const cl_channel_order orders[] = { 0, CL_R, CL_RG, 0, CL_RGBA };
  const cl_image_format format = { orders[channels], CL_UNORM_INT8 };
  const cl_image_desc description = { .image_type = CL_MEM_OBJECT_IMAGE2D,
    .image_width = width,
    .image_height = height };
  cl_int status;
  cl_mem image = clCreateImage (target.context->handle,
      CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, &format, &description, pixels,
      &status);

  require (gst_cl_check (status, "allocate an image", &failure));
  return image;
}

/* Queues a copy of the pixels that start at @offset in @from. */
EXPORT (void, bridge_fill_image,
    (cl_mem image, cl_mem from, gsize offset, gsize width, gsize height))
{
  const size_t origin[] = { 0, 0, 0 };
  const size_t region[] = { width, height, 1 };
  const cl_int status = clEnqueueCopyBufferToImage (*bridge_queue (), from,
      image, offset, origin, region, 0, NULL, next_event ());

  require (gst_cl_check (status, "fill an image", &failure));
}

/* For an argument after the input and the output of bridge_launch(). */
EXPORT (void, bridge_set_image, (cl_kernel kernel, guint index, cl_mem image))
{
  require (gst_cl_check (clSetKernelArg (kernel, index, sizeof image, &image),
      "set an image argument", &failure));
}

EXPORT (void, bridge_free_image, (cl_mem image))
{
  clReleaseMemObject (image);
}
