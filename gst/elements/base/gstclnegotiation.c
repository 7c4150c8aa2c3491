/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* When new caps and changed properties take effect, and what waits for them. */

#include "gstclbasetransform-private.h"

/* Upstream sends refused caps again with each event, so this posts each reason
 * only once. Returns FALSE. */
static gboolean
refuse_caps (GstCLBaseTransform *self, const GError *error)
{
  if (gst_cl_remember_error (&self->priv->caps_error, error))
    gst_cl_base_transform_post_error (self, error);
  return FALSE;
}

/* Returns whether passthrough was switched on or off. */
static gboolean
update_passthrough (GstCLBaseTransform *self)
{
  GstBaseTransform *base = GST_BASE_TRANSFORM (self);
  const gboolean before = gst_base_transform_is_passthrough (base);
  const gboolean after = self->op == NULL && !CLASS_OF (self)->copies_data;

  gst_base_transform_set_passthrough (base, after);
  /* Downstream's pool is then for upstream to set up. */
  if (after)
    gst_cl_output_pool_clear (&self->pool);
  return before != after;
}

gboolean
gst_cl_negotiation_set_caps (GstBaseTransform *base, GstCaps *input,
    GstCaps *output)
{
  GstCLBaseTransform *self = GST_CL_BASE_TRANSFORM (base);
  g_autoptr (GError) error = NULL;

  self->priv->op_predates_change = FALSE;
  self->priv->op_predates_commit = FALSE;
  if (!gst_cl_base_transform_replace_op (self, input, output, &error)) {
    gst_cl_base_op_clear (self);
    return refuse_caps (self, error);
  }
  g_clear_error (&self->priv->caps_error);
  update_passthrough (self);
  return TRUE;
}

static void
take_changes (GstCLBaseTransform *self)
{
  self->priv->op_predates_change |=
      g_atomic_int_compare_and_exchange (&self->priv->changed, TRUE, FALSE);
}

/* Has the subclass pick its settings for @caps and commit to them. */
static gboolean
update_settings (GstCLBaseTransform *self, GstCaps *caps, GError **error)
{
  GstCLBaseTransformPrivate *priv = self->priv;

  if (CLASS_OF (self)->choose_settings == NULL)
    return TRUE;
  if (!CLASS_OF (self)->choose_settings (self, caps, error))
    return FALSE;

  g_mutex_lock (&priv->commit_lock);
  const gboolean changed = CLASS_OF (self)->commit_settings (self);
  priv->commit_count += changed;
  g_mutex_unlock (&priv->commit_lock);
  priv->op_predates_commit |= changed;
  return TRUE;
}

/* GstBaseTransform would fail without saying which tensor does not fit. */
static gboolean
check_tensor_caps (GstBaseTransform *base, GstCaps *caps, GError **error)
{
  g_autoptr (GstCaps) offer =
      GST_BASE_TRANSFORM_GET_CLASS (base)->transform_caps (base, GST_PAD_SINK,
          caps, NULL);
  GstMatrixInfo info;

  if (gst_matrix_caps_is_matrix (caps) &&
      !gst_matrix_info_from_caps (&info, caps, error))
    return FALSE;
  if (!gst_matrix_caps_is_matrix (offer))
    return TRUE;

  g_autoptr (GstCaps) agreed =
      gst_matrix_caps_negotiate (base->srcpad, offer, error);
  return agreed != NULL;
}

/* Whether the subclass has just chosen the output for @caps, and downstream has
 * nothing new to say. */
static gboolean
is_settled (GstCLBaseTransform *self, const GstCaps *caps)
{
  GstPad *srcpad = GST_BASE_TRANSFORM_SRC_PAD (self);

  return CLASS_OF (self)->settles_caps && caps == self->input.caps &&
      gst_pad_has_current_caps (srcpad) && !gst_pad_needs_reconfigure (srcpad);
}

/* GstBaseTransform's negotiation would take longer than many a kernel, and a
 * tensor may change its shape with every buffer. */
static gboolean
send_settled_caps (GstCLBaseTransform *self)
{
  GstBaseTransform *base = GST_BASE_TRANSFORM (self);
  g_autoptr (GstQuery) query =
      gst_query_new_allocation (self->output.caps, TRUE);

  if (!gst_pad_set_caps (base->srcpad, self->output.caps))
    return FALSE;
  self->priv->op_predates_change = self->priv->op_predates_commit = FALSE;
  g_clear_error (&self->priv->caps_error);
  gst_pad_peer_query (base->srcpad, query);
  return GST_BASE_TRANSFORM_GET_CLASS (base)->decide_allocation (base, query);
}

static gboolean
prepare_for_caps (GstCLBaseTransform *self, GstCaps *caps, GError **error)
{
  take_changes (self);
  return update_settings (self, caps, error) &&
      (is_settled (self, caps) ||
          check_tensor_caps (GST_BASE_TRANSFORM (self), caps, error));
}

