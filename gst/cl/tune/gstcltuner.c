/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstcltuner.h"

#include <stdlib.h>
#include <string.h>

#define GST_CAT_DEFAULT gst_cl_tune_debug

/* In seconds: the whole search, one timing of a plan, and what a driver may
 * need to generate code at a kernel's first launch. */
#define BUDGET 10.0
#define SAMPLE_TIME 0.005
#define FIRST_LAUNCH_TIME 4.0
#define MAX_RUNS_IN_SAMPLE 100

/* How often two plans are timed in turn: in the search, and at the end. */
#define SEARCH_ROUNDS 5
#define MIN_FINAL_ROUNDS 5
#define MAX_FINAL_ROUNDS 21

/* Shares of the other plan's time. The search moves to a plan below the first,
 * and takes a double step to larger tiles below the second. A plan must be
 * below the third to replace the default one. Outside the last two, further
 * rounds are skipped. */
#define GAIN 0.98
#define LARGE_GAIN 0.85
#define CLEAR_GAIN 0.96
#define OBVIOUS_GAIN 0.6
#define OBVIOUS_LOSS 1.4

typedef struct
{
  GstCLVariant variant;
  GstCLOp *op;
  /* Its latest time for one run. */
  gdouble seconds;
} Plan;

typedef struct
{
  const GstCLTuning *tuning;
  GstCLTrial *trial;
  gdouble deadline;
  /* When the first run of a plan is given up. */
  gdouble run_deadline;
  /* When the build of the latest candidate began, and the longest that one took
   * from then on. */
  gdouble try_start;
  gdouble longest_try;
  gboolean has_failed;

  Plan usual;
  /* The fastest of the others, which may be slower than @usual. */
  Plan rival;
  /* One of those two. */
  const Plan *best;
  /* The variants that were built, as Seen. */
  GArray *seen;
  GstCLMeasurement result;
} Search;

typedef struct
{
  GstCLVariant variant;
  /* 0 if it did not build. */
  guint64 fingerprint;
} Seen;

/* Searches that ran at once would time each other. */
static GMutex turn;

static gdouble
now (void)
{
  return (gdouble) g_get_monotonic_time () / G_USEC_PER_SEC;
}

static void
add_layout (guint64 *key, const GstCLLayout *layout)
{
  const guint64 numbers[] = { layout->format, layout->width, layout->height,
    layout->batch, layout->size };

  gst_cl_fingerprint_add_numbers (key, numbers, G_N_ELEMENTS (numbers));
}

guint64
gst_cl_tuning_key (const GstCLOp *op, const GstCLTileConstraints *constraints)
{
  const guint64 numbers[] = { op->n_alternatives, constraints->tile_size,
    constraints->max_group_size };
  guint64 key = op->fingerprint;

  gst_cl_fingerprint_add_numbers (&key, numbers, G_N_ELEMENTS (numbers));
  add_layout (&key, &op->input.layout);
  add_layout (&key, &op->output.layout);
  return key;
}

static gboolean
is_cancelled (const Search *self)
{
  return self->tuning->is_cancelled (self->tuning->data);
}

static gboolean
may_go_on (gpointer search)
{
  const Search *self = search;

  return now () < self->run_deadline && !is_cancelled (self);
}

static void
log_plan (const Plan *plan, const gchar *verdict)
{
  const GstCLVariant *variant = &plan->variant;
  const GstCLPlan *main =
      plan->op != NULL ? plan->op->plan : &(GstCLPlan){ .kernel = "nothing" };

  GST_INFO ("tile %+d, work-group %+d, registers %+d, alternative %d: %s, "
            "%ux%u, %u work-items of %ux%u, %.1f us: %s",
      variant->tile_size, variant->group_size, variant->registers,
      variant->alternative, main->kernel, main->tile_width, main->tile_height,
      main->group_size, main->item_width, main->item_height,
      plan->seconds * 1e6, verdict);
}

static int
compare_numbers (const void *one, const void *other)
{
  const gdouble difference = *(const gdouble *) one - *(const gdouble *) other;

  return (difference > 0) - (difference < 0);
}

/* Sorts @numbers, and returns the one that @share of them do not exceed. */
static gdouble
quantile (gdouble *numbers, guint count, gdouble share)
{
  qsort (numbers, count, sizeof *numbers, compare_numbers);
  return numbers[MIN ((guint) (share * count), count - 1)];
}

/* The times of two plans that take turns, so that a drifting clock or another
 * process slows both. */
typedef struct
{
  Plan *plans[2];
  guint n_rounds;
  gdouble times[2][MAX_FINAL_ROUNDS];
  gdouble least[2];
} Race;

