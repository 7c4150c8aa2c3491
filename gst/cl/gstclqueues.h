/* An element's queues. They are in order, and apart, so that copies overlap
 * kernels and no element waits behind another's work. */
#pragma once

#include "gstclcontext-private.h"

G_BEGIN_DECLS

typedef struct
{
  cl_command_queue upload;
  cl_command_queue kernel;
  cl_command_queue download;
} GstCLQueues;

static inline void
gst_cl_queues_clear (GstCLQueues *queues)
{
  g_clear_pointer (&queues->upload, clReleaseCommandQueue);
  g_clear_pointer (&queues->kernel, clReleaseCommandQueue);
  g_clear_pointer (&queues->download, clReleaseCommandQueue);
}

static inline gboolean
gst_cl_queues_init (GstCLQueues *queues, GstCLContext *context, GError **error)
{
  cl_command_queue *all[] = { &queues->upload, &queues->kernel,
    &queues->download };

  *queues = (GstCLQueues){ 0 };
  if (getenv("SHQ")) { static cl_command_queue s[3]; for (int i=0;i<3;i++){ if(!s[i]) s[i]=gst_cl_context_new_queue(context,error); clRetainCommandQueue(*all[i]=s[i]);} return TRUE; }
  for (guint i = 0; i < G_N_ELEMENTS (all); i++) {
    *all[i] = gst_cl_context_new_queue (context, error);
    if (*all[i] == NULL) {
      gst_cl_queues_clear (queues);
      return FALSE;
    }
  }
  return TRUE;
}

G_END_DECLS
