/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Which weights each sample of audio wants, from sink_b, the properties and
 * their controllers, and the schedule of a buffer in which they change. */

#include <float.h>
#include <math.h>
#include <string.h>

#include "gst/elements/matmul/fade/gstclfader.h"
#include "gst/elements/matmul/fade/gstclsampleclock.h"
#include "gstclmatmul.h"

/* The longest ramp, at rates up to 279 kHz. */
#define MAX_WINDOW (1 << 24)
/* Each steady run is a launch. So with a short ramp, samples count as fading
 * until a controller has left alpha alone for this many. */
#define CONTROLLER_HOLD 64

/* A B that starts within the current buffer. */
typedef struct
{
  GstCLMatrixB *b;
  guint64 sample;
} Change;

/* What a sample wants. @bias may be NULL. */
typedef struct
{
  GstCLMatrixB *b;
  gboolean transpose_b;
  GstMatrix *bias;
  gdouble alpha;
} Wanted;

struct _GstCLMatmulAudio
{
  /* Of the last caps, which may still be held. It is 0 unless they are audio.
   */
  gsize frame_size;
  GstCLSampleClock clock;
  GArray *changes;

  /* What the last sample wanted, with references, and the channels that it had.
   * Without a B, the next weights apply at once. */
  Wanted last;
  guint n_inputs;
  guint n_outputs;
  /* The numbers of @last, and the fader. Both are NULL until a change needs
   * them, so a B that never changes is not read. */
  GBytes *weights;
  GstCLFader *fader;
  /* Of the current buffer, or NULL if that is steady. */
  GstCLSchedule *schedule;
};

/* The controller of a property, while a buffer is scheduled. */
typedef struct
{
  /* NULL if there is none. */
  GstControlBinding *binding;
  /* The stream time of its last value, and whether it has had none since. */
  GstClockTime last_time;
  gboolean has_lapsed;
} Control;

static void
change_clear (gpointer change)
{
  gst_cl_matrix_b_unref (((Change *) change)->b);
}

GstCLMatmulAudio *
gst_cl_matmul_audio_new (void)
{
  GstCLMatmulAudio *audio = g_new0 (GstCLMatmulAudio, 1);

  audio->changes = g_array_new (FALSE, FALSE, sizeof (Change));
  g_array_set_clear_func (audio->changes, change_clear);
  return audio;
}

static void
set_last (GstCLMatmulAudio *audio, Wanted wanted)
{
  if (wanted.b != NULL)
    wanted.b = gst_cl_matrix_b_ref (wanted.b);
  if (wanted.bias != NULL)
    gst_matrix_ref (wanted.bias);
  g_clear_pointer (&audio->last.b, gst_cl_matrix_b_unref);
  g_clear_pointer (&audio->last.bias, gst_matrix_unref);
  audio->last = wanted;
}

/* Makes @wanted hold at once. */
static void
jump_to (GstCLMatmulAudio *audio, Wanted wanted)
{
  set_last (audio, wanted);
  g_clear_pointer (&audio->weights, g_bytes_unref);
  g_clear_pointer (&audio->fader, gst_cl_fader_free);
}

void
gst_cl_matmul_audio_free (GstCLMatmulAudio *audio)
{
  jump_to (audio, (Wanted){ 0 });
  g_clear_pointer (&audio->schedule, gst_cl_schedule_free);
  g_array_unref (audio->changes);
  g_free (audio);
}

static void
follow_caps (GstCLMatmulAudio *audio, GstEvent *event)
{
  GstCaps *caps;
  gint rate = 0;

  gst_event_parse_caps (event, &caps);
  audio->frame_size = gst_cl_matmul_get_frame_size (caps);
  gst_structure_get_int (gst_caps_get_structure (caps, 0), "rate", &rate);
  if (rate != audio->clock.rate) {
    g_clear_pointer (&audio->schedule, gst_cl_schedule_free);
    audio->clock = (GstCLSampleClock){ .rate = rate };
    jump_to (audio, (Wanted){ 0 });
  }
}

