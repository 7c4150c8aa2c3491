/* Whether a result can be trusted.
 *
 * After a command has failed, OpenCL lets the driver run later ones on whatever
 * that left behind. So the last event of a result proves nothing. An outcome
 * stands for all the commands of a run, and for the outcomes of what they read.
 * Thread-safe.
 */
#pragma once

#include "gst/cl/device/gstclstatus.h"
#include "gst/cl/gstclcontext.h"

G_BEGIN_DECLS

typedef struct _GstCLOutcome GstCLOutcome;

GstCLOutcome *gst_cl_outcome_new (void);
GstCLOutcome *gst_cl_outcome_ref (GstCLOutcome *outcome);
void gst_cl_outcome_unref (GstCLOutcome *outcome);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstCLOutcome, gst_cl_outcome_unref)

/* Makes @slot hold a reference to @outcome. Either may be NULL. */
void gst_cl_outcome_replace (GstCLOutcome **slot, GstCLOutcome *outcome);

/* @action is for gst_cl_check(), and must be static. */
void gst_cl_outcome_add_command (GstCLOutcome *outcome, cl_event event,
    const gchar *action);

/* @source may be NULL, and must be older than @outcome. */
void gst_cl_outcome_add_source (GstCLOutcome *outcome, GstCLOutcome *source);

/* Takes in an only source that nobody else holds. Elements have few jobs in
 * flight, but an application may chain any number of commands on one memory. */
void gst_cl_outcome_flatten (GstCLOutcome *outcome);

/* Whether waiting would return at once. */
gboolean gst_cl_outcome_is_known (GstCLOutcome *outcome);

/* Both fail with the earliest failure, and pass NULL. The first waits for all
 * commands, and the second takes those that are pending as good. */
gboolean gst_cl_outcome_wait (GstCLOutcome *outcome, GstCLContext *context,
    GError **error);
gboolean gst_cl_outcome_peek (GstCLOutcome *outcome, GError **error);

G_END_DECLS
