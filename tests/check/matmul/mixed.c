/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "mixed.h"

#include <math.h>

/* The timestamp of the first sample. */
#define ORIGIN (GST_SECOND + 7)

typedef enum
{
  NEW_B,
  NEW_BIAS,
  NEW_ALPHA,
  NEW_TRANSPOSE,
} Kind;

/* From @time on. One that is not @is_timed sets a property before the buffer
 * that starts then. */
typedef struct
{
  GstClockTime time;
  gboolean is_timed;
  Kind kind;
  gdouble *numbers;
} Change;

struct _Script
{
  Mix mix;
  guint32 seed;
  guint size;
  /* 0 for floating point. */
  gdouble full_scale;
  gdouble *samples;
  /* Both of Change, by time. */
  GArray *changes;
  GArray *points;
};

static GstClockTime
time_of (const Mix *mix, guint64 frame)
{
  return ORIGIN + (frame * GST_SECOND + mix->rate - 1) / mix->rate;
}

static void
change_clear (gpointer change)
{
  g_free (((Change *) change)->numbers);
}

static gint
compare_times (gconstpointer a, gconstpointer b)
{
  const GstClockTime times[] = { ((const Change *) a)->time,
    ((const Change *) b)->time };

  return (times[0] > times[1]) - (times[0] < times[1]);
}

static void
add_change (GArray *changes, const Mix *mix, GRand *random, Change change)
{
  const guint count = change.kind == NEW_B ? mix->inputs * mix->outputs
      : change.kind == NEW_BIAS            ? mix->outputs
                                           : 1;
  const gdouble size = change.kind == NEW_B ? 1 / sqrt (mix->inputs)
      : change.kind == NEW_BIAS             ? 0.2
                                            : 1.5;

  change.numbers = g_new (gdouble, count);
  for (guint i = 0; i < count; i++)
    change.numbers[i] = g_rand_double_range (random, -size, size);
  g_array_append_val (changes, change);
}

/* On a sample, as timestamps usually round that, or anywhere between two. The
 * end stays free, so that the last fade is over in time. */
static GstClockTime
draw_time (const Mix *mix, GRand *random)
{
  const gdouble frame = g_rand_double_range (random, 1, 0.8 * mix->frames);

  return ORIGIN +
      (GstClockTime) ((g_rand_boolean (random) ? floor (frame) : frame) * 1e9 /
          mix->rate);
}

static void
draw_changes (Script *script, GRand *random)
{
  const Mix *mix = &script->mix;
  const gboolean is_streamed = mix->n_streamed > 0;

  add_change (script->changes, mix, random,
      (Change){ ORIGIN, is_streamed, NEW_B, NULL });
  for (guint i = 0; i < mix->n_streamed; i++)
    add_change (script->changes, mix, random,
        (Change){ draw_time (mix, random), TRUE, NEW_B, NULL });
  for (guint i = 0; i < mix->n_set; i++) {
    const Kind kind = i % 4;
    const gboolean is_free = !(kind == NEW_B && is_streamed) &&
        !(kind == NEW_ALPHA && mix->n_points > 0) &&
        !(kind == NEW_TRANSPOSE && mix->inputs != mix->outputs);
    const gint frame = g_rand_int_range (random, 1, (gint) mix->frames / 5 * 4);

    add_change (script->changes, mix, random,
        (Change){ time_of (mix, frame), FALSE, is_free ? kind : NEW_BIAS,
            NULL });
  }
  for (guint i = 0; i < mix->n_points; i++)
    add_change (script->points, mix, random,
        (Change){ draw_time (mix, random), TRUE, NEW_ALPHA, NULL });
  g_array_sort (script->changes, compare_times);
  g_array_sort (script->points, compare_times);
}

static GArray *
changes_new (void)
{
  GArray *changes = g_array_new (FALSE, FALSE, sizeof (Change));

  g_array_set_clear_func (changes, change_clear);
  return changes;
}

