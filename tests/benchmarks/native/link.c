/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The rate of PCIe itself, for product.py: plain OpenCL copies between pinned
 * memory and the device, with none of the product's code. */

#include <CL/cl.h>
#include <glib.h>
#include <string.h>

#include "export.h"

/* Each way, as a pipeline's pools have. */
#define N_BUFFERS 4

enum
{
  UP,
  DOWN,
};

typedef struct
{
  size_t sizes[2];
  cl_command_queue queues[2];
  cl_mem device[2][N_BUFFERS];
  cl_mem pinned[2][N_BUFFERS];
  void *host[2][N_BUFFERS];
} Link;

static void
require (cl_int status)
{
  if (status != CL_SUCCESS)
    g_error ("OpenCL failed on a copy over PCIe, with %d.", status);
}

static void
allocate (Link *link, cl_context context, guint way, guint i, const void *data)
{
  const size_t size = link->sizes[way];
  cl_int status;

  link->device[way][i] =
      clCreateBuffer (context, CL_MEM_READ_WRITE, size, NULL, &status);
  require (status);
  link->pinned[way][i] =
      clCreateBuffer (context, CL_MEM_ALLOC_HOST_PTR, size, NULL, &status);
  require (status);
  link->host[way][i] =
      clEnqueueMapBuffer (link->queues[way], link->pinned[way][i], CL_TRUE,
          CL_MAP_READ | CL_MAP_WRITE, 0, size, 0, NULL, NULL, &status);
  require (status);

  if (way == UP)
    memcpy (link->host[way][i], data, size);
  else
    require (clEnqueueWriteBuffer (link->queues[way], link->device[way][i],
        CL_TRUE, 0, size, data, 0, NULL, NULL));
}

/* On the device of @queue. Both ways will carry the start of @data. */
EXPORT (Link *, bridge_link_open,
    (cl_command_queue * queue, const void *data, size_t up_size,
        size_t down_size))
{
  Link *link = g_new0 (Link, 1);
  cl_context context;
  cl_device_id device;
  cl_int status;

  require (clGetCommandQueueInfo (*queue, CL_QUEUE_CONTEXT, sizeof context,
      &context, NULL));
  require (clGetCommandQueueInfo (*queue, CL_QUEUE_DEVICE, sizeof device,
      &device, NULL));
  link->sizes[UP] = up_size;
  link->sizes[DOWN] = down_size;
  for (guint way = UP; way <= DOWN; way++) {
    link->queues[way] = clCreateCommandQueue (context, device, 0, &status);
    require (status);
    for (guint i = 0; i < N_BUFFERS; i++)
      allocate (link, context, way, i, data);
  }
  return link;
}

/* Copies @count times each way that is asked for, both at once. */
EXPORT (void, bridge_link_copy,
    (Link * link, gboolean up, gboolean down, guint count))
{
  for (guint i = 0; i < count; i++) {
    if (up)
      require (clEnqueueWriteBuffer (link->queues[UP],
          link->device[UP][i % N_BUFFERS], CL_FALSE, 0, link->sizes[UP],
          link->host[UP][i % N_BUFFERS], 0, NULL, NULL));
    if (down)
      require (clEnqueueReadBuffer (link->queues[DOWN],
          link->device[DOWN][i % N_BUFFERS], CL_FALSE, 0, link->sizes[DOWN],
          link->host[DOWN][i % N_BUFFERS], 0, NULL, NULL));
    require (clFlush (link->queues[UP]));
    require (clFlush (link->queues[DOWN]));
  }
  require (clFinish (link->queues[UP]));
  require (clFinish (link->queues[DOWN]));
}

/* Puts what has gone up in @both, and after it what has come down. */
EXPORT (void, bridge_link_read, (Link * link, guint8 *both))
{
  require (clEnqueueReadBuffer (link->queues[UP], link->device[UP][0], CL_TRUE,
      0, link->sizes[UP], both, 0, NULL, NULL));
  memcpy (both + link->sizes[UP], link->host[DOWN][0], link->sizes[DOWN]);
}

EXPORT (void, bridge_link_close, (Link * link))
{
  for (guint way = UP; way <= DOWN; way++) {
    for (guint i = 0; i < N_BUFFERS; i++) {
      clEnqueueUnmapMemObject (link->queues[way], link->pinned[way][i],
          link->host[way][i], 0, NULL, NULL);
      clReleaseMemObject (link->pinned[way][i]);
      clReleaseMemObject (link->device[way][i]);
    }
    clFinish (link->queues[way]);
    clReleaseCommandQueue (link->queues[way]);
  }
  g_free (link);
}
