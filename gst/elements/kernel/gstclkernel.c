/* SPDX-License-Identifier: LGPL-2.1-or-later */
/**
 * SECTION:element-clkernel
 * @title: clkernel
 *
 * Runs an OpenCL kernel of your own on each plane of each frame. Its arguments
 * are those of FFmpeg's `program_opencl`, with a further picture for each
 * request pad, and then any scalars. The source is trusted code: it runs with
 * the rights of the process.
 *
 * ## Example launch lines
 * |[
 * gst-launch-1.0 videotestsrc ! clkernel source-location=ripple.cl \
 *     arguments=args,depth=0.01 ! videoconvert ! autovideosink
 * ]|
 * |[
 * gst-launch-1.0 videotestsrc ! clkernel name=k source-location=wipe.cl \
 *     arguments=args,frames=60 ! videoconvert ! autovideosink \
 *     videotestsrc pattern=pinwheel ! k.sink_0
 * ]|
 */

#include "gstclkernel.h"

#include "gstclkernelformats.h"

#define gst_cl_kernel_parent_class parent_class
G_DEFINE_FINAL_TYPE (GstCLKernel, gst_cl_kernel, GST_TYPE_CL_BASE_TRANSFORM)
GST_CL_ELEMENT_DEFINE (clkernel, gst_cl_kernel_get_type ())

static gboolean
gst_cl_kernel_prepare_op (GstCLBaseTransform *base, GstCLOp *op,
    GstBuffer *input, GError **error)
{
  gst_cl_user_op_set_index (op, base->stats->buffers);
  return gst_cl_kernel_load_pictures (GST_CL_KERNEL (base), op, error);
}

static GstFlowReturn
gst_cl_kernel_submit_input_buffer (GstBaseTransform *base, gboolean discont,
    GstBuffer *input)
{
  GstCLKernel *self = GST_CL_KERNEL (base);

  /* A size that downstream refused before may suit it now. */
  if (self->size_refusal != NULL && gst_pad_needs_reconfigure (base->srcpad))
    gst_cl_base_transform_mark_changed (&self->parent);
  if (gst_cl_kernel_await_pads (self))
    return GST_BASE_TRANSFORM_CLASS (parent_class)
        ->submit_input_buffer (base, discont, input);
  gst_buffer_unref (input);
  return GST_FLOW_FLUSHING;
}

static GstCaps *
gst_cl_kernel_fixate_caps (GstBaseTransform *base, GstPadDirection direction,
    GstCaps *caps, GstCaps *other)
{
  return GST_BASE_TRANSFORM_CLASS (parent_class)
      ->fixate_caps (base, direction, caps,
          gst_cl_kernel_choose_aspect_ratio (caps, other));
}

static gboolean
gst_cl_kernel_query (GstBaseTransform *base, GstPadDirection direction,
    GstQuery *query)
{
  if (!GST_BASE_TRANSFORM_CLASS (parent_class)->query (base, direction, query))
    return FALSE;
  if (GST_QUERY_TYPE (query) == GST_QUERY_CAPS && direction == GST_PAD_SINK)
    gst_cl_kernel_narrow_main_caps (GST_CL_BASE_TRANSFORM (base), query);
  return TRUE;
}

static gboolean
gst_cl_kernel_sink_event (GstBaseTransform *base, GstEvent *event)
{
  if (GST_EVENT_TYPE (event) != GST_EVENT_EOS ||
      gst_cl_kernel_check_end (GST_CL_KERNEL (base)))
    return GST_BASE_TRANSFORM_CLASS (parent_class)->sink_event (base, event);
  gst_event_unref (event);
  return FALSE;
}

static gboolean
gst_cl_kernel_start (GstCLBaseTransform *base, GError **error)
{
  return gst_cl_kernel_load_source (GST_CL_KERNEL (base), FALSE, error);
}

static void
gst_cl_kernel_stop (GstCLBaseTransform *base)
{
  GstCLKernel *self = GST_CL_KERNEL (base);

  gst_cl_kernel_forget_pictures (self);
  gst_cl_kernel_release_program (self);
  gst_cl_user_program_clear (&self->good);
  g_clear_error (&self->refusal);
  g_clear_error (&self->size_refusal);
  GST_OBJECT_LOCK (self);
  self->size = self->wanted_size;
  GST_OBJECT_UNLOCK (self);
}

/* The program that query-plan built in READY would keep the device open. */
static GstStateChangeReturn
gst_cl_kernel_change_state (GstElement *element, GstStateChange transition)
{
  if (transition == GST_STATE_CHANGE_READY_TO_NULL)
    gst_cl_kernel_release_program (GST_CL_KERNEL (element));
  return GST_ELEMENT_CLASS (parent_class)->change_state (element, transition);
}

static void
gst_cl_kernel_finalize (GObject *object)
{
  GstCLKernel *self = GST_CL_KERNEL (object);

  gst_cl_user_program_clear (&self->wanted);
  g_free (self->location);
  G_OBJECT_CLASS (parent_class)->finalize (object);
}

static void
gst_cl_kernel_class_init (GstCLKernelClass *klass)
{
  GstBaseTransformClass *base_class = GST_BASE_TRANSFORM_CLASS (klass);
  GstCLBaseTransformClass *transform_class =
      GST_CL_BASE_TRANSFORM_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = gst_cl_kernel_finalize;
  gst_cl_kernel_install_properties (G_OBJECT_CLASS (klass));

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass),
      "OpenCL kernel", "Filter/Effect/Video",
      "Runs an OpenCL kernel of your own on each plane of each frame",
      GST_CL_AUTHORS);
  gst_cl_base_transform_class_add_pads (transform_class, GST_CL_KERNEL_CAPS,
      GST_CL_KERNEL_CAPS);

  GST_ELEMENT_CLASS (klass)->change_state = gst_cl_kernel_change_state;
  base_class->query = gst_cl_kernel_query;
  base_class->fixate_caps = gst_cl_kernel_fixate_caps;
  base_class->sink_event = gst_cl_kernel_sink_event;
  base_class->submit_input_buffer = gst_cl_kernel_submit_input_buffer;

  transform_class->start = gst_cl_kernel_start;
  transform_class->stop = gst_cl_kernel_stop;
  transform_class->new_op = gst_cl_kernel_new_op;
  transform_class->prepare_op = gst_cl_kernel_prepare_op;
  transform_class->map_caps = gst_cl_kernel_map_caps;
  transform_class->choose_settings = gst_cl_kernel_choose_size;
  transform_class->commit_settings = gst_cl_kernel_commit_size;
  transform_class->check_side_input = gst_cl_kernel_check_side_input;
  transform_class->get_side_caps = gst_cl_kernel_get_side_caps;
  transform_class->set_side_inputs = gst_cl_kernel_set_side_inputs;
  gst_cl_base_transform_class_add_side_pad (transform_class, "sink_%u",
      GST_CL_KERNEL_CAPS);
}

static void
gst_cl_kernel_init (GstCLKernel *self)
{
}
