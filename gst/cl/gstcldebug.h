/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A debug category for a file that is linked into both the library and the
 * plugin, and so has no one place to start up in. */
#pragma once

#include <gst/gst.h>

#define GST_CL_DEFINE_DEBUG_CATEGORY(name, description) \
  G_GNUC_UNUSED static GstDebugCategory *debug_category (void) \
  { \
    static gsize once; \
    static GstDebugCategory *category; \
\
    if (g_once_init_enter (&once)) { \
      GST_DEBUG_CATEGORY_INIT (category, name, 0, description); \
      g_once_init_leave (&once, 1); \
    } \
    return category; \
  }

#define GST_CAT_DEFAULT debug_category ()
