/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "shim.h"

#include <string.h>

#include "interpose.h"

typedef struct
{
  guint references;
  gsize bytes;
  gboolean is_queue;
  /* What an event ends in, whatever the driver says. */
  cl_int failure;
} Object;

static struct
{
  GMutex lock;
  Fault fault;
  gboolean has_struck;
  GHashTable *calls;
  GHashTable *objects;
  guint64 bytes;
  _Atomic LaunchJudge judge;
} shim;

static GMutexLocker *
lock (void)
{
  GMutexLocker *locker = g_mutex_locker_new (&shim.lock);

  if (shim.calls == NULL) {
    shim.calls = g_hash_table_new (g_str_hash, g_str_equal);
    shim.objects = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  }
  return locker;
}

void
shim_arm (const Fault *fault)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = lock ();

  shim.fault = fault != NULL ? *fault : (Fault){ 0 };
  shim.has_struck = FALSE;
  g_hash_table_remove_all (shim.calls);
}

gboolean
shim_disarm (void)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = lock ();

  shim.fault = (Fault){ 0 };
  return shim.has_struck;
}

void
shim_judge_launches (LaunchJudge judge)
{
  shim.judge = judge;
}

GHashTable *
shim_get_calls (void)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = lock ();
  GHashTable *calls = shim.calls;

  shim.calls = g_hash_table_new (g_str_hash, g_str_equal);
  return calls;
}

Holdings
shim_get_holdings (void)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = lock ();

  return (Holdings){ g_hash_table_size (shim.objects), shim.bytes };
}

static gpointer
hold (gpointer handle, Object object)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = lock ();
  Object *known = g_hash_table_lookup (shim.objects, handle);

  if (handle != NULL && known == NULL) {
    known = g_memdup2 (&object, sizeof object);
    g_hash_table_insert (shim.objects, handle, known);
    shim.bytes += object.bytes;
  }
  if (known != NULL)
    known->references++;
  return handle;
}

static gpointer
let_go (gpointer handle)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = lock ();
  Object *known = g_hash_table_lookup (shim.objects, handle);

  if (known == NULL) {
    g_critical ("%p is released more often than it was retained", handle);
  } else if (--known->references == 0) {
    shim.bytes -= known->bytes;
    g_hash_table_remove (shim.objects, handle);
  }
  return handle;
}

static cl_int
failure_of (cl_event event)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = lock ();
  const Object *known = g_hash_table_lookup (shim.objects, event);

  return known != NULL ? known->failure : CL_SUCCESS;
}

static void
stop_queue (gpointer handle, gpointer object, gpointer unused)
{
  if (((Object *) object)->is_queue)
    REAL (clFinish) (handle);
}

/* Counts a call, and returns what it is to fail with. If there is @later, a
 * fault for the call's event goes there. */
static cl_int
strike (const gchar *function, cl_int *later)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = lock ();
  const Fault *fault = &shim.fault;
  const guint call =
      GPOINTER_TO_UINT (g_hash_table_lookup (shim.calls, function)) + 1;

  g_hash_table_insert (shim.calls, (gpointer) function,
      GUINT_TO_POINTER (call));
  if (shim.has_struck &&
      (fault->kind == FAULT_FOR_GOOD ||
          (fault->kind == FAULT_FROM_THEN_ON &&
              g_str_equal (function, fault->function))))
    return fault->status;
  if (call != fault->call || !g_str_equal (function, fault->function) ||
      (fault->kind == FAULT_IN_EVENT && later == NULL))
    return CL_SUCCESS;

  shim.has_struck = TRUE;
  if (fault->kind == FAULT_FOR_GOOD)
    g_hash_table_foreach (shim.objects, stop_queue, NULL);
  if (fault->kind != FAULT_IN_EVENT || later == NULL)
    return fault->status;
  *later = fault->status;
  return CL_SUCCESS;
}

#define RETURN_IF_STRUCK() \
  const cl_int struck = strike (__func__, NULL); \
  if (struck != CL_SUCCESS) \
  return struck

#define RETURN_NULL_IF_STRUCK() \
  const cl_int struck = strike (__func__, NULL); \
  if (struck != CL_SUCCESS && errcode_ret != NULL) \
    *errcode_ret = struck; \
  if (struck != CL_SUCCESS) \
  return NULL

/* NOLINTBEGIN(bugprone-macro-parentheses): these take lists and types. */
#define PLAIN(function, parameters, arguments) \
  INTERPOSED cl_int function parameters \
  { \
    RETURN_IF_STRUCK (); \
    return REAL (function) arguments; \
  }

