/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclbuffermap.h"

#include <string.h>

#include "gstclstorage.h"

const GstVideoCropMeta *
gst_cl_buffer_get_pending_crop (GstBuffer *buffer, guint width, guint height)
{
  const GstVideoMeta *meta = gst_buffer_get_video_meta (buffer);
  const GstVideoCropMeta *crop = gst_buffer_get_video_crop_meta (buffer);

  return meta != NULL && crop != NULL && crop->width == width &&
          crop->height == height && (guint64) crop->x + width <= meta->width &&
          (guint64) crop->y + height <= meta->height
      ? crop
      : NULL;
}

const GstVideoCropMeta *
gst_cl_buffer_get_crop_origin (GstBuffer *buffer, const GstCLLayout *layout,
    guint corner[2])
{
  const GstVideoCropMeta *crop = layout->format != GST_VIDEO_FORMAT_UNKNOWN
      ? gst_cl_buffer_get_pending_crop (buffer, layout->width, layout->height)
      : NULL;
  const GstCLPlaneLayout *luma = &layout->planes[0];

  corner[0] = crop != NULL ? crop->x >> luma->x_shift << luma->x_shift : 0;
  corner[1] = crop != NULL ? crop->y >> luma->y_shift << luma->y_shift : 0;
  return crop;
}

static gboolean
locate_plane (GstCLBufferMap *self, const GstCLLayout *layout, guint plane,
    const GstVideoMeta *meta)
{
  const GstCLPlaneLayout *geometry = &layout->planes[plane];
  const GstVideoCropMeta *crop = meta != NULL
      ? gst_cl_buffer_get_pending_crop (self->buffer, layout->width,
            layout->height)
      : NULL;
  const gsize size = gst_buffer_get_size (self->buffer);
  GstCLPlaneSpan *span = &self->spans[plane];
  gsize start = meta != NULL ? meta->offset[plane] : geometry->offset;

  span->row_size = (gsize) geometry->width * geometry->element_size;
  span->rows = geometry->height * layout->batch;
  span->stride = meta != NULL ? meta->stride[plane] : (gssize) geometry->stride;
  if (crop != NULL)
    start += (gsize) (crop->y >> geometry->y_shift) * span->stride +
        (gsize) (crop->x >> geometry->x_shift) * geometry->element_size;

  const gsize to_last_row = (span->rows - 1) * ABS (span->stride);
  if (span->stride < 0)
    start -= to_last_row;
  span->size = to_last_row + span->row_size;

  if (start > size || span->size > size - start)
    return FALSE;

  /* gst_buffer_find_memory() counts in 32 bits, which a matrix can exceed. A
   * matrix always fills its buffer, so it needs no search. */
  if (span->size == size)
    span->n_memories = gst_buffer_n_memory (self->buffer);
  else if (!gst_buffer_find_memory (self->buffer, start, span->size,
               &span->index, &span->n_memories, &span->offset))
    return FALSE;

  span->available = gst_buffer_get_sizes_range (self->buffer, span->index,
                        (gint) span->n_memories, NULL, NULL) -
      span->offset;
  return TRUE;
}

static gboolean
has_room_for_a_row (const GstCLBufferMap *self, const GstCLPlaneSpan *span)
{
  const gsize size = span->size + span->stride;

  for (guint i = 0; i < self->n_planes; i++) {
    const GstCLPlaneSpan *other = &self->spans[i];

    if (other->index == span->index && other->offset > span->offset &&
        other->offset < span->offset + size)
      return FALSE;
  }
  return span->stride >= (gssize) span->row_size && size <= span->available;
}