void
gst_cl_matmul_audio_follow_event (GstCLMatmulAudio *audio, GstEvent *event)
{
  const GstEventType type = GST_EVENT_TYPE (event);
  const gboolean interrupts = type == GST_EVENT_STREAM_START ||
      type == GST_EVENT_FLUSH_STOP || type == GST_EVENT_GAP;

  if (type == GST_EVENT_CAPS)
    follow_caps (audio, event);
  if (interrupts)
    jump_to (audio, (Wanted){ 0 });
  if (interrupts || type == GST_EVENT_SEGMENT)
    audio->clock.has_anchor = FALSE;
}

GstClockTime
gst_cl_matmul_get_side_span (GstCLBaseTransform *base, GstBuffer *a,
    GstClockTime *start)
{
  GstCLMatmulAudio *audio = GST_CL_MATMUL (base)->audio;

  if (audio->frame_size == 0 || audio->clock.rate <= 0)
    return 0;

  const gsize frames = gst_buffer_get_size (a) / audio->frame_size;
  gst_cl_sample_clock_advance (&audio->clock, a, frames);
  *start = gst_cl_sample_clock_get_time (&audio->clock, 0);
  return audio->clock.is_timed && frames > 0
      ? gst_cl_sample_clock_get_time (&audio->clock, frames - 1) - *start + 1
      : 0;
}

GstCLMatrixB *
gst_cl_matmul_audio_find_b (GstCLMatmulAudio *audio, const GstSample *sample)
{
  const GArray *changes = audio->changes;
  GstCLMatrixB *b = changes->len > 0
      ? g_array_index (changes, Change, changes->len - 1).b
      : NULL;

  return b != NULL && b->sample == sample ? gst_cl_matrix_b_ref (b) : NULL;
}

void
gst_cl_matmul_audio_set_changes (GstCLMatmulAudio *audio, const GArray *changes)
{
  g_array_set_size (audio->changes, 0);
  for (guint i = 0; changes != NULL && i < changes->len; i++) {
    const GstCLSideChange *side = &g_array_index (changes, GstCLSideChange, i);
    const Change change = { gst_cl_matrix_b_new_from_sample (side->sample),
      gst_cl_sample_clock_find (&audio->clock, side->offset) };

    g_array_append_val (audio->changes, change);
  }
}

static Control
control_of (GstCLMatmul *self, const gchar *name)
{
  Control control = {
    .binding = gst_object_get_control_binding (GST_OBJECT (self), name),
    .last_time = GST_CLOCK_TIME_NONE
  };

  if (control.binding != NULL &&
      (gst_control_binding_is_disabled (control.binding) ||
          !self->audio->clock.is_timed))
    gst_clear_object (&control.binding);
  return control;
}

/* The next buffer starts from the property. If a controller has values only now
 * and then, as a trigger has, that must be the last of them. */
static void
control_finish (Control *control, GstCLMatmul *self)
{
  if (control->has_lapsed)
    gst_control_binding_sync_values (control->binding, GST_OBJECT (self),
        control->last_time, GST_CLOCK_TIME_NONE);
  gst_clear_object (&control->binding);
}

/* Returns the value at @sample, which is to be freed with g_free(), or NULL. */
static GValue *
control_get (Control *control, GstCLMatmul *self, guint sample)
{
  if (control->binding == NULL)
    return NULL;

  const GstClockTime time =
      gst_segment_to_stream_time (&GST_BASE_TRANSFORM (self)->segment,
          GST_FORMAT_TIME,
          gst_cl_sample_clock_get_time (&self->audio->clock, sample));
  GValue *value = GST_CLOCK_TIME_IS_VALID (time)
      ? gst_control_binding_get_value (control->binding, time)
      : NULL;

  if (value != NULL)
    control->last_time = time;
  control->has_lapsed =
      value == NULL && GST_CLOCK_TIME_IS_VALID (control->last_time);
  return value;
}

/* The state of a walk through the current buffer. */
typedef struct
{
  GstCLMatmul *element;
  Control alpha;
  Control transpose_b;
  Control ramp;
  GstClockTime ramp_value;
  guint next_change;
  Wanted wanted;
} Walk;

static void
walk_clear (Walk *walk)
{
  control_finish (&walk->alpha, walk->element);
  control_finish (&walk->transpose_b, walk->element);
  control_finish (&walk->ramp, walk->element);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Walk, walk_clear)

