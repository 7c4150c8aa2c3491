/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Which pictures clkernel's kernel gets, as side pads come and go. */

#include "gst/elements/base/links/gstcllatelinks.h"
#include "gstclkernel.h"
#include "gstclpicture.h"

gboolean
gst_cl_kernel_check_side_input (GstCLBaseTransform *base, GstCaps *caps,
    GstBuffer *buffer, GError **error)
{
  g_auto (GstCLBufferMap) mapping = { 0 };
  GstCLLayout layout;

  return gst_cl_layout_from_caps (&layout, caps, error) &&
      (buffer == NULL ||
          gst_cl_buffer_map_locate (&mapping, buffer, &layout, error));
}

static gboolean
lacks_links (GstElement *element)
{
  GstCLKernel *self = GST_CL_KERNEL (element);
  g_autoptr (GPtrArray) pads =
      gst_cl_base_transform_get_side_pads (&self->parent);
  guint n_linked = 0;

  for (guint i = 0; i < pads->len; i++)
    n_linked += gst_pad_is_linked (pads->pdata[i]);
  return n_linked < gst_cl_user_op_get_kernel (self->parent.op)->n_pictures;
}

gboolean
gst_cl_kernel_await_pads (GstCLKernel *self)
{
  return self->used != NULL || self->late_pad_name != NULL ||
      self->parent.op == NULL ||
      gst_cl_await_late_links (GST_BASE_TRANSFORM_SINK_PAD (self), lacks_links);
}

static GstCLPicture *
find_picture (const GPtrArray *pictures, const GstPad *pad)
{
  for (guint i = 0; pictures != NULL && i < pictures->len; i++) {
    GstCLPicture *picture = pictures->pdata[i];

    if (picture->pad == pad)
      return picture;
  }
  return NULL;
}

/* Makes a new list of offered pictures if the pads have changed, since the old
 * list may be in use. Returns whether they have. */
static gboolean
follow_pads (GstCLKernel *self, const GstCLSideInput *inputs, guint n_inputs)
{
  gboolean is_same = self->offered != NULL && self->offered->len == n_inputs;

  for (guint i = 0; is_same && i < n_inputs; i++)
    is_same = ((GstCLPicture *) self->offered->pdata[i])->pad == inputs[i].pad;
  if (is_same)
    return FALSE;

  g_autoptr (GPtrArray) old = self->offered;
  self->offered = g_ptr_array_new_with_free_func (gst_cl_picture_unref);
  for (guint i = 0; i < n_inputs; i++) {
    GstCLPicture *known = find_picture (old, inputs[i].pad);

    g_ptr_array_add (self->offered,
        known != NULL ? gst_cl_picture_ref (known)
                      : gst_cl_picture_new (inputs[i].pad));
  }
  return TRUE;
}

static void
warn_of_dropping (GstCLKernel *self, GstPad *pad)
{
  if (self->late_pad_name != NULL)
    return;

  self->late_pad_name = gst_pad_get_name (pad);
  GST_ELEMENT_WARNING (self, STREAM, FAILED,
      ("No picture has come to %s in time, so frames are dropped until one "
       "does.",
          self->late_pad_name),
      (NULL));
}

gboolean
gst_cl_kernel_set_side_inputs (GstCLBaseTransform *base,
    const GstCLSideInput *inputs, guint n_inputs)
{
  GstCLKernel *self = GST_CL_KERNEL (base);
  const gboolean has_new_pads = follow_pads (self, inputs, n_inputs);
  const gboolean was_complete = self->is_complete;
  GstPad *missed = NULL;

  self->is_complete = TRUE;
  self->empty_pad = NULL;
  for (guint i = 0; i < n_inputs; i++) {
    GstPad *pad = inputs[i].pad;

    self->is_complete &= inputs[i].sample != NULL;
    if (inputs[i].sample != NULL)
      gst_cl_picture_set_sample (self->offered->pdata[i], inputs[i].sample);
    else if (inputs[i].has_ended)
      self->empty_pad = pad;
    else if (self->used == NULL || find_picture (self->used, pad) != NULL)
      missed = pad;
  }
  if (self->used != NULL && (has_new_pads || self->is_complete != was_complete))
    gst_cl_base_transform_mark_changed (base);

  /* An empty pad is an error, which only a frame that goes on can return. */
  if (missed == NULL || self->empty_pad != NULL)
    return TRUE;
  warn_of_dropping (self, missed);
  return FALSE;
}

void
gst_cl_kernel_take_offered (GstCLKernel *self, const GstCLOp *op)
{
  if (self->is_complete &&
      self->offered->len == gst_cl_user_op_get_kernel (op)->n_pictures) {
    g_clear_pointer (&self->used, g_ptr_array_unref);
    self->used = g_ptr_array_ref (self->offered);
  }
}

gboolean
gst_cl_kernel_load_pictures (GstCLKernel *self, GstCLOp *op, GError **error)
{
  if (self->used == NULL &&
      !gst_cl_user_kernel_check_pads (gst_cl_user_op_get_kernel (op),
          self->offered->len, error))
    return FALSE;
  if (self->empty_pad != NULL) {
    g_set_error (error, GST_CL_ERROR, GST_CL_ERROR_DATA,
        "The stream on %s has ended without a picture. Check its source.",
        GST_PAD_NAME (self->empty_pad));
    return FALSE;
  }
  if (self->used == NULL)
    self->used = g_ptr_array_ref (self->offered);

  for (guint i = 0; i < self->used->len; i++) {
    GstCLPicture *picture = self->used->pdata[i];

    if (!gst_cl_picture_load (picture, &self->parent, &self->constraints,
            error))
      return FALSE;
    gst_cl_user_op_set_picture (op, i, picture->op);
  }
  return TRUE;
}

/* Only pictures that are used have been loaded. */
void
gst_cl_kernel_unload_pictures (GstCLKernel *self)
{
  for (guint i = 0; self->used != NULL && i < self->used->len; i++)
    gst_cl_picture_unload (self->used->pdata[i]);
}

gboolean
gst_cl_kernel_check_end (GstCLKernel *self)
{
  if (self->used != NULL || self->late_pad_name == NULL)
    return TRUE;

  GST_ELEMENT_ERROR (self, STREAM, FAILED,
      ("The input has ended, and no picture arrived on %s. Check its source.",
          self->late_pad_name),
      (NULL));
  return FALSE;
}

void
gst_cl_kernel_forget_pictures (GstCLKernel *self)
{
  g_clear_pointer (&self->offered, g_ptr_array_unref);
  g_clear_pointer (&self->used, g_ptr_array_unref);
  g_clear_pointer (&self->late_pad_name, g_free);
  self->empty_pad = NULL;
}
