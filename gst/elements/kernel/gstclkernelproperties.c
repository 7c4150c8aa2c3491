/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The properties of clkernel, and the file that holds its source. */

#include <glib/gstdio.h>
#include <string.h>

#include "gstclkernel.h"

#define MAX_SOURCE_SIZE (16 << 20)

enum
{
  PROP_SOURCE = GST_CL_FIRST_SUBCLASS_PROPERTY,
  PROP_SOURCE_LOCATION,
  PROP_KERNEL,
  PROP_ARGUMENTS,
  PROP_WIDTH,
  PROP_HEIGHT,
};

#define PARENT_OBJECT_CLASS \
  G_OBJECT_CLASS (g_type_class_peek (GST_TYPE_CL_BASE_TRANSFORM))

/* An empty text is as good as none. */
static void
program_set_source (GstCLUserProgram *program, const gchar *text)
{
  g_clear_pointer (&program->source, gst_cl_user_source_unref);
  if (text != NULL && text[0] != '\0')
    program->source = gst_cl_user_source_new (text);
}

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

GstCLUserProgram
gst_cl_kernel_copy_wanted (GstCLKernel *self)
{
  GST_OBJECT_LOCK (self);
  const GstCLUserProgram copy = gst_cl_user_program_copy (&self->wanted);
  GST_OBJECT_UNLOCK (self);
  return copy;
}

gboolean
gst_cl_kernel_fail_without_source (GError **error)
{
  g_set_error_literal (error, GST_CL_ERROR, GST_CL_ERROR_SETTINGS,
      "There is no kernel to run. Set source or source-location to some OpenCL "
      "C.");
  return FALSE;
}

gboolean
gst_cl_kernel_load_source (GstCLKernel *self, gboolean rebuild, GError **error)
{
  GST_OBJECT_LOCK (self);
  g_autofree gchar *location = g_strdup (self->location);
  const gboolean has_source = self->wanted.source != NULL;
  GST_OBJECT_UNLOCK (self);

  if (location == NULL)
    return has_source || gst_cl_kernel_fail_without_source (error);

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

void
gst_cl_kernel_release_program (GstCLKernel *self)
{
  g_auto (GstCLUserProgram) wanted = gst_cl_kernel_copy_wanted (self);

  if (wanted.source != NULL)
    gst_cl_user_source_forget (wanted.source);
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

/* Before the start, the pads' caps follow at once. */
static void
set_side (GstCLKernel *self, guint axis, guint length)
{
  const gboolean is_started = gst_cl_base_transform_is_started (&self->parent);

  GST_OBJECT_LOCK (self);
  self->wanted_size.sides[axis] = length;
  if (!is_started)
    self->size = self->wanted_size;
  GST_OBJECT_UNLOCK (self);
  gst_cl_base_transform_mark_changed (&self->parent);
}

static void
gst_cl_kernel_set_property (GObject *object, guint id, const GValue *value,
    GParamSpec *pspec)
{
  GstCLKernel *self = GST_CL_KERNEL (object);
  g_autoptr (GError) error = NULL;

  if (id < GST_CL_FIRST_SUBCLASS_PROPERTY) {
    PARENT_OBJECT_CLASS->set_property (object, id, value, pspec);
    return;
  }
  if (id == PROP_WIDTH || id == PROP_HEIGHT) {
    set_side (self, id - PROP_WIDTH, g_value_get_uint (value));
    return;
  }

  GST_OBJECT_LOCK (self);
  store_property (self, id, value);
  GST_OBJECT_UNLOCK (self);

  /* Even the same text is built again, as a file that it includes may differ.
   */
  const gboolean is_started = gst_cl_base_transform_is_started (&self->parent);
  if (id == PROP_SOURCE_LOCATION && !is_started)
    gst_cl_kernel_release_program (self);
  if (id == PROP_SOURCE_LOCATION && is_started &&
      !gst_cl_kernel_load_source (self, TRUE, &error))
    GST_CL_POST_REFUSAL (self, error);
  else
    gst_cl_base_transform_mark_changed (&self->parent);
}

static void
gst_cl_kernel_get_property (GObject *object, guint id, GValue *value,
    GParamSpec *pspec)
{
  GstCLKernel *self = GST_CL_KERNEL (object);

  if (id < GST_CL_FIRST_SUBCLASS_PROPERTY) {
    PARENT_OBJECT_CLASS->get_property (object, id, value, pspec);
    return;
  }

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
  else if (id == PROP_ARGUMENTS)
    g_value_set_boxed (value, self->wanted.arguments);
  else
    g_value_set_uint (value, self->wanted_size.sides[id - PROP_WIDTH]);
  GST_OBJECT_UNLOCK (self);
}

void
gst_cl_kernel_install_properties (GObjectClass *object_class)
{
  object_class->set_property = gst_cl_kernel_set_property;
  object_class->get_property = gst_cl_kernel_get_property;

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
  g_object_class_install_property (object_class, PROP_WIDTH,
      g_param_spec_uint ("width", "Width",
          "The output's width in pixels, or 0 for that of the input", 0,
          G_MAXINT, 0, GST_CL_PARAM_LIVE));
  g_object_class_install_property (object_class, PROP_HEIGHT,
      g_param_spec_uint ("height", "Height",
          "The output's height in pixels, or 0 for that of the input", 0,
          G_MAXINT, 0, GST_CL_PARAM_LIVE));
}
