/* CLMemory: a linear buffer on the device, with a twin on the host.
 *
 * Each side is allocated when first used, and copied to the other only when
 * that one is asked for and out of date. The host side is pinned. On a device
 * that shares host memory the two sides are the same bytes.
 *
 * The memory carries the events of its last writer and of its readers since,
 * so it can go downstream, or back to its pool, while kernels still use it.
 * Any element can map it; a map waits for what it must, and fails if the
 * writer did. All of this is thread-safe.
 */
#pragma once

#include "gstclcommands.h"
#include "gstclcontext.h"
#include "gstcllayout.h"

G_BEGIN_DECLS

#define GST_CL_MEMORY_TYPE_NAME "CLMemory"
#define GST_CAPS_FEATURE_MEMORY_CL_MEMORY "memory:CLMemory"

#define GST_CL_HOST_PAGE_SIZE ((gsize) 4096)

#define GST_TYPE_CL_ALLOCATOR (gst_cl_allocator_get_type ())
G_DECLARE_FINAL_TYPE (GstCLAllocator, gst_cl_allocator, GST, CL_ALLOCATOR,
    GstAllocator)

typedef enum
{
  GST_CL_ACCESS_READ,
  /* Reads from the host side if only that is up to date. */
  GST_CL_ACCESS_READ_ANYWHERE,
  /* Replaces the whole content. */
  GST_CL_ACCESS_WRITE,
} GstCLAccess;

/* Whether a memory of @have bytes is worth keeping where sizes vary. Pinning a
 * new one is slow, but all of a memory is copied, however little is used. */
static inline gboolean
gst_cl_memory_size_suits (gsize have, gsize need)
{
  return need <= have && (have <= (gsize) 256 << 10 || have / 16 <= need);
}

GstAllocator *gst_cl_allocator_new (GstCLContext *context);

/* Whether @memory is CLMemory that kernels of @context can use. */
gboolean gst_cl_memory_belongs_to (GstMemory *memory, GstCLContext *context);

/* Prepares @memory for the next of @commands: queues an upload if one is due,
 * adds the events to wait for, and points @plane at the memory's first byte.
 * Once the commands are queued, gst_cl_memory_end() must follow. */
gboolean gst_cl_memory_begin (GstMemory *memory, GstCLAccess access,
    GstCLCommands *commands, GstCLPlane *plane, GError **error);
void gst_cl_memory_end (GstMemory *memory, GstCLAccess access,
    GstCLCommands *commands);

/* Queues the download that a later map would need, without waiting. If one is
 * under way, @done is replaced with its event. */
gboolean gst_cl_memory_download (GstMemory *memory, cl_event *done,
    GError **error);

G_END_DECLS