static gboolean
keeps_shape (const GstCLMatmulAudio *audio, const GstCLMatrixB *b,
    gboolean transpose_b)
{
  return b->info.dimensions[transpose_b] == audio->n_inputs &&
      b->info.dimensions[!transpose_b] == audio->n_outputs &&
      gst_matrix_info_get_batch (&b->info) == 1;
}

/* Finds what @sample wants, and returns up to which sample that holds. What
 * does not fit is left for the start of a buffer, where it can change the caps
 * or be refused. */
static guint
walk_to (Walk *walk, guint sample, guint frames)
{
  GstCLMatmul *self = walk->element;
  const GArray *changes = self->audio->changes;
  Wanted *wanted = &walk->wanted;
  const gdouble largest =
      self->problem.params.type == GST_MATRIX_TYPE_FLOAT64 ? DBL_MAX : FLT_MAX;
  g_autofree GValue *alpha = control_get (&walk->alpha, self, sample);
  g_autofree GValue *transpose = control_get (&walk->transpose_b, self, sample);
  guint end = frames;

  for (; walk->next_change < changes->len; walk->next_change++) {
    const Change *change = &g_array_index (changes, Change, walk->next_change);

    if (change->sample > sample) {
      end = MIN (change->sample, frames);
      break;
    }
    if (keeps_shape (self->audio, change->b, wanted->transpose_b))
      wanted->b = change->b;
  }
  if (alpha != NULL && fabs (g_value_get_double (alpha)) <= largest)
    wanted->alpha = g_value_get_double (alpha);
  if (transpose != NULL &&
      keeps_shape (self->audio, wanted->b, g_value_get_boolean (transpose)))
    wanted->transpose_b = g_value_get_boolean (transpose);
  return walk->alpha.binding != NULL || walk->transpose_b.binding != NULL
      ? sample + 1
      : end;
}

/* How a change at @sample fades. */
static GstCLFadeTarget
get_timing (Walk *walk, guint sample)
{
  g_autofree GValue *value = control_get (&walk->ramp, walk->element, sample);

  if (value != NULL)
    walk->ramp_value = g_value_get_uint64 (value);

  const guint64 window = gst_util_uint64_scale_int_round (walk->ramp_value,
      walk->element->audio->clock.rate, GST_SECOND);
  return (GstCLFadeTarget){ .window = CLAMP (window, 1, MAX_WINDOW),
    .hold = walk->alpha.binding != NULL ? CONTROLLER_HOLD : 0 };
}

static gboolean
has_same_matrices (const Wanted *a, const Wanted *b)
{
  return a->b == b->b && a->transpose_b == b->transpose_b && a->bias == b->bias;
}

static gboolean
is_same (const Wanted *a, const Wanted *b)
{
  return has_same_matrices (a, b) && a->alpha == b->alpha;
}

/* Makes the numbers of @wanted the weights, unless those are equal to them. */
static gboolean
read_weights (GstCLMatmul *self, const Wanted *wanted, GError **error)
{
  GstCLMatmulAudio *audio = self->audio;
  const gsize count = (gsize) audio->n_inputs * audio->n_outputs;
  gdouble *numbers = g_new0 (gdouble, count + audio->n_outputs);
  g_autoptr (GBytes) weights =
      g_bytes_new_take (numbers, (count + audio->n_outputs) * sizeof *numbers);

  if (!gst_cl_matrix_b_read (wanted->b, !wanted->transpose_b,
          gst_cl_matmul_problem_get_b_type (&self->problem), numbers, error))
    return FALSE;
  if (wanted->bias != NULL)
    memcpy (numbers + count, wanted->bias->data,
        audio->n_outputs * sizeof *numbers);
  if (audio->weights == NULL || !g_bytes_equal (weights, audio->weights)) {
    g_clear_pointer (&audio->weights, g_bytes_unref);
    audio->weights = g_steal_pointer (&weights);
  }
  return TRUE;
}

/* Starts a schedule, whose first @length samples are as the last one. */
static gboolean
start_schedule (GstCLMatmul *self, guint length, GError **error)
{
  GstCLMatmulAudio *audio = self->audio;

  if (audio->fader == NULL) {
    if (!read_weights (self, &audio->last, error))
      return FALSE;
    audio->fader =
        gst_cl_fader_new (audio->weights, audio->last.alpha, audio->n_outputs);
  }
  audio->schedule = gst_cl_schedule_new ();
  if (length > 0)
    gst_cl_schedule_add_steady (audio->schedule, audio->weights,
        audio->last.alpha, length);
  return TRUE;
}

