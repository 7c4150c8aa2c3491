/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclbasetransform.h"

#include "gstclallocationmeta.h"
#include "gstclbuffercopy.h"
#include "gst/elements/base/meta/gstclmovemeta.h"

#define gst_cl_base_transform_parent_class parent_class
G_DEFINE_ABSTRACT_TYPE (GstCLBaseTransform, gst_cl_base_transform,
    GST_TYPE_BASE_TRANSFORM)

#define CLASS_OF(self) GST_CL_BASE_TRANSFORM_CLASS (G_OBJECT_GET_CLASS (self))
#define RUNNER_OF(self) (&GST_CL_BASE_TRANSFORM (self)->runner)

static gboolean
is_idle (GstCLBaseTransform *self)
{
  return self->runner.op == NULL && !CLASS_OF (self)->moves_data;
}

/* Downstream's pool is then for upstream to set up. */
static void
update_passthrough (GstCLBaseTransform *self)
{
  gst_base_transform_set_passthrough (GST_BASE_TRANSFORM (self),
      is_idle (self));
  if (is_idle (self))
    gst_cl_output_pool_clear (&self->runner.output);
}

static gboolean
choose (GstCLBaseTransform *self, const GstCaps *caps)
{
  return CLASS_OF (self)->choose == NULL ||
      CLASS_OF (self)->choose (self, caps);
}

static gboolean
latch (GstCLBaseTransform *self)
{
  g_mutex_lock (&self->latch_lock);
  const gboolean changed =
      CLASS_OF (self)->latch != NULL && CLASS_OF (self)->latch (self);
  self->latch_count += changed;
  g_mutex_unlock (&self->latch_lock);
  return changed;
}