Script *
script_new (const Mix *mix, guint32 seed)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (seed);
  const gsize count = (gsize) mix->frames * mix->inputs;
  const guint bits = g_ascii_strtoull (mix->format + 1, NULL, 10);
  Script *script = g_new (Script, 1);

  *script = (Script){ *mix, seed, bits / 8,
    mix->format[0] == 'S' ? ldexp (1, (gint) bits - 1) : 0,
    g_new (gdouble, count), changes_new (), changes_new () };
  for (gsize i = 0; i < count; i++) {
    const gdouble sample = g_rand_double_range (random, -1, 1);

    script->samples[i] = script->full_scale != 0
        ? floor (sample * script->full_scale)
        : (gfloat) sample;
  }
  draw_changes (script, random);
  return script;
}

void
script_free (Script *script)
{
  g_array_unref (script->changes);
  g_array_unref (script->points);
  g_free (script->samples);
  g_free (script);
}

void
set_audio_caps (Rig *rig, const gchar *format, gint rate, guint channels)
{
  g_autofree gchar *caps = g_strdup_printf (
      "audio/x-raw,layout=interleaved,format=%s%s,rate=%d,channels=%u", format,
      G_BYTE_ORDER == G_LITTLE_ENDIAN ? "LE" : "BE", rate, channels);

  gst_harness_set_src_caps_str (rig->harness, caps);
}

void
send_weights (Pair *pair, const gdouble *numbers, guint rows, guint columns,
    GstClockTime time)
{
  g_autofree gchar *text =
      g_strdup_printf (TENSOR_CAPS ("float64", "%u:%u"), columns, rows);
  g_autoptr (GstCaps) caps = gst_caps_from_string (text);
  GstBuffer *buffer = buffer_of_floats (numbers, (gsize) rows * columns, 8);

  if (gst_pad_has_current_caps (pair->b->srcpad))
    gst_harness_push_event (pair->b, gst_event_new_caps (caps));
  else
    gst_harness_set_src_caps_str (pair->b, text);
  GST_BUFFER_PTS (buffer) = time;
  assert_equals_int (gst_harness_push (pair->b, buffer), GST_FLOW_OK);
}

GstControlSource *
interpolation_new (gboolean is_linear)
{
  GstControlSource *source = gst_interpolation_control_source_new ();

  g_object_set (source, "mode",
      is_linear ? GST_INTERPOLATION_MODE_LINEAR : GST_INTERPOLATION_MODE_NONE,
      NULL);
  return source;
}

GstTimedValueControlSource *
bind_source (Rig *rig, const gchar *property, GstControlSource *source)
{
  GstObject *element = GST_OBJECT (rig->element);

  fail_unless (gst_object_add_control_binding (element,
      gst_direct_control_binding_new_absolute (element, property, source)));
  gst_object_unref (source);
  return GST_TIMED_VALUE_CONTROL_SOURCE (source);
}

static void
set_numbers (Rig *rig, const gchar *property, const gdouble *numbers,
    guint rows, guint columns)
{
  g_autoptr (GString) text = g_string_new (NULL);

  for (guint i = 0; i < rows * columns; i++)
    g_string_append_printf (text, "%s%.17g",
        i == 0                 ? ""
            : i % columns == 0 ? ";"
                               : ",",
        numbers[i]);
  g_object_set (rig->element, property, text->str, NULL);
}

static void
set_property (Rig *rig, const Mix *mix, const Change *change)
{
  gboolean transposed;

  g_object_get (rig->element, "transpose-b", &transposed, NULL);
  if (change->kind == NEW_B)
    set_numbers (rig, "matrix", change->numbers, mix->outputs, mix->inputs);
  else if (change->kind == NEW_BIAS)
    set_numbers (rig, "bias", change->numbers, 1, mix->outputs);
  else if (change->kind == NEW_ALPHA)
    g_object_set (rig->element, "alpha", change->numbers[0], NULL);
  else
    g_object_set (rig->element, "transpose-b", !transposed, NULL);
}

