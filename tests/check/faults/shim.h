/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Stands between the plugin and any driver. It makes one call fail on request,
 * and counts the objects that are alive. Thread-safe.
 *
 * Retaining and releasing never fail here, as no caller could answer that. */
#pragma once

#include <CL/cl.h>
#include <glib.h>

typedef enum
{
  /* The call does nothing, and returns the status. */
  FAULT_IN_CALL,
  /* The call succeeds, but its command does nothing and ends in the status.
   * Later commands run regardless, which is the worst that OpenCL allows. */
  FAULT_IN_EVENT,
  /* The device stops, and this call and all later ones return the status. */
  FAULT_FOR_GOOD,
} FaultKind;

typedef struct
{
  FaultKind kind;
  const gchar *function;
  /* Which of its calls, from 1. */
  guint call;
  cl_int status;
} Fault;

/* Starts counting calls anew. @fault may be NULL. */
void shim_arm (const Fault *fault);

/* Returns whether the fault struck. The pipeline must have stopped. */
gboolean shim_disarm (void);

/* Returns the calls since shim_arm(), as numbers by the function's name. */
GHashTable *shim_get_calls (void);

typedef struct
{
  guint objects;
  /* Of buffers and images. */
  guint64 bytes;
} Holdings;

Holdings shim_get_holdings (void);
