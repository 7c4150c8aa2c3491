/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Access to CLMemory by the application's own OpenCL commands. */

#include "gstclstorage.h"

typedef struct
{
  GstCLCommands commands;
  GstLockFlags flags;
} Access;

static void
access_free (Access *access, GstMemory *memory)
{
  gst_memory_unlock (memory, access->flags);
  gst_cl_commands_clear (&access->commands);
  g_free (access);
}

gboolean
gst_cl_memory_begin_access (GstMemory *memory, GstMapFlags flags,
    GstCLAccessInfo *info, GError **error)
{
  GstCLContext *context = gst_cl_memory_get_context (memory);
  const GstLockFlags lock = (GstLockFlags) (flags & GST_MAP_READWRITE);
  GstCLPlane plane = { 0 };

  g_return_val_if_fail (info != NULL && lock != 0, FALSE);
  if (context == NULL) {
    g_set_error_literal (error, GST_CL_ERROR, GST_CL_ERROR_DATA,
        "The memory is not CLMemory. Ask for caps with memory:CLMemory, or put "
        "clupload before.");
    return FALSE;
  }
  if (!gst_memory_lock (memory, lock)) {
    g_set_error_literal (error, GST_CL_ERROR, GST_CL_ERROR_DATA,
        "The memory is read-only, shared, or mapped or accessed in a "
        "conflicting mode. Write to one from a pool of your own.");
    return FALSE;
  }

  Access *access = g_new0 (Access, 1);
  access->flags = lock;
  gst_cl_commands_init (&access->commands, NULL, NULL);
  if (((lock & GST_LOCK_FLAG_READ) &&
          !gst_cl_memory_begin (memory, GST_CL_ACCESS_READ, &access->commands,
              &plane, error)) ||
      ((lock & GST_LOCK_FLAG_WRITE) &&
          !gst_cl_memory_begin (memory, GST_CL_ACCESS_WRITE, &access->commands,
              &plane, error)) ||
      !gst_cl_fence_peek (access->commands.fence, error)) {
    access_free (access, memory);
    return FALSE;
  }

  const GPtrArray *waits = access->commands.waits;
  *info = (GstCLAccessInfo){
    .handle = plane.buffer,
    .offset = plane.offset,
    .n_events = waits->len,
    .events = waits->len > 0 ? (const cl_event *) waits->pdata : NULL,
    .priv = access,
  };
  return TRUE;
}

void
gst_cl_memory_end_access (GstMemory *memory, GstCLAccessInfo *info,
    cl_event done)
{
  g_return_if_fail (gst_cl_is_memory (memory));
  g_return_if_fail (info != NULL && info->priv != NULL);

  Access *access = g_steal_pointer (&info->priv);

  gst_cl_event_flush (done);
  gst_cl_event_replace (&access->commands.last, done);
  if (done != NULL)
    gst_cl_fence_add_command (access->commands.fence, done,
        "run the application's command");
  if (access->flags & GST_LOCK_FLAG_WRITE)
    gst_cl_memory_mark_written (memory, &access->commands,
        (access->flags & GST_LOCK_FLAG_READ) != 0);
  else
    gst_cl_memory_end (memory, GST_CL_ACCESS_READ, &access->commands);
  access_free (access, memory);
}