#define CREATOR(type, function, parameters, arguments) \
  INTERPOSED type function parameters \
  { \
    RETURN_NULL_IF_STRUCK (); \
    return hold (REAL (function) arguments, \
        (Object){ .is_queue = g_str_equal (#type, "cl_command_queue") }); \
  }

#define COMMAND(function, parameters, arguments) \
  INTERPOSED cl_int function parameters \
  { \
    cl_int later = CL_SUCCESS; \
    cl_int status = strike (__func__, event != NULL ? &later : NULL); \
\
    if (status == CL_SUCCESS) \
      status = later != CL_SUCCESS \
          ? clEnqueueMarkerWithWaitList (command_queue, WAITS) \
          : REAL (function) arguments; \
    if (status == CL_SUCCESS && event != NULL) \
      hold (*event, (Object){ .failure = later }); \
    return status; \
  }

#define COUNTED(kind, type, handle) \
  INTERPOSED cl_int clRetain##kind (type handle) \
  { \
    return REAL (clRetain##kind) (hold (handle, (Object){ 0 })); \
  } \
  INTERPOSED cl_int clRelease##kind (type handle) \
  { \
    return REAL (clRelease##kind) (let_go (handle)); \
  }
/* NOLINTEND(bugprone-macro-parentheses) */

#define ANSWER_PARAMETERS \
  size_t param_value_size, void *param_value, size_t *param_value_size_ret
#define ANSWER param_value_size, param_value, param_value_size_ret
#define WAIT_PARAMETERS \
  cl_uint num_events_in_wait_list, const cl_event *event_wait_list, \
      cl_event *event
#define WAITS num_events_in_wait_list, event_wait_list, event

#include "shimcalls.h"

INTERPOSED cl_int
clEnqueueNDRangeKernel (cl_command_queue command_queue, cl_kernel kernel,
    cl_uint work_dim, const size_t *global_work_offset,
    const size_t *global_work_size, const size_t *local_work_size,
    WAIT_PARAMETERS)
{
  const LaunchJudge judge = shim.judge;
  size_t items[3] = { 1, 1, 1 };
  size_t group[3] = { 1, 1, 1 };
  cl_int later = CL_SUCCESS;
  cl_int status = strike (__func__, event != NULL ? &later : NULL);

  memcpy (items, global_work_size, work_dim * sizeof *items);
  if (local_work_size != NULL)
    memcpy (group, local_work_size, work_dim * sizeof *group);

  const LaunchFate fate =
      judge != NULL ? judge (kernel, items, group) : LAUNCH_RUNS;
  if (fate == LAUNCH_IS_REFUSED)
    status = CL_OUT_OF_RESOURCES;
  if (fate == LAUNCH_FAILS)
    later = CL_OUT_OF_RESOURCES;
  if (fate == LAUNCH_ENDS_EARLY)
    items[1] -= group[1];

  if (status == CL_SUCCESS)
    status = later != CL_SUCCESS || fate == LAUNCH_DOES_NOTHING || items[1] == 0
        ? clEnqueueMarkerWithWaitList (command_queue, WAITS)
        : REAL (clEnqueueNDRangeKernel) (command_queue, kernel, work_dim,
              global_work_offset, items, local_work_size, WAITS);
  if (status == CL_SUCCESS && event != NULL)
    hold (*event, (Object){ .failure = later });
  return status;
}

/* New memory holds rubbish, and not by chance what an earlier run left. */
INTERPOSED cl_mem
clCreateBuffer (cl_context context, cl_mem_flags flags, size_t size,
    void *host_ptr, cl_int *errcode_ret)
{
  g_autofree gpointer rubbish = NULL;

  RETURN_NULL_IF_STRUCK ();
  if (host_ptr == NULL) {
    host_ptr = rubbish = memset (g_malloc (size), 0x5a, size);
    flags |= CL_MEM_COPY_HOST_PTR;
  }
  return hold (REAL (clCreateBuffer) (context, flags, size, host_ptr,
                   errcode_ret),
      (Object){ .bytes = size });
}

INTERPOSED cl_mem
clCreateImage (cl_context context, cl_mem_flags flags,
    const cl_image_format *image_format, const cl_image_desc *image_desc,
    void *host_ptr, cl_int *errcode_ret)
{
  size_t size = 0;

  RETURN_NULL_IF_STRUCK ();
  cl_mem image = REAL (clCreateImage) (context, flags, image_format, image_desc,
      host_ptr, errcode_ret);
  if (image != NULL)
    REAL (clGetMemObjectInfo) (image, CL_MEM_SIZE, sizeof size, &size, NULL);
  return hold (image, (Object){ .bytes = size });
}

INTERPOSED void *
clEnqueueMapBuffer (cl_command_queue command_queue, cl_mem buffer,
    cl_bool blocking_map, cl_map_flags map_flags, size_t offset, size_t size,
    WAIT_PARAMETERS, cl_int *errcode_ret)
{
  RETURN_NULL_IF_STRUCK ();
  return REAL (clEnqueueMapBuffer) (command_queue, buffer, blocking_map,
      map_flags, offset, size, WAITS, errcode_ret);
}

INTERPOSED cl_int
clGetEventInfo (cl_event event, cl_event_info param_name, ANSWER_PARAMETERS)
{
  RETURN_IF_STRUCK ();
  const cl_int status = REAL (clGetEventInfo) (event, param_name, ANSWER);

  if (status == CL_SUCCESS && param_name == CL_EVENT_COMMAND_EXECUTION_STATUS &&
      *(cl_int *) param_value == CL_COMPLETE)
    *(cl_int *) param_value = failure_of (event);
  return status;
}

INTERPOSED cl_int
clWaitForEvents (cl_uint num_events, const cl_event *event_list)
{
  RETURN_IF_STRUCK ();
  const cl_int status = REAL (clWaitForEvents) (num_events, event_list);

  for (guint i = 0; i < num_events; i++) {
    if (failure_of (event_list[i]) != CL_SUCCESS)
      return CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
  }
  return status;
}
