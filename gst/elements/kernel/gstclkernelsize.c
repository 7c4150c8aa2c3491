/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The size of clkernel's output: its caps in both directions, and changes while
 * playing. */

#include "gstclkernel.h"

#define ASPECT_RATIO "pixel-aspect-ratio"

static const gchar *const side_names[] = { "width", "height" };

static gboolean
is_same_size (GstCLKernelSize one, GstCLKernelSize other)
{
  return one.sides[0] == other.sides[0] && one.sides[1] == other.sides[1];
}

/* Returns FALSE if @structure is of the output, and rules @size out. */
static gboolean
map_structure (GstStructure *structure, GstPadDirection direction,
    GstCLKernelSize size)
{
  for (guint i = 0; i < G_N_ELEMENTS (side_names); i++) {
    const GValue *given = gst_structure_get_value (structure, side_names[i]);
    g_auto (GValue) side = G_VALUE_INIT;

    if (size.sides[i] == 0)
      continue;

    g_value_set_int (g_value_init (&side, G_TYPE_INT), (gint) size.sides[i]);
    if (direction == GST_PAD_SINK)
      gst_structure_set_value (structure, side_names[i], &side);
    else if (given == NULL || gst_value_intersect (NULL, given, &side))
      gst_structure_set (structure, side_names[i], GST_TYPE_INT_RANGE, 1,
          G_MAXINT, NULL);
    else
      return FALSE;
    /* Only the user knows whether the kernel stretches the picture. */
    gst_structure_remove_field (structure, ASPECT_RATIO);
  }
  return TRUE;
}

static GstCaps *
map_caps (const GstCaps *caps, GstPadDirection direction, GstCLKernelSize size)
{
  GstCaps *mapped = gst_caps_copy (caps);

  for (guint i = gst_caps_get_size (mapped); i > 0; i--) {
    if (!map_structure (gst_caps_get_structure (mapped, i - 1), direction,
            size))
      gst_caps_remove_structure (mapped, i - 1);
  }
  return mapped;
}

GstCaps *
gst_cl_kernel_map_caps (GstCLBaseTransform *base, GstPadDirection direction,
    const GstCaps *caps)
{
  GST_OBJECT_LOCK (base);
  const GstCLKernelSize size = GST_CL_KERNEL (base)->size;
  GST_OBJECT_UNLOCK (base);
  return map_caps (caps, direction, size);
}

GstCaps *
gst_cl_kernel_choose_aspect_ratio (const GstCaps *input, GstCaps *output)
{
  GstCaps *same = gst_caps_new_empty ();
  gint ratio[2] = { 1, 1 };
  const gboolean is_given =
      gst_structure_get_fraction (gst_caps_get_structure (input, 0),
          ASPECT_RATIO, &ratio[0], &ratio[1]);

  output = gst_caps_make_writable (output);
  for (guint i = 0; i < gst_caps_get_size (output); i++) {
    GstStructure *structure = gst_caps_get_structure (output, i);
    gint nearest[2] = { ratio[0], ratio[1] };

    if (gst_structure_has_field (structure, ASPECT_RATIO))
      gst_structure_fixate_field_nearest_fraction (structure, ASPECT_RATIO,
          ratio[0], ratio[1]);
    else if (is_given)
      gst_structure_set (structure, ASPECT_RATIO, GST_TYPE_FRACTION, ratio[0],
          ratio[1], NULL);
    gst_structure_get_fraction (structure, ASPECT_RATIO, &nearest[0],
        &nearest[1]);
    if (nearest[0] == ratio[0] && nearest[1] == ratio[1])
      gst_caps_append (same, gst_caps_copy_nth (output, i));
  }

  const gboolean has_same = !gst_caps_is_empty (same);
  gst_caps_unref (has_same ? output : same);
  return has_same ? same : output;
}

/* Whether downstream takes @size for @input, and the kernel can run at it. */
static gboolean
try_size (GstCLKernel *self, GstCaps *input, GstCLKernelSize size,
    GError **error)
{
  g_autoptr (GstCaps) output = map_caps (input, GST_PAD_SINK, size);
  g_autoptr (GstCaps) offer = gst_cl_caps_in_both_memories (output);
  g_autoptr (GstCaps) allowed =
      gst_pad_peer_query_caps (GST_BASE_TRANSFORM_SRC_PAD (self), offer);

  if (!gst_caps_is_empty (allowed))
    return gst_cl_base_transform_replace_op (&self->parent, input, output,
        error);

  g_set_error (error, GST_CL_ERROR, GST_CL_ERROR_SETTINGS,
      "Downstream does not take frames of width=%u and height=%u. Put "
      "clconvertscale or videoscale after the element.",
      size.sides[0], size.sides[1]);
  return FALSE;
}

/* At the start, a size that does not work fails the negotiation. */
gboolean
gst_cl_kernel_choose_size (GstCLBaseTransform *base, GstCaps *caps,
    GError **error)
{
  GstCLKernel *self = GST_CL_KERNEL (base);
  g_autoptr (GError) refusal = NULL;

  GST_OBJECT_LOCK (self);
  const GstCLKernelSize wanted = self->wanted_size;
  GST_OBJECT_UNLOCK (self);

  if (base->op == NULL || is_same_size (wanted, self->good_size) ||
      try_size (self, caps, wanted, &refusal))
    self->good_size = wanted;
  if (gst_cl_remember_error (&self->size_refusal, refusal))
    GST_CL_POST_REFUSAL (self, refusal);
  return TRUE;
}

gboolean
gst_cl_kernel_commit_size (GstCLBaseTransform *base)
{
  GstCLKernel *self = GST_CL_KERNEL (base);

  GST_OBJECT_LOCK (self);
  const gboolean is_new = !is_same_size (self->size, self->good_size);
  self->size = self->good_size;
  GST_OBJECT_UNLOCK (self);
  return is_new;
}
