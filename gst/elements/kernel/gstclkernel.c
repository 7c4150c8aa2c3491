/* SPDX-License-Identifier: LGPL-2.1-or-later */
/**
 * SECTION:element-clkernel
 * @title: clkernel
 *
 * Runs an OpenCL kernel of your own on each plane of each frame. Its arguments
 * are those of FFmpeg's `program_opencl`, and then any scalars. The source is
 * trusted code: it runs with the rights of the process.
 *
 * ## Example launch line
 * |[
 * gst-launch-1.0 videotestsrc ! clkernel source-location=ripple.cl \
 *     arguments=args,depth=0.01 ! videoconvert ! autovideosink
 * ]|
 */

#include <glib/gstdio.h>
#include <string.h>

#include "gstcluserop.h"
#include "gst/elements/base/gstclbasetransform.h"

#define FORMATS \
  "{ RGBA, BGRA, ARGB, ABGR, RGBx, BGRx, xRGB, xBGR, I420, NV12, GRAY8, " \
  "YV12, NV21, NV16, NV24, Y41B, Y42B, Y444, A420, AYUV, RGB, BGR, GBR, " \
  "GBRA, P010_10LE, P016_LE, Y444_16LE, ARGB64, RGBA64_LE, GRAY16_LE }"

#define MAX_SOURCE_SIZE (16 << 20)

enum
{
  PROP_SOURCE = 1,
  PROP_SOURCE_LOCATION,
  PROP_KERNEL,
  PROP_ARGUMENTS,
};