static guint
get_latch_count (GstCLBaseTransform *self)
{
  g_mutex_lock (&self->latch_lock);
  const guint count = self->latch_count;
  g_mutex_unlock (&self->latch_lock);
  return count;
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
gst_cl_base_transform_transform_caps (GstBaseTransform *base,
    GstPadDirection direction, GstCaps *caps, GstCaps *filter)
{
  GstCLBaseTransform *self = GST_CL_BASE_TRANSFORM (base);
  g_autoptr (GstCaps) given = gst_caps_is_any (caps)
      ? gst_pad_get_pad_template_caps (base->sinkpad)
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

static GstCaps *
gst_cl_base_transform_fixate_caps (GstBaseTransform *base,
    GstPadDirection direction, GstCaps *caps, GstCaps *other)
{
  /* A tensor keeps its rank, whatever order downstream has answered in. */
  if (gst_matrix_caps_is_matrix (caps)) {
    g_autoptr (GstCaps) taken = other;
    g_autoptr (GstCaps) offer =
        gst_cl_base_transform_transform_caps (base, direction, caps, NULL);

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

/* Faults in tensor caps are for set_caps to name. */
static gboolean
gst_cl_base_transform_accept_caps (GstBaseTransform *base,
    GstPadDirection direction, GstCaps *caps)
{
  g_autoptr (GstCaps) template = gst_pad_get_pad_template_caps (base->sinkpad);

  if (gst_matrix_caps_is_matrix (caps))
    return gst_caps_can_intersect (caps, template);
  return GST_BASE_TRANSFORM_CLASS (parent_class)
      ->accept_caps (base, direction, caps);
}

static gboolean
gst_cl_base_transform_set_caps (GstBaseTransform *base, GstCaps *input,
    GstCaps *output)
{
  GstCLBaseTransform *self = GST_CL_BASE_TRANSFORM (base);

  self->stale = FALSE;
  self->relatched = FALSE;
  if (!gst_cl_runner_configure (&self->runner, input, output))
    return FALSE;
  /* Formats that only clupload and cldownload take may have none. */
  if (!gst_cl_layout_from_caps (&self->layout, input, NULL))
    self->layout = (GstCLLayout){ 0 };
  update_passthrough (self);
  return TRUE;
}

static gboolean
check_matrix_caps (GstBaseTransform *base, GstCaps *caps)
{
  g_autoptr (GError) error = NULL;
  GstMatrixInfo info;

  if (!gst_matrix_caps_is_matrix (caps))
    return TRUE;

  g_autoptr (GstCaps) offer =
      gst_cl_base_transform_transform_caps (base, GST_PAD_SINK, caps, NULL);
  g_autoptr (GstCaps) agreed = gst_matrix_info_from_caps (&info, caps, &error)
      ? gst_matrix_caps_agree (base->srcpad, offer, &error)
      : NULL;
  if (agreed == NULL)
    GST_CL_POST_ERROR (base, error);
  return agreed != NULL;
}

static gboolean
prepare_for_caps (GstCLBaseTransform *self, GstEvent *event)
{
  GstCaps *caps;

  gst_event_parse_caps (event, &caps);
  self->stale |= gst_cl_runner_take_changed (&self->runner);
  if (!choose (self, caps))
    return FALSE;
  self->relatched |= latch (self);
  return check_matrix_caps (GST_BASE_TRANSFORM (self), caps);
}

static gboolean
gst_cl_base_transform_sink_event (GstBaseTransform *base, GstEvent *event)
{
  GstCLBaseTransform *self = GST_CL_BASE_TRANSFORM (base);
  gboolean good = TRUE;

  if (GST_EVENT_TYPE (event) == GST_EVENT_CAPS) {
    good = prepare_for_caps (self, event);
  } else if (GST_EVENT_TYPE (event) == GST_EVENT_EOS) {
    good = gst_cl_runner_drain (&self->runner);
  } else if (GST_EVENT_TYPE (event) == GST_EVENT_FLUSH_STOP) {
    gst_cl_runner_flush (&self->runner);
  }

  if (good)
    return GST_BASE_TRANSFORM_CLASS (parent_class)->sink_event (base, event);
  gst_event_unref (event);
  return FALSE;
}

/* The sink pad has had these caps since the event came. So if the output's stay
 * as they were, the base class sees no change and leaves out set_caps. */
gboolean
gst_cl_base_transform_set_late_caps (GstCLBaseTransform *self, GstEvent *event)
{
  GstBaseTransform *base = GST_BASE_TRANSFORM (self);
  GstCaps *input;

  gst_event_parse_caps (event, &input);
  if (!gst_cl_base_transform_sink_event (base, gst_event_ref (event)))
    return FALSE;
  if (self->runner.caps != NULL && gst_caps_is_equal (self->runner.caps, input))
    return TRUE;

  g_autoptr (GstCaps) output = gst_pad_get_current_caps (base->srcpad);
  gst_base_transform_reconfigure_src (base);
  return output != NULL && gst_cl_base_transform_set_caps (base, input, output);
}

/* The base class calls set_caps only for caps that differ, which a change from
 * 90r to 90l, say, does not bring. */
static GstFlowReturn
apply_changes (GstCLBaseTransform *self)
{
  GstBaseTransform *base = GST_BASE_TRANSFORM (self);
  const gboolean was_passthrough = gst_base_transform_is_passthrough (base);

  if (!choose (self, self->runner.caps))
    return GST_FLOW_NOT_NEGOTIATED;
  if (latch (self)) {
    self->relatched = TRUE;
    gst_base_transform_reconfigure_src (base);
    if (!gst_base_transform_reconfigure (base))
      return GST_PAD_IS_FLUSHING (base->srcpad) ? GST_FLOW_FLUSHING
                                                : GST_FLOW_NOT_NEGOTIATED;
  }
  /* What is latched cannot be taken back, so its operation must not fail. */
  if (self->relatched) {
    g_autoptr (GstCaps) input = gst_caps_ref (self->runner.caps);
    g_autoptr (GstCaps) output = gst_pad_get_current_caps (base->srcpad);

    if (output == NULL || !gst_cl_base_transform_set_caps (base, input, output))
      return GST_FLOW_NOT_NEGOTIATED;
  }
  if (self->stale)
    gst_cl_runner_update (&self->runner);
  self->stale = FALSE;

  if (was_passthrough != is_idle (self)) {
    update_passthrough (self);
    gst_base_transform_reconfigure_src (base);
    gst_base_transform_reconfigure_sink (base);
  }
  return GST_FLOW_OK;
}

static GstFlowReturn
gst_cl_base_transform_submit_input_buffer (GstBaseTransform *base,
    gboolean discont, GstBuffer *input)
{
  GstCLBaseTransform *self = GST_CL_BASE_TRANSFORM (base);
  GstFlowReturn flow = GST_FLOW_OK;

  gst_cl_runner_sync_values (&self->runner, &base->segment, input);
  self->stale |= gst_cl_runner_take_changed (&self->runner);
  if (self->runner.caps == NULL)
    flow = GST_FLOW_NOT_NEGOTIATED;
  else if (self->stale)
    flow = apply_changes (self);

  if (flow == GST_FLOW_OK)
    return GST_BASE_TRANSFORM_CLASS (parent_class)
        ->submit_input_buffer (base, discont, input);
  gst_buffer_unref (input);
  return flow;
}

/* Just after a change to passthrough, frames from our own pool are still on
 * their way, and downstream may not understand their padded rows. */
static GstFlowReturn
pass_through (GstCLBaseTransform *self, GstBuffer *input, GstBuffer **output)
{
  const GstCaps *caps = self->runner.caps;
  g_autoptr (GError) error = NULL;
  GstCLLayout layout;

  self->runner.stats->buffers++;
  *output = input;
  if (!self->hides_padding || gst_cl_buffer_has_plain_layout (input, caps))
    return GST_FLOW_OK;

  if (gst_cl_layout_from_caps (&layout, caps, &error)) {
    *output = gst_buffer_new_allocate (NULL, layout.size, NULL);
    if (gst_cl_buffer_copy_data (*output, input, caps, &error))
      return GST_FLOW_OK;
    gst_clear_buffer (output);
  }
  GST_CL_POST_ERROR (self, error);
  return GST_FLOW_ERROR;
}

static GstFlowReturn
gst_cl_base_transform_prepare_output_buffer (GstBaseTransform *base,
    GstBuffer *input, GstBuffer **output)
{
  GstCLBaseTransform *self = GST_CL_BASE_TRANSFORM (base);
  const GstFlowReturn flow = self->runner.op == NULL
      ? pass_through (self, input, output)
      : gst_cl_output_pool_acquire (&self->runner.output, output);

  if (flow == GST_FLOW_OK && *output != input)
    GST_BASE_TRANSFORM_GET_CLASS (base)->copy_metadata (base, input, *output);
  return flow;
}

gboolean
gst_cl_base_transform_move_meta (GstCLBaseTransform *self,
    const GstCLPermutation *permutation, GstMeta *meta, GstBuffer *input,
    GstBuffer *output)
{
  GstCLGeometry geometry = gst_cl_geometry_of_frame (input, &self->layout);

  if (permutation != NULL)
    geometry.permutation = *permutation;
  return gst_cl_move_meta (&geometry, meta, input, output);
}

static gboolean
gst_cl_base_transform_transform_meta (GstBaseTransform *base, GstBuffer *output,
    GstMeta *meta, GstBuffer *input)
{
  const gboolean in_place =
      CLASS_OF (base)->keeps_geometry || RUNNER_OF (base)->op == NULL;
  const gchar *const *tags = gst_meta_api_type_get_tags (meta->info->api);

  if (gst_cl_base_transform_move_meta (GST_CL_BASE_TRANSFORM (base), NULL, meta,
          input, output))
    return FALSE;

  for (; tags != NULL && *tags != NULL; tags++) {
    const gboolean geometric =
        g_str_equal (*tags, GST_META_TAG_VIDEO_SIZE_STR) ||
        g_str_equal (*tags, GST_META_TAG_VIDEO_ORIENTATION_STR);

    if (geometric ? !in_place
                  : !g_str_equal (*tags, GST_META_TAG_VIDEO_STR) &&
                !g_str_equal (*tags, GST_META_TAG_VIDEO_COLORSPACE_STR))
      return FALSE;
  }
  return TRUE;
}

static GstFlowReturn
gst_cl_base_transform_transform (GstBaseTransform *base, GstBuffer *input,
    GstBuffer *output)
{
  return gst_cl_runner_process (RUNNER_OF (base), input, output);
}

static gboolean
gst_cl_base_transform_propose_allocation (GstBaseTransform *base,
    GstQuery *decide_query, GstQuery *query)
{
  guint index;

  if (!gst_base_transform_is_passthrough (base))
    return gst_cl_runner_propose_allocation (RUNNER_OF (base), query);

  /* Passthrough can end with any buffer, and kernels do not crop. */
  const gboolean answered = gst_pad_peer_query (base->srcpad, query);
  while (gst_query_find_allocation_meta (query, GST_VIDEO_CROP_META_API_TYPE,
      &index))
    gst_query_remove_nth_allocation_meta (query, index);
  if (!gst_cl_allocation_meta_allows_padding (query, base->srcpad))
    gst_cl_allocation_meta_forbid_padding (query);
  if (gst_query_find_allocation_meta (query, GST_VIDEO_META_API_TYPE, NULL))
    GST_CL_BASE_TRANSFORM (base)->hides_padding = FALSE;
  return answered;
}

static gboolean
gst_cl_base_transform_decide_allocation (GstBaseTransform *base,
    GstQuery *query)
{
  GstCLBaseTransform *self = GST_CL_BASE_TRANSFORM (base);
  const gboolean decided =
      gst_cl_runner_decide_allocation (&self->runner, base->srcpad, query);

  self->hides_padding = !self->runner.output.takes_padding;
  return decided;
}

static gboolean
answer_query (GstBaseTransform *base, GstPadDirection direction,
    GstQuery *query)
{
  GstBaseTransformClass *parent = GST_BASE_TRANSFORM_CLASS (parent_class);
  GstCaps *filter = NULL;
  GstCaps *result;

  if (GST_QUERY_TYPE (query) == GST_QUERY_CAPS)
    gst_query_parse_caps (query, &filter);
  if (filter == NULL || !gst_matrix_caps_is_matrix (filter))
    return parent->query (base, direction, query);

  g_autoptr (GstCaps) shapeless = gst_matrix_caps_drop_shapes (filter);
  g_autoptr (GstQuery) wider = gst_query_new_caps (shapeless);
  if (!parent->query (base, direction, wider))
    return FALSE;

  gst_query_parse_caps_result (wider, &result);
  g_autoptr (GstCaps) within =
      gst_caps_intersect_full (filter, result, GST_CAPS_INTERSECT_FIRST);
  gst_query_set_caps_result (query, within);
  return TRUE;
}

static gboolean
gst_cl_base_transform_query (GstBaseTransform *base, GstPadDirection direction,
    GstQuery *query)
{
  GstCLBaseTransform *self = GST_CL_BASE_TRANSFORM (base);
  const gboolean about_caps = GST_QUERY_TYPE (query) == GST_QUERY_CAPS ||
      GST_QUERY_TYPE (query) == GST_QUERY_ACCEPT_CAPS;
  gboolean answered;
  guint latch_count;

  if (gst_cl_context_sharing_handle_query (&self->runner.sharing, query))
    return TRUE;
  /* It gets through to a pad that is no longer active, and would negotiate. */
  if (GST_QUERY_TYPE (query) == GST_QUERY_ALLOCATION &&
      !gst_cl_runner_is_started (&self->runner))
    return FALSE;

  /* An answer maps caps there and back. If the streaming thread latches in
   * between, the two do not match and the answer is empty. */
  do {
    latch_count = get_latch_count (self);
    answered = answer_query (base, direction, query);
  } while (about_caps && latch_count != get_latch_count (self));
  return answered;
}

static gboolean
gst_cl_base_transform_start (GstBaseTransform *base)
{
  GST_CL_BASE_TRANSFORM (base)->hides_padding = FALSE;
  gst_cl_runner_start (RUNNER_OF (base));
  return TRUE;
}

/* An ALLOCATION query may still be under way. */
static gboolean
gst_cl_base_transform_stop (GstBaseTransform *base)
{
  GST_PAD_STREAM_LOCK (base->sinkpad);
  gst_cl_runner_stop (RUNNER_OF (base));
  GST_PAD_STREAM_UNLOCK (base->sinkpad);
  return TRUE;
}

static GstStateChangeReturn
gst_cl_base_transform_change_state (GstElement *element,
    GstStateChange transition)
{
  return gst_cl_runner_change_state (RUNNER_OF (element), parent_class,
      transition);
}

static void
gst_cl_base_transform_set_context (GstElement *element, GstContext *context)
{
  gst_cl_context_sharing_set_context (&RUNNER_OF (element)->sharing, context);
  GST_ELEMENT_CLASS (parent_class)->set_context (element, context);
}

static GstStructure *
gst_cl_base_transform_query_plan (GstElement *element, GstCaps *caps)
{
  return gst_cl_runner_query_plan (RUNNER_OF (element), caps);
}

static void
gst_cl_base_transform_set_property (GObject *object, guint id,
    const GValue *value, GParamSpec *pspec)
{
  gst_cl_runner_set_property (RUNNER_OF (object), id, value, pspec);
}

static void
gst_cl_base_transform_get_property (GObject *object, guint id, GValue *value,
    GParamSpec *pspec)
{
  gst_cl_runner_get_property (RUNNER_OF (object), id, value, pspec);
}

static void
gst_cl_base_transform_finalize (GObject *object)
{
  gst_cl_runner_clear (RUNNER_OF (object));
  g_mutex_clear (&GST_CL_BASE_TRANSFORM (object)->latch_lock);
  G_OBJECT_CLASS (parent_class)->finalize (object);
}

static gboolean
gst_cl_base_transform_new_op (GstElement *element,
    const GstCLOpRequest *request, GstCLOp **op, GError **error)
{
  return CLASS_OF (element)->new_op (element, request, op, error);
}

void
gst_cl_base_transform_class_add_pads (GstCLBaseTransformClass *klass,
    const gchar *caps)
{
  g_autoptr (GstCaps) parsed = gst_caps_from_string (caps);

  gst_element_class_add_pad_template (GST_ELEMENT_CLASS (klass),
      gst_pad_template_new ("sink", GST_PAD_SINK, GST_PAD_ALWAYS, parsed));
  gst_element_class_add_pad_template (GST_ELEMENT_CLASS (klass),
      gst_pad_template_new ("src", GST_PAD_SRC, GST_PAD_ALWAYS, parsed));
}

static void
gst_cl_base_transform_class_init (GstCLBaseTransformClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);
  GstBaseTransformClass *base_class = GST_BASE_TRANSFORM_CLASS (klass);

  object_class->set_property = gst_cl_base_transform_set_property;
  object_class->get_property = gst_cl_base_transform_get_property;
  object_class->finalize = gst_cl_base_transform_finalize;
  gst_cl_runner_class_init (object_class, gst_cl_base_transform_query_plan);

  element_class->change_state = gst_cl_base_transform_change_state;
  element_class->set_context = gst_cl_base_transform_set_context;

  base_class->start = gst_cl_base_transform_start;
  base_class->stop = gst_cl_base_transform_stop;
  base_class->query = gst_cl_base_transform_query;
  base_class->sink_event = gst_cl_base_transform_sink_event;
  base_class->transform_caps = gst_cl_base_transform_transform_caps;
  base_class->fixate_caps = gst_cl_base_transform_fixate_caps;
  base_class->accept_caps = gst_cl_base_transform_accept_caps;
  base_class->set_caps = gst_cl_base_transform_set_caps;
  base_class->propose_allocation = gst_cl_base_transform_propose_allocation;
  base_class->decide_allocation = gst_cl_base_transform_decide_allocation;
  base_class->submit_input_buffer = gst_cl_base_transform_submit_input_buffer;
  base_class->prepare_output_buffer =
      gst_cl_base_transform_prepare_output_buffer;
  base_class->transform_meta = gst_cl_base_transform_transform_meta;
  base_class->transform = gst_cl_base_transform_transform;

  gst_type_mark_as_plugin_api (GST_TYPE_CL_BASE_TRANSFORM, 0);
}

static void
gst_cl_base_transform_init (GstCLBaseTransform *self)
{
  gst_cl_runner_init (&self->runner, GST_ELEMENT (self),
      gst_cl_base_transform_new_op);
  g_mutex_init (&self->latch_lock);
  gst_base_transform_set_qos_enabled (GST_BASE_TRANSFORM (self), TRUE);
}