/* Negotiates the output for @caps. gst_base_transform_reconfigure() will not do
 * for a queued buffer: upstream may hold the sink pad's stream lock, and may
 * have set later caps on it. */
static gboolean
negotiate (GstCLBaseTransform *self, GstCaps *caps)
{
  GstBaseTransform *base = GST_BASE_TRANSFORM (self);
  g_autoptr (GstCaps) input = gst_caps_ref (caps);

  if (is_settled (self, input) && send_settled_caps (self))
    return TRUE;
  if (!PARENT_CLASS->sink_event (base, gst_event_new_caps (input)))
    return FALSE;

  /* GstBaseTransform skips set_caps if both pads already have these caps, as
   * when they were held, or when a rotation changes from 90r to 90l. */
  const gboolean has_new_input =
      self->input.caps == NULL || !gst_caps_is_equal (self->input.caps, input);
  if (!has_new_input && !self->priv->op_predates_commit)
    return TRUE;

  const gboolean was_passthrough = gst_base_transform_is_passthrough (base);
  g_autoptr (GstCaps) output = gst_pad_get_current_caps (base->srcpad);
  if (output == NULL || !gst_cl_negotiation_set_caps (base, input, output))
    return FALSE;
  if (was_passthrough != gst_base_transform_is_passthrough (base))
    gst_base_transform_reconfigure_src (base);
  return TRUE;
}

gboolean
gst_cl_base_transform_holds_caps (GstCLBaseTransform *self)
{
  return self->priv->held_caps != NULL;
}

static void
push_held_events (GstCLBaseTransform *self)
{
  GQueue *events = &self->priv->held_events;

  while (!g_queue_is_empty (events))
    PARENT_CLASS->sink_event (GST_BASE_TRANSFORM (self),
        g_queue_pop_head (events));
}

/* Caps that fail stay held. @error is set only if the subclass refuses them. */
static gboolean
apply_held_caps (GstCLBaseTransform *self, GError **error)
{
  GstCLBaseTransformPrivate *priv = self->priv;

  if (priv->held_caps == NULL)
    return TRUE;
  if (!prepare_for_caps (self, priv->held_caps, error) ||
      !negotiate (self, priv->held_caps))
    return FALSE;

  /* Upstream's ALLOCATION query could not reach downstream meanwhile. */
  if (self->op == NULL)
    gst_base_transform_reconfigure_sink (GST_BASE_TRANSFORM (self));
  gst_clear_caps (&priv->held_caps);
  push_held_events (self);
  return TRUE;
}

static gboolean
apply_changes (GstCLBaseTransform *self, GError **error)
{
  GstBaseTransform *base = GST_BASE_TRANSFORM (self);
  GstCLBaseTransformPrivate *priv = self->priv;

  take_changes (self);
  /* Settings that downstream refused before may suit it now. */
  if (priv->is_queued && gst_pad_needs_reconfigure (base->srcpad))
    priv->op_predates_change = TRUE;
  if (!priv->op_predates_change)
    return TRUE;

  const gboolean was_passthrough = gst_base_transform_is_passthrough (base);
  g_autoptr (GstCaps) caps = gst_caps_ref (self->input.caps);

  /* A commit cannot be taken back, so after one a failure is an error. */
  if (!update_settings (self, caps, error) ||
      (priv->op_predates_commit && !negotiate (self, caps)))
    return FALSE;
  if (priv->op_predates_change)
    gst_cl_base_op_update (self);
  priv->op_predates_change = FALSE;

  if (update_passthrough (self))
    gst_base_transform_reconfigure_src (base);
  if (was_passthrough != gst_base_transform_is_passthrough (base))
    gst_base_transform_reconfigure_sink (base);
  return TRUE;
}

/* For a queued buffer, whose RECONFIGURE GstBaseTransform does not see. If that
 * fails, downstream may want caps that are still behind it in the queue, and
 * the old ones stay until then. */
static gboolean
follow_downstream (GstCLBaseTransform *self)
{
  if (self->priv->is_queued &&
      gst_pad_needs_reconfigure (GST_BASE_TRANSFORM_SRC_PAD (self)))
    negotiate (self, self->input.caps);
  return self->input.caps != NULL;
}

gboolean
gst_cl_negotiation_has_caps (GstCLBaseTransform *self)
{
  return self->input.caps != NULL || self->priv->held_caps != NULL;
}

gboolean
gst_cl_negotiation_check_has_caps (GstCLBaseTransform *self)
{
  if (gst_cl_negotiation_has_caps (self))
    return TRUE;
  if (self->priv->caps_error != NULL)
    return FALSE;

  g_autoptr (GError) error = gst_cl_error_new_no_caps ();
  return refuse_caps (self, error);
}