static gboolean
is_steady (const GstCLMatmulAudio *audio)
{
  return audio->schedule == NULL &&
      (audio->fader == NULL || gst_cl_fader_is_steady (audio->fader));
}

/* Schedules the samples from @start to @end. While they are steady and want
 * what the operation has @loaded, that takes no schedule. */
static gboolean
schedule_samples (Walk *walk, const Wanted *loaded, guint start, guint end,
    GError **error)
{
  GstCLMatmul *self = walk->element;
  GstCLMatmulAudio *audio = self->audio;
  const Wanted *wanted = &walk->wanted;
  GstCLFadeTarget target = { 0 };

  if (audio->last.b == NULL) {
    jump_to (audio, *wanted);
  } else if (!is_same (wanted, &audio->last)) {
    target = get_timing (walk, start);
    if (start == 0 && target.window + target.hold == 1 && is_steady (audio))
      jump_to (audio, *wanted);
  }
  if (is_steady (audio) && is_same (wanted, &audio->last) &&
      is_same (wanted, loaded))
    return TRUE;

  if ((audio->schedule == NULL && !start_schedule (self, start, error)) ||
      (!has_same_matrices (wanted, &audio->last) &&
          !read_weights (self, wanted, error)))
    return FALSE;
  set_last (audio, *wanted);
  target.weights = audio->weights;
  target.alpha = wanted->alpha;
  gst_cl_fader_advance (audio->fader, &target, end - start, audio->schedule);
  return TRUE;
}

/* No buffer starts with a B that another replaces within this one, so nothing
 * else would refuse it. A controller may have it transposed. */
static gboolean
check_changes (const Walk *walk, GError **error)
{
  GstCLMatmul *self = walk->element;
  const GArray *changes = self->audio->changes;
  const gboolean transpose_b = self->settings.transpose_b;
  GstCLMatmulProblem problem;

  for (guint i = 0; i + 1 < changes->len; i++) {
    const GstCLMatrixB *b = g_array_index (changes, Change, i).b;
    const gboolean fits = keeps_shape (self->audio, b, transpose_b) ||
        (walk->transpose_b.binding != NULL &&
            keeps_shape (self->audio, b, !transpose_b));

    if (!fits &&
        !gst_cl_matmul_problem_init (&problem,
            GST_CL_BASE_TRANSFORM (self)->input.caps, b, &self->settings,
            error))
      return FALSE;
  }
  return TRUE;
}

gboolean
gst_cl_matmul_schedule_audio (GstCLMatmul *self, guint frames, GError **error)
{
  GstCLMatmulAudio *audio = self->audio;
  const GstCLMatmulParams *params = &self->problem.params;
  const Wanted loaded = { self->b, self->settings.transpose_b,
    self->settings.bias, self->settings.alpha };
  g_auto (Walk) walk = { .element = self,
    .alpha = control_of (self, "alpha"),
    .transpose_b = control_of (self, "transpose-b"),
    .ramp = control_of (self, "ramp"),
    .ramp_value = gst_cl_matmul_get_ramp (self),
    .wanted = loaded };

  g_clear_pointer (&audio->schedule, gst_cl_schedule_free);
  if (audio->n_inputs != params->input.width || audio->n_outputs != params->n)
    jump_to (audio, (Wanted){ 0 });
  audio->n_inputs = params->input.width;
  audio->n_outputs = params->n;
  if (!check_changes (&walk, error))
    return FALSE;

  for (guint start = 0, end; start < frames; start = end) {
    end = walk_to (&walk, start, frames);
    if (!schedule_samples (&walk, &loaded, start, end, error))
      return FALSE;
  }
  /* Their source may need the buffers back to send the next one. */
  if (audio->changes->len > 1)
    g_array_remove_range (audio->changes, 0, audio->changes->len - 1);
  return TRUE;
}

const GstCLSchedule *
gst_cl_matmul_audio_get_schedule (const GstCLMatmulAudio *audio)
{
  return audio->schedule;
}
