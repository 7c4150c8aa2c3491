/* The base of OpenCL elements with one buffer out for each buffer in. A
 * subclass makes an operation; negotiation, memory, passthrough and live
 * changes are done here. */
#pragma once

#include <gst/base/gstbasetransform.h>

#include "gstclrunner.h"

G_BEGIN_DECLS

#define GST_TYPE_CL_TRANSFORM (gst_cl_transform_get_type ())
#define GST_CL_TRANSFORM(object) \
  (G_TYPE_CHECK_INSTANCE_CAST (object, GST_TYPE_CL_TRANSFORM, GstCLTransform))
#define GST_CL_TRANSFORM_CLASS(klass) \
  (G_TYPE_CHECK_CLASS_CAST (klass, GST_TYPE_CL_TRANSFORM, GstCLTransformClass))

typedef struct
{
  GstBaseTransform parent;
  GstCLRunner runner;

  /* Counts the latches that changed something. */
  GMutex latch_lock;
  guint latch_count;

  /* The operation predates the last property change. */
  gboolean stale;
  /* Upstream was told that it may pad rows, and downstream cannot read that. */
  gboolean hides_padding;
} GstCLTransform;

typedef struct
{
  GstBaseTransformClass parent_class;

  GstCLOpFactory new_op;

  /* Optional, for elements whose properties shape the caps. latch fixes those
   * properties for the buffers to come, and returns whether they changed.
   * transform_structure maps caps by them, the same in both directions. */
  gboolean (*latch) (GstCLTransform *self);
  void (*transform_structure) (GstCLTransform *self, GstStructure *structure);

  /* Pixels stay in place, so metas that point into the picture hold. */
  gboolean keeps_geometry;
} GstCLTransformClass;

GType gst_cl_transform_get_type (void);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstCLTransform, gst_object_unref)

/* Adds the sink and src templates, both with @caps. */
void gst_cl_transform_class_add_pads (GstCLTransformClass *klass,
    const gchar *caps);

G_END_DECLS