GstFlowReturn
gst_cl_negotiation_update (GstCLBaseTransform *self)
{
  g_autoptr (GError) error = NULL;

  if (apply_held_caps (self, &error) && apply_changes (self, &error) &&
      follow_downstream (self))
    return GST_FLOW_OK;
  if (error != NULL)
    refuse_caps (self, error);
  return GST_PAD_IS_FLUSHING (GST_BASE_TRANSFORM_SRC_PAD (self))
      ? GST_FLOW_FLUSHING
      : GST_FLOW_NOT_NEGOTIATED;
}

static gboolean
handle_caps (GstCLBaseTransform *self, GstEvent *event)
{
  GstCLBaseTransformPrivate *priv = self->priv;
  g_autoptr (GError) error = NULL;
  GstCaps *caps;

  gst_event_parse_caps (event, &caps);
  if (priv->held_caps != NULL ||
      (CLASS_OF (self)->defers_caps != NULL &&
          CLASS_OF (self)->defers_caps (self))) {
    if (priv->held_caps != NULL || self->input.caps == NULL ||
        !gst_caps_is_equal (caps, self->input.caps))
      gst_caps_replace (&priv->held_caps, caps);
    return TRUE;
  }

  if (prepare_for_caps (self, caps, &error) && negotiate (self, caps))
    return TRUE;
  /* Upstream was told that these were taken, so its buffers must fail. */
  if (priv->is_queued)
    gst_caps_replace (&priv->held_caps, caps);
  return error != NULL && refuse_caps (self, error);
}

/* A new stream ends the tags of the last one. */
static void
drop_held_tags (GQueue *events)
{
  for (guint left = events->length; left > 0; left--) {
    GstEvent *event = g_queue_pop_head (events);

    if (GST_EVENT_TYPE (event) == GST_EVENT_TAG)
      gst_event_unref (event);
    else
      g_queue_push_tail (events, event);
  }
}

/* Someone waits for these events, and no buffer may follow. With side inputs
 * there is nothing to work out the caps from, unless this is a paired gap. */
static gboolean
must_try_held_caps (GstCLBaseTransform *self, GstEventType type)
{
  return type == GST_EVENT_GAP ||
      (self->priv->side_pads == NULL &&
          (type == GST_EVENT_EOS || type == GST_EVENT_SEGMENT_DONE ||
              type == GST_EVENT_STREAM_GROUP_DONE));
}

/* Takes a serialized @event that comes behind held caps. */
static gboolean
handle_event_behind_caps (GstCLBaseTransform *self, GstEvent *event)
{
  GstBaseTransform *base = GST_BASE_TRANSFORM (self);
  const GstEventType type = GST_EVENT_TYPE (event);
  g_autoptr (GError) error = NULL;

  if (must_try_held_caps (self, type)) {
    apply_held_caps (self, &error);
  } else if (type != GST_EVENT_EOS) {
    /* The next buffer's time is needed before its caps are settled. */
    if (type == GST_EVENT_SEGMENT)
      gst_event_copy_segment (event, &base->segment);
    g_queue_push_tail (&self->priv->held_events, event);
    return TRUE;
  }

  /* Caps that fail now may still work with a later tag or side input, and until
   * then any earlier caps will do. A gap means nothing without any, and one
   * that has had its side inputs shows that these cannot work. */
  if (type == GST_EVENT_EOS || gst_pad_has_current_caps (base->srcpad)) {
    push_held_events (self);
  } else if (type == GST_EVENT_GAP) {
    if (error != NULL && self->priv->side_pads != NULL)
      refuse_caps (self, error);
    gst_event_unref (event);
    return TRUE;
  }
  return PARENT_CLASS->sink_event (base, event);
}

gboolean
gst_cl_negotiation_handle_event (GstCLBaseTransform *self, GstEvent *event)
{
  GstCLBaseTransformPrivate *priv = self->priv;

  if (GST_EVENT_TYPE (event) == GST_EVENT_CAPS) {
    const gboolean taken = handle_caps (self, event);

    gst_event_unref (event);
    return taken;
  }

  if (GST_EVENT_TYPE (event) == GST_EVENT_STREAM_START) {
    drop_held_tags (&priv->held_events);
  } else if (GST_EVENT_TYPE (event) == GST_EVENT_FLUSH_STOP) {
    gst_cl_flush_items (&priv->held_events);
    g_clear_error (&priv->caps_error);
  } else if (GST_EVENT_IS_SERIALIZED (event) && priv->held_caps != NULL) {
    return handle_event_behind_caps (self, event);
  }
  return PARENT_CLASS->sink_event (GST_BASE_TRANSFORM (self), event);
}

void
gst_cl_negotiation_clear (GstCLBaseTransform *self)
{
  GstCLBaseTransformPrivate *priv = self->priv;

  gst_clear_caps (&priv->held_caps);
  g_queue_clear_full (&priv->held_events,
      (GDestroyNotify) gst_mini_object_unref);
  g_clear_error (&priv->caps_error);
  priv->must_remove_padding = FALSE;
  gst_cl_output_pool_clear (&self->pool);
  self->pool = (GstCLOutputPool){ 0 };
}
