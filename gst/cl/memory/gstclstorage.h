/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The bytes behind a CLMemory and all memories shared from it, and who uses
 * them. gstclmemory.h describes the model. Thread-safe. */
#pragma once

#include "gst/cl/context/gstclcommands.h"
#include "gst/cl/context/gstclcontext-private.h"
#include "gstclhostbuffer.h"
#include "gstcllayout.h"
#include "gst/cl/gstclmemory.h"

typedef struct _GstCLStorage GstCLStorage;

typedef struct
{
  GstMemory parent;
  GstCLStorage *storage;
} GstCLMemory;

typedef enum
{
  GST_CL_ACCESS_READ,
  /* Reads from the host side if only that is up to date. */
  GST_CL_ACCESS_READ_ANYWHERE,
  /* Replaces the whole content. */
  GST_CL_ACCESS_WRITE,
} GstCLAccess;

/* Part of an application's buffer. */
typedef struct
{
  cl_mem handle;
  gsize offset;
  /* The buffer lacks the whole words or the alignment that kernels count on. */
  gboolean is_ragged;
  /* Only the device may read it. */
  gboolean bars_host;
  cl_event ready;
  GDestroyNotify release;
  gpointer user_data;
} GstCLExternalBuffer;

/* @context must outlive the storage. @external may be NULL. */
GstCLStorage *gst_cl_storage_new (GstCLContext *context, gsize size,
    const GstCLExternalBuffer *external);

/* Waits until the device has let go. */
void gst_cl_storage_free (GstCLStorage *storage);

gpointer gst_cl_storage_map (GstCLStorage *storage, GstMapFlags flags,
    GError **error);
void gst_cl_storage_unmap (GstCLStorage *storage, GstMapFlags flags);

/* Whether a memory of @have bytes is worth keeping where sizes vary. Pinning a
 * new one is slow, but all of a memory is copied, however little is used. */
static inline gboolean
gst_cl_memory_size_suits (gsize have, gsize need)
{
  return need <= have && (have <= (gsize) 256 << 10 || have / 16 <= need);
}

/* Whether @memory is CLMemory in which kernels of @context can find data @skip
 * bytes in, that must start on a multiple of @alignment. */
gboolean gst_cl_memory_is_accessible (GstMemory *memory, GstCLContext *context,
    gsize skip, gsize alignment);

/* The rest takes only CLMemory. */

gboolean gst_cl_memory_is_external (GstMemory *memory);

/* Tells a new loan that its bytes are also at @data, for as long as it lives.
 */
void gst_cl_memory_adopt_host (GstMemory *memory, guint8 *data);

/* Prepares @memory for the next of @commands: queues an upload if one is due,
 * adds the events to wait for, and points @plane at the memory's first byte.
 * Once the commands are queued, gst_cl_memory_end() must follow. */
gboolean gst_cl_memory_begin (GstMemory *memory, GstCLAccess access,
    GstCLCommands *commands, GstCLPlane *plane, GError **error);
void gst_cl_memory_end (GstMemory *memory, GstCLAccess access,
    GstCLCommands *commands);

/* In place of gst_cl_memory_end(), for a write by the application. That may
 * have no event to show, as it has finished or was never queued. If it
 * @has_read what an element wrote, a failed map is still that element's to
 * report. */
void gst_cl_memory_mark_written (GstMemory *memory, GstCLCommands *commands,
    gboolean has_read);

/* Queues the download that a later map would need, on behalf of @commands and
 * without waiting. One that is under way becomes a source of @fence. */
gboolean gst_cl_memory_download (GstMemory *memory, GstCLCommands *commands,
    GstCLFence *fence, GError **error);

/* Fails with the reason why the latest map did. */
gboolean gst_cl_memory_check_latest_map (GstMemory *memory, GError **error);
