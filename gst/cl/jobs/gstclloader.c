/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclloader.h"

void
gst_cl_loader_clear (GstCLLoader *loader)
{
  g_clear_pointer (&loader->job_queue, gst_cl_job_queue_free);
  g_clear_pointer (&loader->sample, gst_sample_unref);
}

gboolean
gst_cl_loader_load (GstCLLoader *loader, GstCLOp *op, GstSample *sample,
    GstCLJobQueue *users, GError **error)
{
  static atomic_ullong last_serial;

  /* A failure has reached @users, which starts afresh after a flush. */
  if (loader->job_queue != NULL &&
      gst_cl_job_queue_has_failed (loader->job_queue))
    gst_cl_loader_clear (loader);
  if (loader->job_queue == NULL)
    loader->job_queue =
        gst_cl_job_queue_new (users->context, users->stats, NULL);

  op->input.is_repeated = sample == loader->sample;
  if (op->input.is_repeated && op->loaded_serial == loader->serial)
    return TRUE;
  if (!op->input.is_repeated)
    loader->serial = ++last_serial;
  gst_mini_object_replace ((GstMiniObject **) &loader->sample,
      GST_MINI_OBJECT (sample));

  if (!gst_cl_job_queue_submit (loader->job_queue, op,
          gst_sample_get_buffer (sample), NULL, FALSE, error)) {
    gst_cl_loader_clear (loader);
    return FALSE;
  }
  op->loaded_serial = loader->serial;
  gst_cl_job_queue_depend_on (users, loader->job_queue);
  return TRUE;
}
