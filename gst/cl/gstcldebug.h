/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Defines a file's default debug category, which is created on first use. The
 * library has no init function that could do so. */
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