static gboolean
add_round (Search *self, Race *race, GError **error)
{
  const guint round = race->n_rounds++;

  for (guint turn_in_round = 0; turn_in_round < 2; turn_in_round++) {
    const guint i = (turn_in_round + round) % 2;
    Plan *plan = race->plans[i];
    const guint count =
        (guint) MIN (1 + SAMPLE_TIME / plan->seconds, MAX_RUNS_IN_SAMPLE);
    gdouble *time = &race->times[i][round];

    if (!gst_cl_trial_time (self->trial, plan->op, count, time, error))
      return FALSE;
    race->least[i] = round == 0 ? *time : MIN (race->least[i], *time);
    plan->seconds = race->least[i];
  }
  return TRUE;
}

/* The time that the last race needs. */
static gdouble
time_to_reserve (const Search *self)
{
  return MIN_FINAL_ROUNDS *
      (self->usual.seconds + self->best->seconds + 2 * SAMPLE_TIME);
}

static gboolean
has_time_for (const Search *self, gdouble seconds)
{
  return !self->has_failed && !is_cancelled (self) &&
      now () + seconds + time_to_reserve (self) < self->deadline;
}

/* Runs @plan for the first time, and checks its output. */
static gboolean
admit (Search *self, Plan *plan, gdouble time_limit)
{
  g_autoptr (GError) error = NULL;
  gboolean agrees = FALSE;

  self->run_deadline = MIN (now () + time_limit, self->deadline);
  if (!gst_cl_trial_prepare (self->trial, plan->op, &error) ||
      !gst_cl_trial_check (self->trial, plan->op, &plan->seconds, &agrees,
          &error))
    log_plan (plan, error->message);
  else if (!agrees)
    log_plan (plan, "it gives other values");
  return error == NULL && agrees;
}

/* The test data is made only once there is a second plan. */
static gboolean
start_trial (Search *self)
{
  const GstCLTuning *tuning = self->tuning;
  const gdouble start = now ();
  g_autoptr (GError) error = NULL;

  self->trial = gst_cl_trial_new (tuning->context, self->usual.op,
      &tuning->input, &tuning->output, may_go_on, self, &error);
  if (self->trial == NULL)
    log_plan (&self->usual, error->message);
  self->has_failed =
      self->trial == NULL || !admit (self, &self->usual, BUDGET / 2);
  if (!self->has_failed)
    log_plan (&self->usual, "the default");
  self->try_start += now () - start;
  return !self->has_failed;
}

/* Returns the time of @plan as a share of the best plan's, or 0 if it fails. */
static gdouble
measure (Search *self, Plan *plan)
{
  Race race = {
    .plans = { plan, self->best == &self->usual ? &self->usual : &self->rival }
  };
  g_autoptr (GError) error = NULL;

  if (!admit (self, plan, FIRST_LAUNCH_TIME + 4 * self->best->seconds))
    return 0;

  gdouble share = plan->seconds / self->best->seconds;
  /* A single run of a quick plan is mostly the wait for the driver. */
  if (plan->seconds > 10 * SAMPLE_TIME && share > 2 * OBVIOUS_LOSS)
    return share;

  while (race.n_rounds < SEARCH_ROUNDS &&
      (race.n_rounds < 2 || (share > OBVIOUS_GAIN && share < OBVIOUS_LOSS)) &&
      has_time_for (self, plan->seconds + self->best->seconds)) {
    if (!add_round (self, &race, &error)) {
      log_plan (plan, error->message);
      return 0;
    }
    share = race.least[0] / race.least[1];
  }
  return share;
}

static const Seen *
find_seen (const Search *self, const GstCLVariant *variant, guint64 fingerprint)
{
  for (guint i = 0; i < self->seen->len; i++) {
    const Seen *seen = &g_array_index (self->seen, Seen, i);

    if (variant != NULL ? memcmp (&seen->variant, variant, sizeof *variant) == 0
                        : seen->fingerprint == fingerprint)
      return seen;
  }
  return NULL;
}

typedef enum
{
  /* The variant is another name for the best plan. */
  OUTCOME_SAME,
  OUTCOME_NO_GAIN,
  OUTCOME_GAIN,
  OUTCOME_LARGE_GAIN,
} Outcome;