gboolean
gst_cl_buffer_map_locate (GstCLBufferMap *mapping, GstBuffer *buffer,
    const GstCLLayout *layout, GError **error)
{
  const gboolean is_video = layout->format != GST_VIDEO_FORMAT_UNKNOWN;
  const GstVideoMeta *meta =
      is_video ? gst_buffer_get_video_meta (buffer) : NULL;
  const gsize size = gst_buffer_get_size (buffer);
  gboolean found = is_video || size == layout->size;

  *mapping = (GstCLBufferMap){ .buffer = buffer, .n_planes = layout->n_planes };
  if (meta != NULL &&
      (meta->n_planes < layout->n_planes || meta->width < layout->width ||
          meta->height < layout->height)) {
    g_set_error (error, GST_CL_ERROR, GST_CL_ERROR_DATA,
        "A buffer's GstVideoMeta says %s at %ux%u, but its caps say %s at "
        "%ux%u. Correct the caps or the source.",
        gst_video_format_to_string (meta->format), meta->width, meta->height,
        gst_video_format_to_string (layout->format), layout->width,
        layout->height);
    return FALSE;
  }

  for (guint i = 0; found && i < layout->n_planes; i++)
    found = locate_plane (mapping, layout, i, meta);
  for (guint i = 0; found && i < layout->n_planes; i++)
    mapping->spans[i].has_spare_row = layout->planes[i].has_spare_row &&
        has_room_for_a_row (mapping, &mapping->spans[i]);
  if (!found)
    g_set_error (error, GST_CL_ERROR, GST_CL_ERROR_DATA,
        "A buffer has %" G_GSIZE_FORMAT " bytes, but its caps call for "
        "%" G_GSIZE_FORMAT "%s. Correct the caps or the source.",
        size, layout->size,
        meta != NULL ? " and its GstVideoMeta reaches outside it" : "");
  return found;
}

gboolean
gst_cl_fail_to_map (GError **error)
{
  g_set_error_literal (error, GST_CL_ERROR, GST_CL_ERROR_DRIVER,
      "A buffer could not be mapped. GST_DEBUG=2 shows the cause.");
  return FALSE;
}

gboolean
gst_cl_map_memory (GstMemory *memory, GstMapInfo *map, GstMapFlags flags,
    GError **error)
{
  if (gst_memory_map (memory, map, flags))
    return TRUE;
  if (gst_cl_is_memory (memory) &&
      !gst_cl_memory_check_latest_map (memory, error))
    return FALSE;
  return gst_cl_fail_to_map (error);
}

/* Maps the memories rather than the buffer: mapping a range of a writable
 * buffer would merge its memories, and invalidate the planes' locations. */
gboolean
gst_cl_buffer_map_map (GstCLBufferMap *mapping, GstMapFlags flags,
    GError **error)
{
  for (guint i = 0; i < mapping->n_planes; i++) {
    GstCLPlaneSpan *span = &mapping->spans[i];

    if ((flags & GST_MAP_WRITE) && span->n_memories != 1) {
      g_set_error_literal (error, GST_CL_ERROR, GST_CL_ERROR_DATA,
          "Downstream's pool splits a plane over several memories. Put a "
          "videoconvert before that element.");
      return FALSE;
    }

    GstMemory *memory = gst_buffer_get_memory_range (mapping->buffer,
        span->index, (gint) span->n_memories);
    if (memory == NULL)
      return gst_cl_fail_to_map (error);
    if (!gst_cl_map_memory (memory, &span->map, flags, error)) {
      gst_memory_unref (memory);
      span->map.memory = NULL;
      return FALSE;
    }
  }
  return TRUE;
}

void
gst_cl_buffer_map_clear (GstCLBufferMap *mapping)
{
  for (guint i = 0; i < mapping->n_planes; i++) {
    GstMemory *memory = mapping->spans[i].map.memory;

    if (memory != NULL) {
      gst_memory_unmap (memory, &mapping->spans[i].map);
      gst_memory_unref (memory);
    }
  }
  mapping->n_planes = 0;
}

guint8 *
gst_cl_plane_span_lowest_byte (const GstCLPlaneSpan *span)
{
  return span->map.data + span->offset;
}

guint8 *
gst_cl_plane_span_first_row (const GstCLPlaneSpan *span)
{
  return gst_cl_plane_span_lowest_byte (span) +
      (span->stride < 0 ? span->size - span->row_size : 0);
}

void
gst_cl_buffer_map_fill_spare_rows (const GstCLBufferMap *mapping)
{
  for (guint i = 0; i < mapping->n_planes; i++) {
    const GstCLPlaneSpan *span = &mapping->spans[i];
    guint8 *rows = gst_cl_plane_span_first_row (span);

    if (span->has_spare_row)
      memcpy (rows + span->rows * span->stride,
          rows + gst_cl_plane_span_row_to_repeat (span) * span->stride,
          span->row_size);
  }
}
