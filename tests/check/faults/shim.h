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
  /* As FAULT_IN_CALL, and so do all later calls of that function. */
  FAULT_FROM_THEN_ON,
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

typedef enum
{
  LAUNCH_RUNS,
  /* As FAULT_IN_CALL and FAULT_IN_EVENT, with CL_OUT_OF_RESOURCES. */
  LAUNCH_IS_REFUSED,
  LAUNCH_FAILS,
  /* It succeeds, yet writes nothing. */
  LAUNCH_DOES_NOTHING,
  /* It succeeds, but leaves out its last row of work-groups. */
  LAUNCH_ENDS_EARLY,
} LaunchFate;

/* @items and @group have three entries. It may take its time. */
typedef LaunchFate (
    *LaunchJudge) (cl_kernel kernel, const size_t *items, const size_t *group);

/* Lets @judge, which may be NULL, decide what becomes of each launch. */
void shim_judge_launches (LaunchJudge judge);

/* Returns the calls since shim_arm(), as numbers by the function's name. */
GHashTable *shim_get_calls (void);

typedef struct
{
  guint objects;
  /* Of buffers and images. */
  guint64 bytes;
} Holdings;

Holdings shim_get_holdings (void);