/* Takes the operation of @plan if that is to be the rival. */
static Outcome
judge (Search *self, Plan *plan)
{
  const gdouble share = plan->op != NULL ? measure (self, plan) : 0;

  self->result.n_candidates++;
  self->result.n_dropped += share == 0;
  if (share == 0)
    return OUTCOME_NO_GAIN;

  log_plan (plan, share < GAIN ? "the best so far" : "no gain");
  if (share < GAIN || self->rival.op == NULL ||
      (self->best == &self->usual && plan->seconds < self->rival.seconds)) {
    g_clear_pointer (&self->rival.op, gst_cl_op_free);
    self->rival = *plan;
    plan->op = NULL;
  }
  if (share >= GAIN)
    return OUTCOME_NO_GAIN;
  self->best = &self->rival;
  return share < LARGE_GAIN ? OUTCOME_LARGE_GAIN : OUTCOME_GAIN;
}

static Outcome
try_variant (Search *self, const GstCLVariant *variant)
{
  const Seen *known = find_seen (self, variant, 0);
  const guint64 best = self->best->op->fingerprint;

  if (known != NULL)
    return known->fingerprint == best ? OUTCOME_SAME : OUTCOME_NO_GAIN;
  if (!gst_cl_variant_is_in_range (variant) ||
      !has_time_for (self, self->longest_try / 2))
    return OUTCOME_NO_GAIN;

  self->try_start = now ();

  g_autoptr (GError) error = NULL;
  Plan plan = { .variant = *variant,
    .op = self->tuning->new_op (self->tuning->data, variant, &error) };
  const Seen seen = { *variant, plan.op != NULL ? plan.op->fingerprint : 0 };
  const gboolean is_new =
      plan.op == NULL || find_seen (self, NULL, seen.fingerprint) == NULL;
  Outcome outcome = seen.fingerprint == best ? OUTCOME_SAME : OUTCOME_NO_GAIN;

  g_array_append_val (self->seen, seen);
  if (error != NULL)
    log_plan (&plan, error->message);
  /* A variant that the device or the settings rule out is no candidate. */
  if (is_new && !g_error_matches (error, GST_CL_ERROR, GST_CL_ERROR_LIMIT) &&
      (plan.op == NULL || self->trial != NULL || start_trial (self)))
    outcome = judge (self, &plan);
  g_clear_pointer (&plan.op, gst_cl_op_free);
  self->longest_try = MAX (self->longest_try, now () - self->try_start);
  return outcome;
}

static GstCLVariant
step_from (GstCLVariant variant, const GstCLVariant *direction, gint length)
{
  variant.tile_size += length * direction->tile_size;
  variant.group_size += length * direction->group_size;
  variant.registers += length * direction->registers;
  return variant;
}

/* Goes from the best plan in @direction for as long as that gains, and returns
 * whether it did. */
static gboolean
walk (Search *self, const GstCLVariant *direction)
{
  gboolean has_gained = FALSE;

  for (gint length = 1;;) {
    const GstCLVariant next =
        step_from (self->best->variant, direction, length);
    const Outcome outcome = try_variant (self, &next);

    if (outcome == OUTCOME_NO_GAIN)
      return has_gained;
    has_gained |= outcome != OUTCOME_SAME;
    length = outcome == OUTCOME_SAME ? length + 1
        : outcome == OUTCOME_LARGE_GAIN && direction->tile_size == 1 ? 2
                                                                     : 1;
  }
}

static gboolean
try_alternatives (Search *self)
{
  gboolean has_gained = FALSE;

  for (guint i = 0; i <= self->usual.op->n_alternatives; i++) {
    GstCLVariant next = self->best->variant;

    next.alternative = (gint) i;
    has_gained |= try_variant (self, &next) >= OUTCOME_GAIN;
  }
  return has_gained;
}

/* Returns whether any neighbour of the best plan was better. The likeliest come
 * first, as there may be no time for the rest. */
static gboolean
try_neighbours (Search *self)
{
  static const GstCLVariant sizes[] = { { .tile_size = 1 },
    { .tile_size = -1 } };
  static const GstCLVariant others[] = {
    { .group_size = -1 },
    { .group_size = 1 },
    { .registers = -1 },
    { .registers = 1 },
    /* These get past a neighbour that is no better by chance. */
    { .tile_size = 2 },
    { .tile_size = -2 },
    { .tile_size = -1, .group_size = -1 },
    { .group_size = -2 },
  };

  for (guint i = 0; i < G_N_ELEMENTS (sizes); i++) {
    if (walk (self, &sizes[i]))
      return TRUE;
  }
  if (try_alternatives (self))
    return TRUE;
  for (guint i = 0; i < G_N_ELEMENTS (others); i++) {
    if (walk (self, &others[i]))
      return TRUE;
  }
  return FALSE;
}

static guint64
nanoseconds (gdouble seconds)
{
  return MAX ((guint64) (seconds * 1e9), 1);
}

