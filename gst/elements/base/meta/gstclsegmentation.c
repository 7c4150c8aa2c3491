/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclsegmentation.h"

#include <string.h>

/* Each run takes 64 bytes of the region table, which is uploaded every
 * frame. */
#define MAX_RUNS 16384

typedef struct
{
  GstBuffer *buffer;
  GstMapInfo map;
  GstVideoFormat format;
  const guint8 *first_row;
  gsize stride;
  gsize id_size;
  guint size[2];
} Mask;

static void
mask_unmap (Mask *mask)
{
  if (mask->buffer != NULL)
    gst_buffer_unmap (mask->buffer, &mask->map);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Mask, mask_unmap)

/* yolosegtensordec in GStreamer 1.28 shrinks the video meta of a pooled buffer
 * and writes packed rows, but leaves the pool's stride in the meta. */
static gboolean
has_stale_stride (GstBuffer *buffer, const GstVideoMeta *meta, gsize row_size)
{
  GstCaps *caps = NULL;
  gint width = 0;

  if (buffer->pool == NULL || (gsize) meta->stride[0] == row_size)
    return FALSE;

  g_autoptr (GstStructure) config = gst_buffer_pool_get_config (buffer->pool);
  gst_buffer_pool_config_get_params (config, &caps, NULL, NULL, NULL);
  return caps != NULL &&
      gst_structure_get_int (gst_caps_get_structure (caps, 0), "width",
          &width) &&
      (guint) width != meta->width;
}

static gsize
id_size_of (GstVideoFormat format)
{
  if (format == GST_VIDEO_FORMAT_GRAY16_LE ||
      format == GST_VIDEO_FORMAT_GRAY16_BE)
    return 2;
  return format == GST_VIDEO_FORMAT_GRAY8 ? 1 : 0;
}

static gboolean
mask_map (Mask *mask, GstBuffer *buffer)
{
  const GstVideoMeta *meta =
      buffer != NULL ? gst_buffer_get_video_meta (buffer) : NULL;

  if (meta == NULL || meta->height == 0 || meta->stride[0] <= 0)
    return FALSE;

  const gsize size = gst_buffer_get_size (buffer);
  const gsize row_size = meta->width * id_size_of (meta->format);
  if (row_size == 0 || row_size > (gsize) meta->stride[0] ||
      meta->offset[0] > size ||
      (guint64) (meta->height - 1) * meta->stride[0] + row_size >
          size - meta->offset[0] ||
      has_stale_stride (buffer, meta, row_size) ||
      !gst_buffer_map (buffer, &mask->map, GST_MAP_READ))
    return FALSE;

  *mask = (Mask){ buffer, mask->map, meta->format,
    mask->map.data + meta->offset[0], meta->stride[0],
    id_size_of (meta->format), { meta->width, meta->height } };
  return TRUE;
}

static const guint8 *
id_at (const Mask *mask, guint x, guint y)
{
  return mask->first_row + y * mask->stride + x * mask->id_size;
}

static gboolean
is_marked (const Mask *mask, guint x, guint y)
{
  const guint8 *id = id_at (mask, x, y);

  return (id[0] | id[mask->id_size - 1]) != 0;
}

/* Adds the mask's pixels from @first up to @end, if any are within @box. */
static void
add_run (GArray *runs, const Mask *mask, const guint first[2],
    const guint end[2], const GstCLRectangle *place, const GstCLRectangle *box)
{
  GstCLRectangle run;

  for (guint axis = 0; axis < 2; axis++) {
    const gdouble origin =
        (place->start[axis] - box->start[axis]) / box->length[axis];
    const gdouble step =
        place->length[axis] / mask->size[axis] / box->length[axis];

    run.start[axis] = MAX (origin + first[axis] * step, 0);
    run.length[axis] = MIN (origin + end[axis] * step, 1) - run.start[axis];
    /* A shorter length is the rounding error of a run that ends where the box
     * begins. */
    if (!(run.length[axis] > 1e-12))
      return;
  }
  g_array_append_val (runs, run);
}

GArray *
gst_cl_segmentation_from_mask (GstBuffer *mask, const GstCLRectangle *place,
    const GstCLRectangle *box)
{
  g_autoptr (GArray) runs = g_array_new (FALSE, FALSE, sizeof (GstCLRectangle));
  g_auto (Mask) ids = { 0 };

  if (!mask_map (&ids, mask))
    return NULL;

  for (guint y = 0; y < ids.size[1] && runs->len <= MAX_RUNS; y++) {
    for (guint x = 0; x < ids.size[0]; x++) {
      const guint first[2] = { x, y };

      while (x < ids.size[0] && is_marked (&ids, x, y))
        x++;
      if (x > first[0])
        add_run (runs, &ids, first, (const guint[]){ x, y + 1 }, place, box);
    }
  }
  return runs->len > 0 && runs->len <= MAX_RUNS ? g_steal_pointer (&runs)
                                                : NULL;
}

GstBuffer *
gst_cl_segmentation_permute_mask (GstBuffer *mask,
    const GstCLPermutation *permutation)
{
  g_auto (Mask) ids = { 0 };

  if (mask != NULL && gst_cl_permutation_is_identity (permutation))
    return gst_buffer_ref (mask);
  if (!mask_map (&ids, mask))
    return NULL;

  const guint size[2] = { ids.size[permutation->source[0]],
    ids.size[permutation->source[1]] };
  const gsize stride = GST_ROUND_UP_4 (size[0] * ids.id_size);
  guint8 *data = g_malloc0_n (size[1], stride);
  guint to[2];

  for (to[1] = 0; to[1] < size[1]; to[1]++) {
    for (to[0] = 0; to[0] < size[0]; to[0]++) {
      guint from[2] = { 0 };

      for (guint axis = 0; axis < 2; axis++)
        from[permutation->source[axis]] =
            permutation->reversed[axis] ? size[axis] - 1 - to[axis] : to[axis];
      memcpy (data + to[1] * stride + to[0] * ids.id_size,
          id_at (&ids, from[0], from[1]), ids.id_size);
    }
  }

  GstBuffer *permuted = gst_buffer_new_wrapped (data, size[1] * stride);
  gst_buffer_add_video_meta (permuted, GST_VIDEO_FRAME_FLAG_NONE, ids.format,
      size[0], size[1]);
  return permuted;
}
