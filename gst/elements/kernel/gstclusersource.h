/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A user's OpenCL C, and what the compiler made of it. This is the one place
 * where a user's text reaches the compiler. Thread-safe.
 *
 * It bypasses the program cache: the text may include files, and a driver need
 * not know a binary's argument names.
 */
#pragma once

#include "gst/cl/jobs/gstcltiledkernel.h"

typedef struct _GstCLUserSource GstCLUserSource;

GstCLUserSource *gst_cl_user_source_new (const gchar *text);
GstCLUserSource *gst_cl_user_source_ref (GstCLUserSource *source);
void gst_cl_user_source_unref (GstCLUserSource *source);

const gchar *gst_cl_user_source_get_text (GstCLUserSource *source);

guint64 gst_cl_user_source_get_digest (GstCLUserSource *source);

/* Whether the text, or a file that it includes, may ask about work-groups. Its
 * results may then depend on their size, in ways that no trial shows. */
gboolean gst_cl_user_source_may_see_groups (GstCLUserSource *source);

/* Returns a reference to the program. The compiler runs once for a context,
 * also if it fails. */
cl_program gst_cl_user_source_build (GstCLUserSource *source,
    const GstCLPlanParams *plan_params, GError **error);

/* Releases the program and its context. */
void gst_cl_user_source_forget (GstCLUserSource *source);
