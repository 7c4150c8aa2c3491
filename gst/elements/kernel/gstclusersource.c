/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclusersource.h"

#include <string.h>

#include "gst/cl/program/gstclprogram.h"

struct _GstCLUserSource
{
  gchar *text;
  guint64 digest;
  gboolean may_see_groups;

  GMutex lock;
  /* With a context, one of the other two is set. */
  GstCLContext *context;
  cl_program program;
  GError *failure;
};

GstCLUserSource *
gst_cl_user_source_new (const gchar *text)
{
  GstCLUserSource *self = g_atomic_rc_box_new0 (GstCLUserSource);
  static const gchar *const signs[] = { "get_local_", "get_group_id",
    "get_num_groups", "get_enqueued_", "sub_group", "work_group_", "barrier",
    "include" };

  self->text = g_strdup (text);
  gst_cl_fingerprint_add_text (&self->digest, text);
  for (guint i = 0; i < G_N_ELEMENTS (signs); i++)
    self->may_see_groups |= strstr (text, signs[i]) != NULL;
  g_mutex_init (&self->lock);
  return self;
}

GstCLUserSource *
gst_cl_user_source_ref (GstCLUserSource *source)
{
  return g_atomic_rc_box_acquire (source);
}

static void
forget_locked (GstCLUserSource *self)
{
  g_clear_pointer (&self->program, clReleaseProgram);
  g_clear_error (&self->failure);
  gst_clear_object (&self->context);
}

static void
source_clear (gpointer data)
{
  GstCLUserSource *self = data;

  forget_locked (self);
  g_mutex_clear (&self->lock);
  g_free (self->text);
}

void
gst_cl_user_source_unref (GstCLUserSource *source)
{
  g_atomic_rc_box_release_full (source, source_clear);
}

const gchar *
gst_cl_user_source_get_text (GstCLUserSource *source)
{
  return source->text;
}

guint64
gst_cl_user_source_get_digest (GstCLUserSource *source)
{
  return source->digest;
}

gboolean
gst_cl_user_source_may_see_groups (GstCLUserSource *source)
{
  return source->may_see_groups;
}

void
gst_cl_user_source_forget (GstCLUserSource *source)
{
  g_mutex_lock (&source->lock);
  forget_locked (source);
  g_mutex_unlock (&source->lock);
}

/* The most informative line of a build log. */
static gchar *
first_complaint (const gchar *log)
{
  g_auto (GStrv) lines = g_strsplit (log, "\n", -1);

  for (guint i = 0; lines[i] != NULL; i++) {
    g_autofree gchar *lower = g_ascii_strdown (g_strstrip (lines[i]), -1);

    if (strstr (lower, "error") != NULL || strstr (lower, "fatal") != NULL)
      return g_strjoin (" ", lines[i],
          g_str_has_suffix (lower, ":") ? lines[i + 1] : NULL, NULL);
  }
  return g_strdup ("the compiler names no error");
}

static cl_program
build (const GstCLPlanParams *plan_params, const gchar *source, GError **error)
{
  GstCLContext *context = plan_params->context;
  const gchar *sources[] = { source, NULL };
  g_autoptr (GError) failure = NULL;
  cl_program program = gst_cl_program_build (context->handle, &context->device,
      sources, "-w -cl-kernel-arg-info", &failure);

  if (program != NULL) {
    plan_params->stats->programs_built++;
  } else if (failure->code == GST_CL_ERROR_BUILD) {
    g_auto (GStrv) parts = g_strsplit (failure->message, "\n", 3);
    g_autofree gchar *complaint = first_complaint (parts[2]);

    g_set_error (error, GST_CL_ERROR, GST_CL_ERROR_BUILD,
        "The source does not build on \"%s\": %s. The compiler's whole log is "
        "in the debug text.\n%s",
        context->device.limits.name, complaint, parts[2]);
  } else {
    g_propagate_error (error, g_steal_pointer (&failure));
  }
  return program;
}

cl_program
gst_cl_user_source_build (GstCLUserSource *source,
    const GstCLPlanParams *plan_params, GError **error)
{
  g_mutex_lock (&source->lock);
  /* A compile error is remembered, but a driver failure may be temporary. */
  if (source->context != plan_params->context ||
      (source->failure != NULL &&
          source->failure->code != GST_CL_ERROR_BUILD)) {
    forget_locked (source);
    source->context = gst_object_ref (plan_params->context);
    source->program = build (plan_params, source->text, &source->failure);
  }

  cl_program program = source->program;
  if (program != NULL)
    clRetainProgram (program);
  else
    g_propagate_error (error, g_error_copy (source->failure));
  g_mutex_unlock (&source->lock);
  return program;
}