static void
program_clear (GstCLUserProgram *program)
{
  g_clear_pointer (&program->source, gst_cl_user_source_unref);
  g_clear_pointer (&program->kernel, g_free);
  gst_clear_structure (&program->arguments);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (GstCLUserProgram, program_clear)

static GstCLUserProgram
program_copy (const GstCLUserProgram *program)
{
  return (GstCLUserProgram){
    program->source != NULL ? gst_cl_user_source_ref (program->source) : NULL,
    g_strdup (program->kernel),
    program->arguments != NULL ? gst_structure_copy (program->arguments) : NULL,
  };
}

/* An empty text is as good as none. */
static void
program_set_source (GstCLUserProgram *program, const gchar *text)
{
  g_clear_pointer (&program->source, gst_cl_user_source_unref);
  if (text != NULL && text[0] != '\0')
    program->source = gst_cl_user_source_new (text);
}

G_DECLARE_FINAL_TYPE (GstCLKernel, gst_cl_kernel, GST, CL_KERNEL,
    GstCLBaseTransform)

struct _GstCLKernel
{
  GstCLBaseTransform parent;

  /* Guarded by the object lock. With a location, the source is the file's
   * content, and may be NULL until that has been read. */
  GstCLUserProgram wanted;
  gchar *location;

  /* For the streaming thread: the last that worked, and why that is not what
   * the properties say. */
  GstCLUserProgram good;
  GError *refusal;
};

#define gst_cl_kernel_parent_class parent_class
G_DEFINE_FINAL_TYPE (GstCLKernel, gst_cl_kernel, GST_TYPE_CL_BASE_TRANSFORM)
GST_CL_ELEMENT_DEFINE (clkernel, gst_cl_kernel_get_type ())

static gchar *
read_source (const gchar *path, GError **error)
{
  g_autofree gchar *shown = g_filename_display_name (path);
  g_autofree gchar *text = NULL;
  GStatBuf status;
  gsize size;

  if (g_stat (path, &status) == 0 &&
      (!S_ISREG (status.st_mode) || status.st_size > MAX_SOURCE_SIZE)) {
    g_set_error (error, GST_CL_ERROR, GST_CL_ERROR_SETTINGS,
        "source-location \"%s\" is not a plain file of at most %d MiB.", shown,
        MAX_SOURCE_SIZE >> 20);
    return NULL;
  }
  if (!g_file_get_contents (path, &text, &size, error)) {
    g_prefix_error (error, "source-location: ");
    return NULL;
  }
  if (strlen (text) != size) {
    g_set_error (error, GST_CL_ERROR, GST_CL_ERROR_SETTINGS,
        "source-location \"%s\" holds zero bytes. Save it as UTF-8 text.",
        shown);
    return NULL;
  }
  /* Not every compiler skips a byte order mark. */
  return g_strdup (text + (g_str_has_prefix (text, "\xef\xbb\xbf") ? 3 : 0));
}

static GstCLUserProgram
copy_wanted (GstCLKernel *self)
{
  GST_OBJECT_LOCK (self);
  const GstCLUserProgram copy = program_copy (&self->wanted);
  GST_OBJECT_UNLOCK (self);
  return copy;
}

static gboolean
fail_without_source (GError **error)
{
  g_set_error_literal (error, GST_CL_ERROR, GST_CL_ERROR_SETTINGS,
      "There is no kernel to run. Set source or source-location to some OpenCL "
      "C.");
  return FALSE;
}

/* Reads the file, if there is one, and fails if there is no source. Text that
 * has not changed keeps its program, unless @rebuild is set. */
static gboolean
load_source (GstCLKernel *self, gboolean rebuild, GError **error)
{
  GST_OBJECT_LOCK (self);
  g_autofree gchar *location = g_strdup (self->location);
  const gboolean has_source = self->wanted.source != NULL;
  GST_OBJECT_UNLOCK (self);

  if (location == NULL)
    return has_source || fail_without_source (error);

  g_autofree gchar *source = read_source (location, error);
  if (source == NULL)
    return FALSE;

  GST_OBJECT_LOCK (self);
  if (g_strcmp0 (self->location, location) == 0 &&
      (rebuild || self->wanted.source == NULL ||
          !g_str_equal (gst_cl_user_source_get_text (self->wanted.source),
              source)))
    program_set_source (&self->wanted, source);
  GST_OBJECT_UNLOCK (self);
  return TRUE;
}

static GstCLOp *
new_op_for (const GstCLUserProgram *program, const GstCLOpRequest *request,
    GError **error)
{
  if (program->source == NULL) {
    fail_without_source (error);
    return NULL;
  }
  return gst_cl_user_op_new (&request->params, &request->input.layout, program,
      request->previous, error);
}

/* If @program works, it becomes the good one. */
static GstCLOp *
adopt (GstCLKernel *self, const GstCLUserProgram *program,
    const GstCLOpRequest *request, GError **error)
{
  GstCLOp *op = new_op_for (program, request, error);

  if (op != NULL) {
    GstCLUserProgram copy = program_copy (program);

    program_clear (&self->good);
    self->good = copy;
  }
  return op;
}

/* A refused property keeps its value, as it may be waiting for its partner: a
 * source for its arguments, say. Meanwhile the old source gets new arguments.
 */
static GstCLOp *
adopt_or_keep (GstCLKernel *self, const GstCLUserProgram *wanted,
    const GstCLOpRequest *request, GError **error)
{
  const GstCLUserProgram mixed = { self->good.source, self->good.kernel,
    wanted->arguments };
  g_autoptr (GError) refusal = NULL;
  GstCLOp *op = adopt (self, wanted, request, &refusal);

  if (op == NULL && self->good.source != NULL)
    op = adopt (self, &mixed, request, NULL);
  if (op == NULL && self->good.source != NULL)
    op = new_op_for (&self->good, request, NULL);
  if (op == NULL) {
    g_propagate_error (error, g_steal_pointer (&refusal));
    return NULL;
  }

  if (gst_cl_remember_error (&self->refusal, refusal))
    GST_CL_POST_REFUSAL (self, refusal);
  return op;
}

static gboolean
gst_cl_kernel_new_op (GstCLBaseTransform *element,
    const GstCLOpRequest *request, GstCLOp **op, GError **error)
{
  GstCLKernel *self = GST_CL_KERNEL (element);

  if (request->is_query && !gst_cl_base_transform_is_started (&self->parent) &&
      !load_source (self, FALSE, error))
    return FALSE;

  g_auto (GstCLUserProgram) wanted = copy_wanted (self);
  *op = request->is_query ? new_op_for (&wanted, request, error)
                          : adopt_or_keep (self, &wanted, request, error);
  return *op != NULL;
}

static gboolean
gst_cl_kernel_prepare_op (GstCLBaseTransform *element, GstCLOp *op,
    GstBuffer *input, GError **error)
{
  gst_cl_user_op_set_index (op, element->stats->buffers);
  return TRUE;
}

static gboolean
gst_cl_kernel_start (GstCLBaseTransform *base, GError **error)
{
  return load_source (GST_CL_KERNEL (base), FALSE, error);
}

static void
release_program (GstCLKernel *self)
{
  g_auto (GstCLUserProgram) wanted = copy_wanted (self);

  if (wanted.source != NULL)
    gst_cl_user_source_forget (wanted.source);
}

static void
gst_cl_kernel_stop (GstCLBaseTransform *base)
{
  GstCLKernel *self = GST_CL_KERNEL (base);

  release_program (self);
  program_clear (&self->good);
  g_clear_error (&self->refusal);
}

/* The program that query-plan built in READY would keep the device open. */
static GstStateChangeReturn
gst_cl_kernel_change_state (GstElement *element, GstStateChange transition)
{
  if (transition == GST_STATE_CHANGE_READY_TO_NULL)
    release_program (GST_CL_KERNEL (element));
  return GST_ELEMENT_CLASS (parent_class)->change_state (element, transition);
}

static void
store_text (gchar **slot, const gchar *text)
{
  g_free (*slot);
  *slot = text != NULL && text[0] != '\0' ? g_strdup (text) : NULL;
}

/* Of source and source-location, the one set last counts. */
static void
store_property (GstCLKernel *self, guint id, const GValue *value)
{
  GstCLUserProgram *wanted = &self->wanted;
  const gchar *text = id != PROP_ARGUMENTS ? g_value_get_string (value) : NULL;
  const gboolean has_text = text != NULL && text[0] != '\0';

  if (id == PROP_ARGUMENTS) {
    gst_clear_structure (&wanted->arguments);
    wanted->arguments = g_value_dup_boxed (value);
  } else if (id == PROP_KERNEL) {
    store_text (&wanted->kernel, text);
  } else if (id == PROP_SOURCE && (has_text || self->location == NULL)) {
    program_set_source (wanted, text);
    store_text (&self->location, NULL);
  } else if (id == PROP_SOURCE_LOCATION) {
    if (!has_text && self->location != NULL)
      program_set_source (wanted, NULL);
    store_text (&self->location, text);
  }
}

static void
gst_cl_kernel_set_property (GObject *object, guint id, const GValue *value,
    GParamSpec *pspec)
{
  GstCLKernel *self = GST_CL_KERNEL (object);
  g_autoptr (GError) error = NULL;

  GST_OBJECT_LOCK (self);
  store_property (self, id, value);
  GST_OBJECT_UNLOCK (self);

  /* Even the same text is built again, as a file that it includes may differ.
   */
  const gboolean is_started = gst_cl_base_transform_is_started (&self->parent);
  if (id == PROP_SOURCE_LOCATION && !is_started)
    release_program (self);
  if (id == PROP_SOURCE_LOCATION && is_started &&
      !load_source (self, TRUE, &error))
    GST_CL_POST_REFUSAL (self, error);
  else
    gst_cl_base_transform_mark_changed (&self->parent);
}

static void
gst_cl_kernel_get_property (GObject *object, guint id, GValue *value,
    GParamSpec *pspec)
{
  GstCLKernel *self = GST_CL_KERNEL (object);

  GST_OBJECT_LOCK (self);
  if (id == PROP_SOURCE)
    g_value_set_string (value,
        self->location == NULL && self->wanted.source != NULL
            ? gst_cl_user_source_get_text (self->wanted.source)
            : NULL);
  else if (id == PROP_SOURCE_LOCATION)
    g_value_set_string (value, self->location);
  else if (id == PROP_KERNEL)
    g_value_set_string (value, self->wanted.kernel);
  else
    g_value_set_boxed (value, self->wanted.arguments);
  GST_OBJECT_UNLOCK (self);
}

static void
gst_cl_kernel_finalize (GObject *object)
{
  GstCLKernel *self = GST_CL_KERNEL (object);

  program_clear (&self->wanted);
  g_free (self->location);
  G_OBJECT_CLASS (parent_class)->finalize (object);
}

static void
gst_cl_kernel_class_init (GstCLKernelClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GstCLBaseTransformClass *transform_class =
      GST_CL_BASE_TRANSFORM_CLASS (klass);

  object_class->set_property = gst_cl_kernel_set_property;
  object_class->get_property = gst_cl_kernel_get_property;
  object_class->finalize = gst_cl_kernel_finalize;

  g_object_class_install_property (object_class, PROP_SOURCE,
      g_param_spec_string ("source", "Source",
          "OpenCL C with a kernel (write_only image2d_t dst, unsigned int "
          "index, read_only image2d_t src, ...). It runs as trusted code",
          NULL, GST_CL_PARAM_LIVE));
  g_object_class_install_property (object_class, PROP_SOURCE_LOCATION,
      g_param_spec_string ("source-location", "Source location",
          "A file that holds the source. Setting it again reloads the file",
          NULL, GST_CL_PARAM_LIVE));
  g_object_class_install_property (object_class, PROP_KERNEL,
      g_param_spec_string ("kernel", "Kernel",
          "The name of the kernel to run, needed if the source has several",
          NULL, GST_CL_PARAM_LIVE));
  g_object_class_install_property (object_class, PROP_ARGUMENTS,
      g_param_spec_boxed ("arguments", "Arguments",
          "The kernel's further scalar arguments by name, as in args,gain=2",
          GST_TYPE_STRUCTURE, GST_CL_PARAM_LIVE));

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass),
      "OpenCL kernel", "Filter/Effect/Video",
      "Runs an OpenCL kernel of your own on each plane of each frame",
      GST_CL_AUTHORS);
  gst_cl_base_transform_class_add_pads (transform_class,
      GST_CL_VIDEO_CAPS (FORMATS), GST_CL_VIDEO_CAPS (FORMATS));

  GST_ELEMENT_CLASS (klass)->change_state = gst_cl_kernel_change_state;
  transform_class->start = gst_cl_kernel_start;
  transform_class->stop = gst_cl_kernel_stop;
  transform_class->new_op = gst_cl_kernel_new_op;
  transform_class->prepare_op = gst_cl_kernel_prepare_op;
}

static void
gst_cl_kernel_init (GstCLKernel *self)
{
}
