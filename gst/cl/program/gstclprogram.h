/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Compiles programs, and caches those of one context. Thread-safe: threads that
 * want the same program share one build, and a build holds up no other program.
 * Their binaries are kept on disk for the next process. */
#pragma once

#include "gst/cl/device/gstcldevice.h"

/* Compiles the NULL-terminated @sources. A GST_CL_ERROR_BUILD has the options
 * in its second line, and the compiler's log from the third. */
cl_program gst_cl_program_build (cl_context context, const GstCLDevice *device,
    const gchar **sources, const gchar *options, GError **error);

typedef struct _GstCLProgramCache GstCLProgramCache;

/* Returns the binary to use in place of the compiler's @binary. That is NULL if
 * the driver gave none, and otherwise followed by a zero byte. */
typedef GBytes *(*GstCLPatchFunc) (GBytes *binary, GError **error);

GstCLProgramCache *gst_cl_program_cache_new (cl_context context,
    const GstCLDevice *device, GError **error);
void gst_cl_program_cache_free (GstCLProgramCache *cache);

/* The device and the driver, as text for the keys of the disk cache. */
const gchar *gst_cl_program_cache_get_toolchain (GstCLProgramCache *cache);
guint64 gst_cl_program_cache_get_disk_limit (GstCLProgramCache *cache);

/* A hash of the source and the options of one of the cache's programs. */
guint64 gst_cl_program_cache_get_digest (GstCLProgramCache *cache,
    cl_program program);

/* Returns the program made of the NULL-terminated @sources, which the cache
 * owns. @patch may be NULL. @built tells whether this call ran the compiler. */
cl_program gst_cl_program_cache_get (GstCLProgramCache *cache,
    const gchar **sources, const gchar *options, GstCLPatchFunc patch,
    gboolean *built, GError **error);

/* The same, but a new program goes to disk only once the function above is
 * asked for it. To give a binary, PoCL compiles for as long again. */
cl_program gst_cl_program_cache_get_unsaved (GstCLProgramCache *cache,
    const gchar **sources, const gchar *options, GstCLPatchFunc patch,
    gboolean *built, GError **error);
