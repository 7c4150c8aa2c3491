/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A test program's own OpenCL functions come before the loader's, and so stand
 * between the plugin and the driver. */
#pragma once

#include <CL/cl.h>
#include <gmodule.h>

#define INTERPOSED __attribute__ ((visibility ("default")))
#define REAL(function) ((__typeof__ (&(function))) real_function (#function))

static inline gpointer
real_function (const gchar *name)
{
  gpointer function = NULL;

  g_module_symbol (g_module_open ("libOpenCL.so.1", G_MODULE_BIND_LAZY), name,
      &function);
  return function;
}
