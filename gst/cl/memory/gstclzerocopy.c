/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclzerocopy.h"

/* What malloc() gives, and what any kernel argument needs. A processor has no
 * use for the wider alignment that its driver reports. */
#define CPU_HOST_ALIGNMENT 16

typedef struct
{
  GstBuffer *buffer;
  GstMapInfo map;
} Borrowed;

guint
gst_cl_host_alignment (const GstCLDevice *device)
{
  return device->kind == GST_CL_DEVICE_CPU
      ? CPU_HOST_ALIGNMENT
      : MAX (device->limits.host_alignment, CPU_HOST_ALIGNMENT);
}

static void
give_back (gpointer data)
{
  Borrowed *borrowed = data;

  gst_memory_unmap (borrowed->map.memory, &borrowed->map);
  gst_buffer_unref (borrowed->buffer);
  g_free (borrowed);
}

static GstMemory *
wrap (GstCLContext *context, Borrowed *borrowed)
{
  const GstMapInfo *map = &borrowed->map;

  if ((guintptr) map->data % gst_cl_host_alignment (&context->device) != 0)
    return NULL;

  cl_mem handle =
      clCreateBuffer (context->handle, CL_MEM_USE_HOST_PTR | CL_MEM_READ_ONLY,
          GST_ROUND_UP_4 (map->size), map->data, NULL);
  if (handle == NULL)
    return NULL;

  GstMemory *memory = gst_cl_memory_new_wrapped (context, handle, 0, map->size,
      NULL, give_back, borrowed, NULL);
  clReleaseMemObject (handle);
  if (memory != NULL)
    gst_cl_memory_adopt_host (memory, map->data);
  return memory;
}

GstMemory *
gst_cl_memory_wrap_host_buffer (GstCLContext *context, GstBuffer *buffer)
{
  GstMapInfo map;

  if (!context->device.limits.unified_memory ||
      gst_buffer_n_memory (buffer) != 1 ||
      !gst_memory_map (gst_buffer_peek_memory (buffer, 0), &map, GST_MAP_READ))
    return NULL;

  Borrowed *borrowed = g_new (Borrowed, 1);
  *borrowed = (Borrowed){ gst_buffer_ref (buffer), map };

  GstMemory *memory = wrap (context, borrowed);
  if (memory == NULL)
    give_back (borrowed);
  return memory;
}
