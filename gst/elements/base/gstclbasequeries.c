/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the element tells its neighbours: which caps it takes and gives, and the
 * ALLOCATION query both ways. */

#include "gstclallocationmeta.h"
#include "gstclsidepads.h"

static GstCaps *
get_template_caps (GstBaseTransform *base, GstPadDirection direction)
{
  return gst_pad_get_pad_template_caps (
      direction == GST_PAD_SINK ? base->sinkpad : base->srcpad);
}

/* The two sides may spell a tensor's dimensions differently. */
static GstCaps *
keep_caps (const GstCaps *caps)
{
  GstCaps *kept = gst_caps_copy (caps);

  for (guint i = 0; i < gst_caps_get_size (kept); i++)
    gst_matrix_structure_respell (gst_caps_get_structure (kept, i), NULL, 0);
  return kept;
}

static GstCaps *
transform_caps (GstBaseTransform *base, GstPadDirection direction,
    GstCaps *caps, GstCaps *filter)
{
  GstCLBaseTransform *self = GST_CL_BASE_TRANSFORM (base);
  g_autoptr (GstCaps) given = gst_caps_is_any (caps)
      ? get_template_caps (base, direction)
      : gst_caps_ref (caps);
  g_autoptr (GstCaps) mapped = CLASS_OF (self)->map_caps != NULL
      ? CLASS_OF (self)->map_caps (self, direction, given)
      : keep_caps (given);

  /* A link that fails cannot say why, so shapes are compared only later. */
  for (guint i = 0;
       GST_STATE (self) == GST_STATE_NULL && i < gst_caps_get_size (mapped);
       i++)
    gst_structure_remove_field (gst_caps_get_structure (mapped, i),
        "dimensions");

  g_autoptr (GstCaps) both = gst_cl_caps_in_both_memories (mapped);
  return filter != NULL
      ? gst_caps_intersect_full (filter, both, GST_CAPS_INTERSECT_FIRST)
      : g_steal_pointer (&both);
}

/* Prefers plain caps, which every stock element links to. */
static GstCaps *
fixate_caps (GstBaseTransform *base, GstPadDirection direction, GstCaps *caps,
    GstCaps *other)
{
  /* A tensor keeps its rank, whatever order downstream has answered in. */
  if (gst_matrix_caps_is_matrix (other)) {
    g_autoptr (GstCaps) taken = other;
    g_autoptr (GstCaps) offer = transform_caps (base, direction, caps, NULL);

    other = gst_matrix_caps_choose (offer, taken);
  }

  for (guint i = 0; i < gst_caps_get_size (other); i++) {
    if (!gst_cl_caps_have_feature (other, i)) {
      GstCaps *plain = gst_caps_copy_nth (other, i);

      gst_caps_unref (other);
      return gst_caps_fixate (plain);
    }
  }
  return gst_caps_is_empty (other) ? other : gst_caps_fixate (other);
}

/* Bad tensor caps are accepted here, so that set_caps can say what is wrong. */
static gboolean
accept_caps (GstBaseTransform *base, GstPadDirection direction, GstCaps *caps)
{
  g_autoptr (GstCaps) template = get_template_caps (base, direction);

  if (gst_matrix_caps_is_matrix (caps))
    return gst_caps_can_intersect (caps, template);
  return PARENT_CLASS->accept_caps (base, direction, caps);
}

static gboolean
propose_allocation (GstBaseTransform *base, GstQuery *decide_query,
    GstQuery *query)
{
  GstCLBaseTransform *self = GST_CL_BASE_TRANSFORM (base);

  if (!gst_base_transform_is_passthrough (base)) {
    if (CLASS_OF (self)->takes_crop_meta)
      gst_cl_allocation_meta_offer_crop (query, base->sinkpad);
    return gst_cl_propose_allocation (self->context, query);
  }

  /* Passthrough can end with any buffer, and not every kernel can crop. */
  const gboolean answered = gst_pad_peer_query (base->srcpad, query);
  gst_cl_allocation_meta_remove (query, GST_VIDEO_CROP_META_API_TYPE);
  if (!gst_cl_allocation_meta_allows_padding (query, base->srcpad))
    gst_cl_allocation_meta_forbid_padding (query);
  if (gst_query_find_allocation_meta (query, GST_VIDEO_META_API_TYPE, NULL))
    self->priv->must_remove_padding = FALSE;
  return answered;
}

static gboolean
decide_allocation (GstBaseTransform *base, GstQuery *query)
{
  GstCLBaseTransform *self = GST_CL_BASE_TRANSFORM (base);
  g_autoptr (GError) error = NULL;
  const gboolean decided = gst_cl_output_pool_decide (&self->pool,
      self->context, base->srcpad, query, &error);

  if (!decided)
    GST_CL_POST_ERROR (self, error);
  /* A flush takes downstream's answer away, so it is asked again. */
  if (GST_PAD_IS_FLUSHING (base->srcpad))
    gst_pad_mark_reconfigure (base->srcpad);
  self->priv->must_remove_padding = !self->pool.takes_padding;
  return decided;
}

