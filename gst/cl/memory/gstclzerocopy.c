/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclzerocopy.h"

/* The alignment that malloc() gives and every kernel's arguments need. A CPU
 * does not need the larger one that its driver reports. */
#define CPU_HOST_ALIGNMENT 16

typedef struct
{
  GstBuffer *buffer;
  GstMapInfo map;
} MappedBuffer;

guint
gst_cl_host_alignment (const GstCLDevice *device)
{
  return device->kind == GST_CL_DEVICE_CPU
      ? CPU_HOST_ALIGNMENT
      : MAX (device->limits.host_alignment, CPU_HOST_ALIGNMENT);
}

static void
mapped_buffer_free (gpointer data)
{
  MappedBuffer *mapped = data;

  gst_memory_unmap (mapped->map.memory, &mapped->map);
  gst_buffer_unref (mapped->buffer);
  g_free (mapped);
}

static GstMemory *
wrap (GstCLContext *context, MappedBuffer *mapped)
{
  const GstMapInfo *map = &mapped->map;

  if ((guintptr) map->data % gst_cl_host_alignment (&context->device) != 0)
    return NULL;

  cl_mem handle =
      clCreateBuffer (context->handle, CL_MEM_USE_HOST_PTR | CL_MEM_READ_ONLY,
          GST_ROUND_UP_4 (map->size), map->data, NULL);
  if (handle == NULL)
    return NULL;

  GstMemory *memory = gst_cl_memory_new_wrapped (context, handle, 0, map->size,
      NULL, mapped_buffer_free, mapped, NULL);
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

  MappedBuffer *mapped = g_new (MappedBuffer, 1);
  *mapped = (MappedBuffer){ gst_buffer_ref (buffer), map };

  GstMemory *memory = wrap (context, mapped);
  if (memory == NULL)
    mapped_buffer_free (mapped);
  return memory;
}
