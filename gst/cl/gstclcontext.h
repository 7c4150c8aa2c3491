/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include <gst/cl/gstclprelude.h>

G_BEGIN_DECLS

/**
 * GST_CL_CONTEXT_TYPE_NAME:
 *
 * The type of the #GstContext that carries a #GstCLContext, in its field
 * `context`.
 *
 * Since: 0.1
 */
#define GST_CL_CONTEXT_TYPE_NAME "gst.cl.context"

#define GST_TYPE_CL_CONTEXT (gst_cl_context_get_type ())
#ifndef __GI_SCANNER__
#define GST_CL_CONTEXT(object) \
  (G_TYPE_CHECK_INSTANCE_CAST (object, GST_TYPE_CL_CONTEXT, GstCLContext))
#define GST_IS_CL_CONTEXT(object) \
  (G_TYPE_CHECK_INSTANCE_TYPE (object, GST_TYPE_CL_CONTEXT))
#endif

/**
 * GstCLContext:
 *
 * An open OpenCL device, with the programs built for it. It is immutable.
 * Elements that share a context pass memory on without a copy.
 *
 * Since: 0.1
 */
typedef struct _GstCLContext GstCLContext;
typedef struct _GstCLContextClass GstCLContextClass;

GST_CL_API GType gst_cl_context_get_type (void);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstCLContext, gst_object_unref)

/**
 * gst_cl_context_new:
 * @device: (nullable): a device, written as for the elements' `device`
 *   property; %NULL is `auto`
 * @error: return location for an error
 *
 * Opens a device. Everyone in the process who asks for the same device gets the
 * same context, for as long as someone holds it.
 *
 * Returns: (transfer full): the context, or %NULL with @error set
 *
 * Since: 0.1
 */
GST_CL_API GstCLContext *gst_cl_context_new (const gchar *device,
    GError **error);

/**
 * gst_cl_context_new_wrapped: (skip)
 * @handle: the application's OpenCL context, which is retained
 * @device: the one of its devices that elements are to use
 * @error: return location for an error
 *
 * Lets elements work in the application's own OpenCL context. Each call makes a
 * new #GstCLContext, and memory belongs to just one: wrap once, and keep it.
 *
 * Returns: (transfer full): the context, or %NULL with @error set
 *
 * Since: 0.1
 */
GST_CL_API GstCLContext *gst_cl_context_new_wrapped (cl_context handle,
    cl_device_id device, GError **error);

/**
 * gst_cl_context_get_handle: (skip)
 * @context: a #GstCLContext
 *
 * Returns: the OpenCL context, valid as long as @context
 *
 * Since: 0.1
 */
GST_CL_API cl_context gst_cl_context_get_handle (GstCLContext *context);

/**
 * gst_cl_context_get_device: (skip)
 * @context: a #GstCLContext
 *
 * Returns: the OpenCL device, valid as long as @context
 *
 * Since: 0.1
 */
GST_CL_API cl_device_id gst_cl_context_get_device (GstCLContext *context);

/**
 * gst_cl_context_to_gst_context:
 * @context: a #GstCLContext
 *
 * Wraps @context for gst_element_set_context(), which is to be called on an
 * element or a pipeline before it leaves %GST_STATE_NULL.
 *
 * Returns: (transfer full): a persistent #GstContext
 *
 * Since: 0.1
 */
GST_CL_API GstContext *gst_cl_context_to_gst_context (GstCLContext *context);

/**
 * gst_cl_context_from_gst_context:
 * @gst_context: any #GstContext, as from a HAVE_CONTEXT message
 *
 * Returns: (transfer full) (nullable): the #GstCLContext in it, if any
 *
 * Since: 0.1
 */
GST_CL_API GstCLContext *gst_cl_context_from_gst_context (
    GstContext *gst_context);

G_END_DECLS