static gdouble
median_time (const Race *race, guint plan)
{
  gdouble times[MAX_FINAL_ROUNDS];

  memcpy (times, race->times[plan], sizeof times);
  return quantile (times, race->n_rounds, 0.5);
}

/* Whether the first plan takes less than @share of the other's time, both at
 * its best and in the middle round, and is faster in three rounds of four. */
static gboolean
leads (const Race *race, gdouble share)
{
  gdouble shares[MAX_FINAL_ROUNDS];

  for (guint i = 0; i < race->n_rounds; i++)
    shares[i] = race->times[0][i] / race->times[1][i];
  return race->least[0] < share * race->least[1] &&
      quantile (shares, race->n_rounds, 0.5) < share &&
      quantile (shares, race->n_rounds, 0.75) < 1;
}

/* The search favours a plan that was lucky, so this takes new times. */
static void
run_last_race (Search *self)
{
  Race race = { .plans = { &self->rival, &self->usual } };

  while (race.n_rounds < MIN_FINAL_ROUNDS ||
      (race.n_rounds < MAX_FINAL_ROUNDS && now () < self->deadline &&
          !leads (&race, OBVIOUS_GAIN))) {
    if (is_cancelled (self) || !add_round (self, &race, NULL)) {
      self->result.other_time = 0;
      self->result.n_dropped++;
      return;
    }
  }

  self->result.other_time = nanoseconds (median_time (&race, 0));
  self->result.default_time = nanoseconds (median_time (&race, 1));
  if (leads (&race, CLEAR_GAIN)) {
    self->result.variant = self->rival.variant;
    self->result.fingerprint = self->rival.op->fingerprint;
  }
}

/* Another thread or process may have made one meanwhile. */
static gboolean
has_working_measurement (const GstCLTuning *tuning, guint64 key)
{
  GstCLMeasurement known;

  if (!gst_cl_measurements_find (tuning->context->measurements, key, TRUE,
          &known))
    return FALSE;

  g_autoptr (GstCLOp) op = tuning->new_op (tuning->data, &known.variant, NULL);
  return op != NULL && op->fingerprint == known.fingerprint;
}

/* The application may have changed a property. */
static gboolean
work_has_changed (const Search *self, guint64 key)
{
  const GstCLTuning *tuning = self->tuning;
  g_autoptr (GstCLOp) op =
      tuning->new_op (tuning->data, &self->usual.variant, NULL);

  return op == NULL || gst_cl_tuning_key (op, &tuning->constraints) != key;
}

static void
search (Search *self)
{
  const GstCLTuning *tuning = self->tuning;
  const guint64 key = gst_cl_tuning_key (self->usual.op, &tuning->constraints);
  const Seen usual = { .fingerprint = self->usual.op->fingerprint };

  if (has_working_measurement (tuning, key))
    return;
  if (!gst_cl_trial_has_room (self->usual.op)) {
    GST_INFO ("the data is too large to be tuned for");
    return;
  }

  g_array_append_val (self->seen, usual);
  self->result.fingerprint = usual.fingerprint;
  while (try_neighbours (self))
    continue;
  if (self->rival.op != NULL) {
    self->result.other_time = nanoseconds (self->rival.seconds);
    self->result.default_time = nanoseconds (self->usual.seconds);
  }
  if (self->best == &self->rival)
    run_last_race (self);
  if (is_cancelled (self) || self->has_failed || work_has_changed (self, key))
    return;

  g_autofree gchar *reason = gst_cl_measurement_explain (&self->result);
  GST_INFO ("after %.1f s: %s", now () - (self->deadline - BUDGET), reason);
  gst_cl_measurements_add (tuning->context->measurements, key, &self->result);
}

gboolean
gst_cl_tune (const GstCLTuning *tuning)
{
  Search self = { .tuning = tuning };

  while (!g_mutex_trylock (&turn)) {
    if (is_cancelled (&self))
      return FALSE;
    g_usleep (10000);
  }

  self.deadline = now () + BUDGET;
  self.best = &self.usual;
  self.seen = g_array_new (FALSE, FALSE, sizeof (Seen));
  self.usual.op = tuning->new_op (tuning->data, &self.usual.variant, NULL);
  if (self.usual.op != NULL && self.usual.op->fingerprint != 0)
    search (&self);

  g_clear_pointer (&self.usual.op, gst_cl_op_free);
  g_clear_pointer (&self.rival.op, gst_cl_op_free);
  g_clear_pointer (&self.trial, gst_cl_trial_free);
  g_array_unref (self.seen);
  g_mutex_unlock (&turn);
  return !is_cancelled (&self);
}
