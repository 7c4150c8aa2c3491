/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The host and device copies behind a CLMemory and the memories shared from it,
 * and the commands that use them. gstclmemory.h describes the model.
 * Thread-safe. */
#pragma once

#include "gst/cl/context/gstclcommands.h"
#include "gst/cl/context/gstclcontext-private.h"
#include "gstclhostbuffer.h"
#include "gstcllayout.h"
#include "gst/cl/gstclmemory.h"

typedef enum
{
  GST_CL_ACCESS_READ,
  /* Reads the host copy, without an upload, if only that is up to date. */
  GST_CL_ACCESS_READ_HOST_OR_DEVICE,
  /* Replaces the whole content. */
  GST_CL_ACCESS_WRITE,
} GstCLAccess;

/* A range of a cl_mem whose bytes belong to the application or to upstream. */
typedef struct
{
  cl_mem handle;
  gsize offset;
  /* NULL, or where the host has the same bytes. */
  guint8 *host;
  /* The buffer lacks the alignment, or the padding to whole words, that kernels
   * rely on. */
  gboolean is_unaligned;
  /* It was created with flags that forbid the host to read it. */
  gboolean no_host_access;
  cl_event ready;
  GDestroyNotify release;
  gpointer user_data;
} GstCLExternalBuffer;

/* Returns a memory for gst_memory_init(). @context must outlive it. @external
 * may be NULL. */
GstMemory *gst_cl_storage_new (GstCLContext *context, gsize size,
    const GstCLExternalBuffer *external);

/* Waits for all commands that use @memory, which must have no parent. */
void gst_cl_storage_free (GstMemory *memory);

/* The allocator's mem_map_full and mem_unmap_full. */
gpointer gst_cl_storage_map (GstMemory *memory, GstMapInfo *info,
    gsize maxsize);
void gst_cl_storage_unmap (GstMemory *memory, GstMapInfo *info);

/* Whether a memory of @have bytes should be reused for @need bytes when sizes
 * vary. Pinning a new one is slow, but a transfer copies the whole memory,
 * however little of it is used. */
static inline gboolean
gst_cl_memory_can_reuse (gsize have, gsize need)
{
  return need <= have && (have <= (gsize) 256 << 10 || have / 16 <= need);
}

/* Whether @memory is CLMemory that kernels of @context can use directly, for
 * data that starts @skip bytes in and must be aligned to @alignment. */
gboolean gst_cl_memory_is_accessible (GstMemory *memory, GstCLContext *context,
    gsize skip, gsize alignment);

/* Returns read-only CLMemory that shares the bytes of @buffer and keeps a
 * reference to it, or NULL if that would need a copy. */
GstMemory *gst_cl_memory_wrap_host_buffer (GstCLContext *context,
    GstBuffer *buffer);

/* The remaining functions accept only CLMemory. */

gboolean gst_cl_memory_is_external (GstMemory *memory);

/* Prepares @memory for the next of @commands: enqueues an upload if one is
 * needed, extends the wait list, and points @plane at the memory's first byte.
 * Call gst_cl_memory_end() once the commands are enqueued. */
gboolean gst_cl_memory_begin (GstMemory *memory, GstCLAccess access,
    GstCLCommands *commands, GstCLPlane *plane, GError **error);
void gst_cl_memory_end (GstMemory *memory, GstCLAccess access,
    GstCLCommands *commands);

/* Replaces gst_cl_memory_end() for a write by the application, which has no
 * event if it has already finished or was never enqueued. If the application
 * @has_read what an element wrote, that element still reports a failed map. */
void gst_cl_memory_mark_written (GstMemory *memory, GstCLCommands *commands,
    gboolean has_read);

/* Enqueues the download that a later map would need, without waiting, and
 * counts it in the stats of @commands. @fence then depends on the download. */
gboolean gst_cl_memory_download (GstMemory *memory, GstCLCommands *commands,
    GstCLFence *fence, GError **error);

/* If the last map of @memory failed, fails with the same error. */
gboolean gst_cl_memory_check_latest_map (GstMemory *memory, GError **error);
