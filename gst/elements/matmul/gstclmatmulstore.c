/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclmatmulstore.h"

/* Kernels for few and for many rows pack B differently, and so do some tiles.
 */
#define MAX_PACKINGS 6

GstCLMatmulStore *
gst_cl_matmul_store_new (GstCLContext *context)
{
  GstCLMatmulStore *store = g_rc_box_new0 (GstCLMatmulStore);

  store->context = context;
  store->bias = gst_cl_constant_buffer_new (context);
  return store;
}

static void
packed_b_free (gpointer b)
{
  gst_cl_scratch_clear (&((GstCLPackedB *) b)->packed);
  g_free (b);
}

static void
store_clear (gpointer data)
{
  GstCLMatmulStore *store = data;

  g_queue_clear_full (&store->packed_bs, packed_b_free);
  gst_cl_constant_buffer_unref (store->bias);
  gst_cl_scratch_clear (&store->a_copy);
  gst_cl_scratch_clear (&store->partial_sums);
}

void
gst_cl_matmul_store_unref (GstCLMatmulStore *store)
{
  g_rc_box_release_full (store, store_clear);
}

static gint
compare_packing (gconstpointer packed_b, gconstpointer shape)
{
  const GstCLPackShape *a = &((const GstCLPackedB *) packed_b)->shape;
  const GstCLPackShape *b = shape;

  return !(gst_cl_pack_shape_has_same_input (a, b) &&
      a->transposed == b->transposed && a->widen == b->widen &&
      a->packing.width == b->packing.width &&
      a->packing.depth == b->packing.depth &&
      a->packing.order == b->packing.order &&
      a->packing.tf32_parts == b->packing.tf32_parts);
}

static guint64
get_total_size (const GstCLMatmulStore *store)
{
  guint64 size = 0;

  for (GList *link = store->packed_bs.head; link != NULL; link = link->next)
    size += gst_cl_pack_shape_get_size (&((GstCLPackedB *) link->data)->shape);
  return size;
}

GstCLPackedB *
gst_cl_matmul_store_get_b (GstCLMatmulStore *store, const GstCLPackShape *shape)
{
  GQueue *all = &store->packed_bs;
  GList *link = g_queue_find_custom (all, shape, compare_packing);

  if (link != NULL) {
    g_queue_unlink (all, link);
    g_queue_push_head_link (all, link);
    return link->data;
  }

  /* Together they take no more than the largest B could take alone. */
  GstCLPackedB *b = g_new0 (GstCLPackedB, 1);
  b->shape = *shape;
  g_queue_push_head (all, b);
  while (all->length > MAX_PACKINGS ||
      (all->length > 1 &&
          get_total_size (store) > store->context->device.limits.max_alloc))
    packed_b_free (g_queue_pop_tail (all));
  return b;
}