/* Makes the element, and gives it all changes that have timestamps. */
static Pair *
open_pair (const Script *script)
{
  const Mix *mix = &script->mix;
  Pair *pair = g_new0 (Pair, 1);

  pair->a = rig_new ("clmatmul ramp=%" G_GUINT64_FORMAT " %s", mix->ramp,
      mix->properties != NULL ? mix->properties : "");
  gst_harness_set_live (pair->a->harness, FALSE);
  if (mix->n_streamed > 0) {
    pair->b = request_b (pair->a);
    for (guint i = 0; i < script->changes->len; i++) {
      const Change *change = &g_array_index (script->changes, Change, i);

      if (change->is_timed)
        send_weights (pair, change->numbers, mix->outputs, mix->inputs,
            change->time);
    }
    gst_harness_push_event (pair->b, gst_event_new_eos ());
  }
  if (mix->n_points > 0) {
    GstTimedValueControlSource *source =
        bind_source (pair->a, "alpha", interpolation_new (mix->is_linear));

    for (guint i = 0; i < mix->n_points; i++) {
      const Change *point = &g_array_index (script->points, Change, i);

      gst_timed_value_control_source_set (source, point->time, *point->numbers);
    }
  }
  set_audio_caps (pair->a, mix->format, mix->rate, mix->inputs);
  return pair;
}

static GstBuffer *
buffer_of_frames (const Script *script, guint start, guint length)
{
  const gdouble *samples = script->samples + (gsize) start * script->mix.inputs;
  const gsize count = (gsize) length * script->mix.inputs;

  if (script->full_scale == 0)
    return buffer_of_floats (samples, count, script->size);

  gpointer data = g_malloc (count * script->size);
  for (gsize i = 0; i < count; i++) {
    if (script->size == 2)
      ((gint16 *) data)[i] = (gint16) samples[i];
    else
      ((gint32 *) data)[i] = (gint32) samples[i];
  }
  return gst_buffer_new_wrapped (data, count * script->size);
}

/* Sets the properties that are due at @frame, from the change @next on. Returns
 * the frame at which the next is due. */
static guint
set_due_properties (const Script *script, Rig *rig, guint frame, guint *next)
{
  const Mix *mix = &script->mix;

  for (; *next < script->changes->len; ++*next) {
    const Change *change = &g_array_index (script->changes, Change, *next);

    if (!change->is_timed && change->time > time_of (mix, frame))
      return (change->time - ORIGIN) * mix->rate / GST_SECOND;
    if (!change->is_timed)
      set_property (rig, mix, change);
  }
  return mix->frames;
}

GBytes *
script_play (const Script *script, guint longest, gint jitter)
{
  const Mix *mix = &script->mix;
  g_autoptr (GRand) random = g_rand_new_with_seed (script->seed + longest);
  g_autoptr (Pair) pair = open_pair (script);
  GByteArray *output = g_byte_array_new ();
  guint next = 0;

  for (guint start = 0, end; start < mix->frames; start = end) {
    const guint length = longest == 0
        ? mix->frames
        : (guint) pow (longest + 1, g_rand_double (random));
    const guint due = set_due_properties (script, pair->a, start, &next);
    GstMapInfo map;

    end = MIN (start + length, due);
    GstBuffer *input = buffer_of_frames (script, start, end - start);
    GST_BUFFER_PTS (input) = ORIGIN + start * GST_SECOND / mix->rate +
        (start > 0 ? g_rand_int_range (random, -jitter, jitter + 1) : 0);

    g_autoptr (GstBuffer) product = rig_process (pair->a, input);
    fail_unless (gst_buffer_map (product, &map, GST_MAP_READ));
    g_byte_array_append (output, map.data, map.size);
    gst_buffer_unmap (product, &map);
  }
  return g_byte_array_free_to_bytes (output);
}

/* What is wanted at one frame. */
typedef struct
{
  const gdouble *b;
  gboolean transposed;
  const gdouble *bias;
  gdouble alpha;
} Wish;

