/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclschedule.h"

#include <string.h>

static void
run_clear (gpointer data)
{
  GstCLScheduleRun *run = data;

  for (guint i = 0; i < run->n_terms; i++)
    g_bytes_unref (run->terms[i]);
}

GstCLSchedule *
gst_cl_schedule_new (void)
{
  GstCLSchedule *schedule = g_new (GstCLSchedule, 1);

  schedule->runs = g_array_new (FALSE, FALSE, sizeof (GstCLScheduleRun));
  g_array_set_clear_func (schedule->runs, run_clear);
  schedule->factors = g_array_new (FALSE, FALSE, sizeof (gdouble));
  return schedule;
}

void
gst_cl_schedule_free (GstCLSchedule *schedule)
{
  g_array_unref (schedule->runs);
  g_array_unref (schedule->factors);
  g_free (schedule);
}

/* Lengthens the last run, if @run continues it. */
static void
add_run (GstCLSchedule *schedule, GstCLScheduleRun run)
{
  GArray *runs = schedule->runs;

  if (runs->len > 0) {
    GstCLScheduleRun *last =
        &g_array_index (runs, GstCLScheduleRun, runs->len - 1);

    if (last->is_steady == run.is_steady && last->alpha == run.alpha &&
        memcmp (last->terms, run.terms, sizeof run.terms) == 0) {
      last->length += run.length;
      return;
    }
    run.start = last->start + last->length;
  }
  for (guint i = 0; i < run.n_terms; i++)
    g_bytes_ref (run.terms[i]);
  g_array_append_val (runs, run);
}

void
gst_cl_schedule_add_steady (GstCLSchedule *schedule, GBytes *weights,
    gdouble alpha, guint length)
{
  add_run (schedule,
      (GstCLScheduleRun){ .length = length,
          .n_terms = 1,
          .terms = { weights },
          .is_steady = TRUE,
          .alpha = alpha });
}

void
gst_cl_schedule_add_fading (GstCLSchedule *schedule, GBytes *const *terms,
    const gdouble *factors, guint n_terms)
{
  GstCLScheduleRun run = { .length = 1,
    .n_terms = n_terms,
    .first_factor = schedule->factors->len };

  for (guint i = 0; i < n_terms; i++)
    run.terms[i] = terms[i];
  add_run (schedule, run);
  g_array_append_vals (schedule->factors, factors, 2 * n_terms);
}
