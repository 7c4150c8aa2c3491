/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The base of OpenCL elements with one buffer out for each buffer in. A
 * subclass makes an operation; negotiation, memory, passthrough and live
 * changes are done here. */
#pragma once

#include <gst/base/gstbasetransform.h>

#include "gst/elements/base/meta/gstclpermutation.h"
#include "gstclbaseop.h"

#define GST_TYPE_CL_BASE_TRANSFORM (gst_cl_base_transform_get_type ())
#define GST_CL_BASE_TRANSFORM(object) \
  (G_TYPE_CHECK_INSTANCE_CAST (object, GST_TYPE_CL_BASE_TRANSFORM, \
      GstCLBaseTransform))
#define GST_CL_BASE_TRANSFORM_CLASS(klass) \
  (G_TYPE_CHECK_CLASS_CAST (klass, GST_TYPE_CL_BASE_TRANSFORM, \
      GstCLBaseTransformClass))

typedef struct
{
  GstBaseTransform parent;
  GstCLRunner runner;
  /* Of the input caps. */
  GstCLLayout layout;

  /* Counts the latches that changed something. */
  GMutex latch_lock;
  guint latch_count;

  /* The operation predates the last property change, and the last latch. */
  gboolean stale;
  gboolean relatched;
  /* Upstream was told that it may pad rows, and downstream cannot read that. */
  gboolean hides_padding;
} GstCLBaseTransform;

typedef struct
{
  GstBaseTransformClass parent_class;

  GstCLOpFactory new_op;

  /* Optional, for elements whose properties shape the caps. choose reads those
   * properties, and may refuse a change that does not suit the input's @caps,
   * or post an error and fail. latch then fixes its choice for the
   * buffers to come, and returns whether that is a change. map_caps returns
   * what @caps on the pad of @direction become by it. */
  gboolean (*choose) (GstCLBaseTransform *self, const GstCaps *caps);
  gboolean (*latch) (GstCLBaseTransform *self);
  GstCaps *(*map_caps) (GstCLBaseTransform *self, GstPadDirection direction,
      const GstCaps *caps);

  /* Pixels stay in place, so metas that point into the picture hold. */
  gboolean keeps_geometry;
  /* The element makes no operation, yet is not passthrough. It overrides
   * prepare_output_buffer and transform. */
  gboolean moves_data;
} GstCLBaseTransformClass;

GType gst_cl_base_transform_get_type (void);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstCLBaseTransform, gst_object_unref)

/* Adds the sink and src templates, both with @caps. */
void gst_cl_base_transform_class_add_pads (GstCLBaseTransformClass *klass,
    const gchar *caps);

/* For a subclass that kept a CAPS event back: takes @event up now. */
gboolean gst_cl_base_transform_set_late_caps (GstCLBaseTransform *self,
    GstEvent *event);

/* gst_cl_move_meta(), for an element that applies the crop meta of @input and
 * then @permutation, which may be NULL. */
gboolean gst_cl_base_transform_move_meta (GstCLBaseTransform *self,
    const GstCLPermutation *permutation, GstMeta *meta, GstBuffer *input,
    GstBuffer *output);