static gboolean
has_thread (GstCLBaseTransform *self)
{
  return self->priv->input_queue != NULL &&
      gst_cl_input_queue_is_used (self->priv->input_queue);
}

static gboolean
query_allocation (GstCLBaseTransform *self, GstQuery *query)
{
  /* It gets through to a pad that is no longer active, and would negotiate. */
  if (!gst_cl_base_transform_is_started (self))
    return FALSE;
  /* GstBaseTransform would first renegotiate, which with side inputs is left to
   * the next buffer. */
  if (self->priv->held_caps != NULL)
    self->priv->must_remove_padding = TRUE;
  else if (!has_thread (self) || self->op == NULL)
    return PARENT_CLASS->query (GST_BASE_TRANSFORM (self), GST_PAD_SINK, query);
  return gst_cl_propose_allocation (self->context, query);
}

/* Neighbours are asked without the shapes of tensors, which they may spell
 * differently. */
static gboolean
query_caps_once (GstBaseTransform *base, GstPadDirection direction,
    GstQuery *query)
{
  GstCaps *filter = NULL;
  GstCaps *result;

  if (GST_QUERY_TYPE (query) == GST_QUERY_CAPS)
    gst_query_parse_caps (query, &filter);
  if (filter == NULL || !gst_matrix_caps_is_matrix (filter))
    return PARENT_CLASS->query (base, direction, query);

  g_autoptr (GstCaps) shapeless = gst_matrix_caps_drop_shapes (filter);
  g_autoptr (GstQuery) wider = gst_query_new_caps (shapeless);
  if (!PARENT_CLASS->query (base, direction, wider))
    return FALSE;

  gst_query_parse_caps_result (wider, &result);
  g_autoptr (GstCaps) within =
      gst_caps_intersect_full (filter, result, GST_CAPS_INTERSECT_FIRST);
  gst_query_set_caps_result (query, within);
  return TRUE;
}

static guint
get_commit_count (GstCLBaseTransform *self)
{
  g_mutex_lock (&self->priv->commit_lock);
  const guint count = self->priv->commit_count;
  g_mutex_unlock (&self->priv->commit_lock);
  return count;
}

/* An answer maps caps there and back. If the streaming thread commits new
 * settings in between, the two do not match and the answer is empty. */
static gboolean
query_caps (GstCLBaseTransform *self, GstPadDirection direction,
    GstQuery *query)
{
  gboolean answered;
  guint count;

  do {
    count = get_commit_count (self);
    answered = query_caps_once (GST_BASE_TRANSFORM (self), direction, query);
  } while (count != get_commit_count (self));
  return answered;
}

static gboolean
query_seeking (GstCLBaseTransform *self, GstQuery *query)
{
  GstFormat format;

  if (!PARENT_CLASS->query (GST_BASE_TRANSFORM (self), GST_PAD_SRC, query))
    return FALSE;
  gst_query_parse_seeking (query, &format, NULL, NULL, NULL);
  if (!gst_cl_side_pads_can_seek (self->priv->side_pads))
    gst_query_set_seeking (query, format, FALSE, -1, -1);
  return TRUE;
}

static gboolean
handle_query (GstBaseTransform *base, GstPadDirection direction,
    GstQuery *query)
{
  GstCLBaseTransform *self = GST_CL_BASE_TRANSFORM (base);
  GstCLSidePads *side_pads = self->priv->side_pads;
  const GstQueryType type = GST_QUERY_TYPE (query);

  if (type == GST_QUERY_CAPS || type == GST_QUERY_ACCEPT_CAPS)
    return query_caps (self, direction, query);
  if (type == GST_QUERY_ALLOCATION && direction == GST_PAD_SINK)
    return query_allocation (self, query);
  if (type == GST_QUERY_LATENCY && direction == GST_PAD_SRC &&
      side_pads != NULL)
    return gst_cl_side_pads_query_latency (side_pads, query);
  if (type == GST_QUERY_SEEKING && direction == GST_PAD_SRC &&
      side_pads != NULL)
    return query_seeking (self, query);
  /* Pairing needs push mode. */
  if (type == GST_QUERY_SCHEDULING && side_pads != NULL)
    return FALSE;
  return gst_cl_context_sharing_handle_query (self, query) ||
      PARENT_CLASS->query (base, direction, query);
}

void
gst_cl_base_queries_class_init (GstBaseTransformClass *klass)
{
  klass->transform_caps = transform_caps;
  klass->fixate_caps = fixate_caps;
  klass->accept_caps = accept_caps;
  klass->propose_allocation = propose_allocation;
  klass->decide_allocation = decide_allocation;
  klass->query = handle_query;
}