static Wish
wish_at (const Script *script, GstClockTime time)
{
  Wish wish = { .alpha = 1 };

  for (guint i = 0; i < script->changes->len; i++) {
    const Change *change = &g_array_index (script->changes, Change, i);

    if (change->time > time)
      break;
    if (change->kind == NEW_B)
      wish.b = change->numbers;
    else if (change->kind == NEW_BIAS)
      wish.bias = change->numbers;
    else if (change->kind == NEW_ALPHA)
      wish.alpha = *change->numbers;
    else
      wish.transposed = !wish.transposed;
  }
  for (guint i = 0; i < script->points->len; i++) {
    const Change *point = &g_array_index (script->points, Change, i);

    if (point->time > time)
      break;
    wish.alpha = *point->numbers;
    if (script->mix.is_linear && i + 1 < script->points->len)
      wish.alpha += (*point[1].numbers - wish.alpha) *
          (gdouble) (time - point->time) /
          (gdouble) (point[1].time - point->time);
  }
  return wish;
}

/* One output without alpha and bias. Adds the size of its terms to @size. */
static gdouble
dot (const Script *script, const Wish *wish, guint frame, guint output,
    gdouble *size)
{
  const guint inputs = script->mix.inputs;
  gdouble sum = 0;

  g_assert (wish->b != NULL);
  for (guint i = 0; i < inputs; i++) {
    const gdouble term = script->samples[(gsize) frame * inputs + i] *
        wish->b[wish->transposed ? i * inputs + output : output * inputs + i];

    sum += term;
    *size += fabs (term);
  }
  return sum;
}

/* The mean of what each wish in the window would make of @frame. */
static gdouble
expected_at (const Script *script, const Wish *wishes, guint frame,
    guint output, gdouble *size)
{
  const Mix *mix = &script->mix;
  const gint window =
      MAX ((gint) round ((gdouble) mix->ramp * mix->rate / 1e9), 1);
  const Wish *known = NULL;
  gdouble product = 0;
  gdouble terms = 0;
  long double sum = 0;

  for (gint age = 0; age < window; age++) {
    const Wish *wish = &wishes[MAX ((gint) frame - age, 0)];
    const gdouble bias = wish->bias != NULL
        ? wish->bias[output] * MAX (script->full_scale, 1)
        : 0;

    if (known == NULL || known->b != wish->b ||
        known->transposed != wish->transposed) {
      terms = 0;
      product = dot (script, wish, frame, output, &terms);
      known = wish;
    }
    sum += wish->alpha * product + bias;
    *size += (MAX (fabs (wish->alpha), 1) * terms + fabs (bias)) / window;
  }
  return (gdouble) (sum / window);
}

static gdouble
sample_at (const Script *script, gconstpointer data, gsize index)
{
  if (script->full_scale != 0)
    return script->size == 2 ? ((const gint16 *) data)[index]
                             : ((const gint32 *) data)[index];
  return script->size == 4 ? ((const gfloat *) data)[index]
                           : ((const gdouble *) data)[index];
}

void
script_check (const Script *script, GBytes *output)
{
  const Mix *mix = &script->mix;
  const gdouble full_scale = script->full_scale;
  const gboolean is_wide =
      (script->size == 8 || full_scale > 0x1p15) && has_float64 ();
  const gsize count = (gsize) mix->frames * mix->outputs;
  g_autofree Wish *wishes = g_new0 (Wish, mix->frames);

  assert_equals_uint64 (g_bytes_get_size (output), count * script->size);
  for (guint i = 0; i < mix->frames; i++)
    wishes[i] = wish_at (script, time_of (mix, i));

  for (gsize i = 0; i < count; i++) {
    const gdouble got = sample_at (script, g_bytes_get_data (output, NULL), i);
    gdouble size = 0;
    gdouble expected =
        expected_at (script, wishes, i / mix->outputs, i % mix->outputs, &size);

    if (full_scale != 0)
      expected = CLAMP (expected, -full_scale, full_scale - 1);
    if (!(fabs (got - expected) <=
            (is_wide ? 1e-14 : 1e-6) * size + (full_scale != 0 ? 0.5 : 0)))
      ck_abort_msg ("seed %u: output %zu of frame %zu is %.17g, not %.17g",
          script->seed, i % mix->outputs, i / mix->outputs, got, expected);
  }
}
