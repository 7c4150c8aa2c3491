/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Seeded streams, seeks and orders of arrival. Each main buffer must get the
 * partner that a plain model of straight play gives it, or the seek must be
 * refused. PARTNER_CASES sets the number of cases, and PARTNER_SEED the first.
 */

#include "seeded.h"
#include "source.h"

typedef enum
{
  SIDE_SEEKABLE,
  SIDE_UNSEEKABLE,
  SIDE_STILL,
  SIDE_UNTIMED,
  /* The main input's source sends it, through a tee. */
  SIDE_SHARED,
  SIDE_RELEASED,
} SideKind;

typedef struct
{
  GRand *random;
  GstElement *bin;
  GstElement *element;
  GstPad *sink;
  gboolean has_default;
  GArray *main_items;
  gint main_offset;
  gint length;
  Source *main;
  /* It is NULL if the side input is shared or released. */
  Source *side;
  guint n_sides;
  gboolean was_sought;
  gboolean is_looping;

  /* Guards the rest. */
  GMutex lock;
  GCond changed;
  SideKind kind;
  GArray *side_items;
  gint side_offset;
  /* The sink holds its buffer once it has taken this many more. */
  gint allowance;
  gboolean is_holding;
  gboolean flushing;
  /* Since the last flush: the buffers that came, and the segments whose end is
   * still to come. */
  gint n_received;
  gint n_open;
  /* What has happened, for the report of a failure. */
  GString *story;
  gboolean has_failed;
} Case;

#define CASE_OF(pad) ((Case *) gst_pad_get_element_private (pad))
#define LOCK_IN_SCOPE(self) \
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = \
      g_mutex_locker_new (&(self)->lock)

#define tell(self, ...) \
  G_STMT_START \
  { \
    LOCK_IN_SCOPE (self); \
    g_string_append_printf ((self)->story, __VA_ARGS__); \
  } \
  G_STMT_END

/* Check limits the length of a message. */
static void
require (Case *self, gboolean condition, const gchar *otherwise)
{
  if (!condition) {
    g_printerr ("%s\n%s\n", self->story->str, otherwise);
    ck_abort_msg ("%s", otherwise);
  }
}

static gfloat
get_expected (const Case *self, const Item *item)
{
  if (self->kind == SIDE_RELEASED)
    return NO_PARTNER;
  if (ITEM (self->side_items, 0)->time == UNTIMED)
    return partner_by_count (self->side_items, self->main_items, item->number);
  return partner_at (self->side_items, self->side_items->len,
      item->time + self->main_offset - self->side_offset, self->has_default);
}

static GstFlowReturn
check_output (GstPad *pad, GstObject *parent, GstBuffer *buffer)
{
  g_autoptr (GstBuffer) output = buffer;
  Case *self = CASE_OF (pad);
  const Item *item = ITEM (self->main_items, GST_BUFFER_OFFSET (output));
  gfloat value = 0;

  gst_buffer_extract (output, 0, &value, sizeof value);
  LOCK_IN_SCOPE (self);
  const gfloat expected = get_expected (self, item);
  g_string_append_printf (self->story, " %d:%g", item->time, value);
  if (value != expected)
    g_string_append_printf (self->story, "(NOT %g)", expected);
  self->has_failed |= value != expected;
  self->n_received++;

  self->allowance--;
  while (self->allowance <= 0 && !self->flushing) {
    self->is_holding = TRUE;
    g_cond_broadcast (&self->changed);
    g_cond_wait (&self->changed, &self->lock);
  }
  self->is_holding = FALSE;
  return self->flushing ? GST_FLOW_FLUSHING : GST_FLOW_OK;
}

static gboolean
follow_output (GstPad *pad, GstObject *parent, GstEvent *event)
{
  const GstEventType type = GST_EVENT_TYPE (event);
  Case *self = CASE_OF (pad);
  LOCK_IN_SCOPE (self);

  gst_event_unref (event);
  if (type == GST_EVENT_FLUSH_START)
    self->flushing = TRUE;
  if (type == GST_EVENT_FLUSH_STOP) {
    self->flushing = FALSE;
    self->n_received = 0;
    self->n_open = 1;
  }
  if (type == GST_EVENT_EOS || type == GST_EVENT_SEGMENT_DONE)
    self->n_open--;
  g_cond_broadcast (&self->changed);
  return TRUE;
}

/* Lets @count buffers out, or all that are left. The element then rests. */
static void
play (Case *self, gint count)
{
  const gint64 limit = g_get_monotonic_time () + 120 * G_TIME_SPAN_SECOND;
  LOCK_IN_SCOPE (self);

  self->allowance = count;
  self->is_holding = FALSE;
  g_cond_broadcast (&self->changed);
  while (!self->is_holding && self->n_open > 0)
    require (self, g_cond_wait_until (&self->changed, &self->lock, limit),
        "the stream hangs");
  require (self, !self->has_failed, "a partner is wrong");
  require (self,
      self->n_open > 0 ||
          self->n_received == g_atomic_int_get (&self->main->n_sent),
      "buffers are missing");
}

static SourceTraits
draw_traits (GRand *random, gboolean is_seekable)
{
  static const gint pause_odds[] = { 0, 0, 2, 10 };
  SourceTraits traits = { .is_seekable = is_seekable };

  traits.knows_duration = g_rand_boolean (random);
  traits.snaps_late = one_in (random, 4);
  traits.flushes_twice = one_in (random, 4);
  traits.pause_odds = PICK (random, pause_odds);
  return traits;
}

static gint
draw_offset (GRand *random)
{
  return one_in (random, 3) ? g_rand_int_range (random, 1, 400) : 0;
}

/* One stream in ten is longer than the queue of a side input. */
static GArray *
draw_side_items (Case *self, SideKind kind)
{
  static const gint steps[] = { 20, 50, 100, 100, 250, 700 };
  GRand *random = self->random;
  const gboolean is_long = one_in (random, 10);
  StreamShape shape = { .first_value = 1000 * ++self->n_sides };

  shape.step = is_long ? 10 : PICK (random, steps);
  shape.count = kind == SIDE_STILL
      ? 1
      : g_rand_int_range (random, 2, is_long ? 600 : 3 + 4000 / shape.step);
  /* Without the property, a gap at the start would leave the last pad's B. */
  shape.has_gaps = kind <= SIDE_UNSEEKABLE && one_in (random, 3) &&
      (self->has_default || self->n_sides == 1);
  shape.is_seamless = g_rand_boolean (random);

  GArray *items = draw_stream (random, shape);
  /* Far beyond the main stream, it would hold up their source for a while. */
  while (kind == SIDE_SHARED && items->len > 1 &&
      ITEM (items, items->len - 1)->time > self->length + 1000)
    g_array_set_size (items, items->len - 1);
  if (kind == SIDE_UNTIMED || (kind == SIDE_STILL && g_rand_boolean (random)))
    for (guint i = 0; i < items->len; i++)
      ITEM (items, i)->time = ITEM (items, i)->duration = UNTIMED;
  return items;
}

static void
describe_side (Case *self, SideKind kind, GArray *items, gint offset)
{
  LOCK_IN_SCOPE (self);

  g_clear_pointer (&self->side_items, g_array_unref);
  self->kind = kind;
  self->side_items = items;
  self->side_offset = offset;
  g_string_append_printf (self->story, "\nside of kind %d, offset %d:", kind,
      offset);
  for (guint i = 0; items != NULL && i < items->len; i++)
    g_string_append_printf (self->story, " %d+%d:%g", ITEM (items, i)->time,
        ITEM (items, i)->duration,
        ITEM (items, i)->is_gap ? 0 : ITEM (items, i)->value);
  g_string_append_c (self->story, '\n');
}

/* After a seek, a pad offset would place the stream on the running time. */
static void
add_side (Case *self, SideKind kind)
{
  g_autoptr (GstPad) pad =
      gst_element_request_pad_simple (self->element, "sink_b");
  GArray *items = draw_side_items (self, kind);
  const SourceTraits traits = draw_traits (self->random,
      kind == SIDE_SEEKABLE ||
          (kind == SIDE_UNTIMED && g_rand_boolean (self->random)));

  describe_side (self, kind, items,
      self->was_sought ? 0 : draw_offset (self->random));
  self->side = source_new (items, traits, g_rand_int (self->random));
  gst_pad_set_offset (self->side->pad,
      (gint64) milliseconds (self->side_offset));
  source_start (self->side, pad);
  if (kind == SIDE_STILL)
    source_await_end (self->side);
}

static void
replace_side (Case *self)
{
  g_autoptr (GstPad) pad = gst_element_get_static_pad (self->element, "sink_b");

  if (pad != NULL)
    gst_element_release_request_pad (self->element, pad);
  g_clear_pointer (&self->side, source_free);
  if (self->has_default && one_in (self->random, 3))
    describe_side (self, SIDE_RELEASED, NULL, 0);
  else
    add_side (self, one_in (self->random, 4) ? SIDE_STILL : SIDE_SEEKABLE);
}

/* Merges the two streams, of which one may come some way ahead of its time. */
static GArray *
interleave (Case *self)
{
  const gint lead = g_rand_int_range (self->random, -300, 300);
  const GArray *main = self->main_items;
  const GArray *side = self->side_items;
  GArray *items = g_array_new (FALSE, FALSE, sizeof (Item));

  for (guint m = 0, s = 0; m < main->len || s < side->len;) {
    const gboolean is_side = m == main->len ||
        (s < side->len && ITEM (side, s)->time - lead < ITEM (main, m)->time);

    g_array_append_vals (items, is_side ? ITEM (side, s++) : ITEM (main, m++),
        1);
  }
  return items;
}

static void
start_sources (Case *self, SideKind kind)
{
  const SourceTraits traits = draw_traits (self->random, TRUE);
  g_autoptr (GstElement) first =
      element_of (self->bin, kind == SIDE_SHARED ? "t" : "m");
  g_autoptr (GstPad) pad = gst_element_get_static_pad (first, "sink");
  g_autoptr (GArray) items = NULL;

  if (kind == SIDE_SHARED) {
    g_autoptr (GstPad) main = gst_element_get_static_pad (first, "src_0");
    g_autoptr (GstPad) side = gst_element_get_static_pad (first, "src_1");

    keep_only (main, FALSE);
    keep_only (side, TRUE);
    describe_side (self, kind, draw_side_items (self, kind), 0);
    items = interleave (self);
  } else {
    self->main_offset = draw_offset (self->random);
    tell (self, ", main offset %d", self->main_offset);
    add_side (self, kind);
    items = g_array_ref (self->main_items);
  }
  self->main = source_new (items, traits, g_rand_int (self->random));
  gst_pad_set_offset (self->main->pad,
      (gint64) milliseconds (self->main_offset));
  source_start (self->main, pad);
}

static void
make_pipeline (Case *self, gboolean is_shared)
{
  static const gchar *const queues[] = { "", "queue !" };
  g_autoptr (GString) line = g_string_new (
      self->has_default ? "clmatmul name=m matrix=-1" : "clmatmul name=m");

  if (is_shared) {
    g_string_append_printf (line, " tee name=t  t.src_0 ! %s m.sink",
        PICK (self->random, queues));
    g_string_append_printf (line, " t.src_1 ! %s m.sink_b",
        PICK (self->random, queues));
  }
  tell (self, "%s", line->str);
  self->bin = parse_pipeline ("pipeline.( %s )", line->str);
  self->element = element_of (self->bin, "m");

  self->sink = gst_object_ref_sink (gst_pad_new ("checker", GST_PAD_SINK));
  gst_pad_set_element_private (self->sink, self);
  gst_pad_set_chain_function (self->sink, check_output);
  gst_pad_set_event_function (self->sink, follow_output);
  gst_pad_set_active (self->sink, TRUE);
  gst_pad_link_full (self->element->srcpads->data, self->sink,
      GST_PAD_LINK_CHECK_NOTHING);
  gst_element_set_state (self->bin, GST_STATE_PLAYING);
}

/* Returns whether the seek was accepted. Only some kinds may refuse it. */
static gboolean
seek (Case *self, GstSeekFlags flags)
{
  static const gdouble rates[] = { 1, 1, 1, 0.5, 2, 8 };
  GRand *random = self->random;
  const gdouble rate = PICK (random, rates);
  const gint start =
      one_in (random, 5) ? 0 : g_rand_int_range (random, 0, self->length + 200);
  /* A shared source sends no side buffer that is after the stop. */
  const gint earliest_stop = self->kind == SIDE_SHARED
      ? MAX (start, ITEM (self->side_items, 0)->time)
      : start;
  const gint stop = one_in (random, 2)
      ? earliest_stop + g_rand_int_range (random, 1, 900)
      : UNTIMED;

  flags |= one_in (random, 3) ? GST_SEEK_FLAG_KEY_UNIT : 0;
  flags |= one_in (random, 2) ? GST_SEEK_FLAG_SEGMENT : 0;
  tell (self, "\nseek to %d..%d by %g with flags %#x:", start, stop, rate,
      flags);
  const gboolean is_accepted = gst_pad_push_event (self->sink,
      gst_event_new_seek (rate, GST_FORMAT_TIME, flags, GST_SEEK_TYPE_SET,
          (gint64) milliseconds (start), GST_SEEK_TYPE_SET,
          (gint64) milliseconds (stop)));

  if (is_accepted) {
    self->was_sought = TRUE;
    self->is_looping = (flags & GST_SEEK_FLAG_SEGMENT) != 0;
  } else {
    tell (self, " refused");
  }
  require (self,
      is_accepted || self->kind == SIDE_UNSEEKABLE ||
          self->kind == SIDE_UNTIMED,
      "a seek was refused");
  return is_accepted;
}

/* An application sends the next seek of a loop when the source is done, which
 * may be long before the sink is. It may also cut a segment short, but a shared
 * source would then never send some of the partners. */
static void
continue_loop (Case *self)
{
  g_mutex_lock (&self->lock);
  self->allowance = G_MAXINT;
  g_cond_broadcast (&self->changed);
  g_mutex_unlock (&self->lock);

  do {
    if (self->kind == SIDE_SHARED || !one_in (self->random, 3))
      source_await_end (self->main);

    const gboolean is_accepted = seek (self, GST_SEEK_FLAG_NONE);
    LOCK_IN_SCOPE (self);
    self->n_open += is_accepted && self->main->had_ended;
  } while (self->is_looping && one_in (self->random, 2));
  play (self, G_MAXINT);
}

static void
take_step (Case *self)
{
  GRand *random = self->random;

  if (self->is_looping && !one_in (random, 3)) {
    continue_loop (self);
    return;
  }
  if (self->kind != SIDE_SHARED && one_in (random, 5)) {
    replace_side (self);
    if (one_in (random, 2)) {
      play (self, g_rand_int_range (random, 1, 12));
      return;
    }
  }
  do
    seek (self, GST_SEEK_FLAG_FLUSH);
  while (one_in (random, 4));
  play (self, one_in (random, 3) ? G_MAXINT : g_rand_int_range (random, 1, 12));
}

static void
stop (Case *self)
{
  g_mutex_lock (&self->lock);
  self->flushing = TRUE;
  g_cond_broadcast (&self->changed);
  g_mutex_unlock (&self->lock);
  expect_silence (GST_ELEMENT_BUS (self->bin));
  gst_element_set_state (self->bin, GST_STATE_NULL);

  source_free (self->main);
  g_clear_pointer (&self->side, source_free);
  gst_object_unref (self->element);
  gst_object_unref (self->bin);
  gst_object_unref (self->sink);
  g_clear_pointer (&self->side_items, g_array_unref);
}

static void
run_case (gint seed)
{
  static const SideKind kinds[] = { SIDE_SEEKABLE, SIDE_SEEKABLE, SIDE_SEEKABLE,
    SIDE_UNSEEKABLE, SIDE_UNSEEKABLE, SIDE_STILL, SIDE_UNTIMED, SIDE_SHARED,
    SIDE_SHARED };
  g_autoptr (GRand) random = g_rand_new_with_seed (seed);
  g_autoptr (GString) story = g_string_new (NULL);
  const SideKind kind = PICK (random, kinds);
  g_autofree Case *self = g_new0 (Case, 1);
  StreamShape shape = { .step = 100 };

  shape.count = g_rand_int_range (random, 2, 40);
  shape.has_gaps = one_in (random, 3);
  shape.is_seamless = g_rand_boolean (random);
  g_autoptr (GArray) main_items = draw_stream (random, shape);
  *self = (Case){ .random = random,
    .main_items = main_items,
    .story = story,
    .n_open = 1 };
  self->length = ITEM (main_items, shape.count - 1)->time;
  self->has_default = g_rand_boolean (random);

  tell (self, "PARTNER_SEED=%d: ", seed);
  keep_device_open ();
  make_pipeline (self, kind == SIDE_SHARED);
  start_sources (self, kind);
  play (self, one_in (random, 4) ? G_MAXINT : g_rand_int_range (random, 1, 20));
  for (gint steps = g_rand_int_range (random, 1, 9); steps > 0; steps--)
    take_step (self);
  play (self, G_MAXINT);
  stop (self);
}

static void
send_item (GstHarness *harness, const Item *item)
{
  if (item->is_gap)
    gst_harness_push_event (harness,
        gst_event_new_gap (milliseconds (item->time),
            milliseconds (item->duration)));
  else
    assert_equals_int (gst_harness_push (harness, buffer_of_item (item)),
        GST_FLOW_OK);
}

/* Whether @item shows that no partner for @time can follow it. */
static gboolean
settles (const Item *item, gint time)
{
  return item->time + MAX (item->duration, item->is_gap) > time;
}

/* The partner is the best of those that have come by the deadline, and no
 * buffer waits for that once its partner is certain. */
static void
run_live_case (gint seed)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (seed);
  g_autoptr (Pair) pair = live_pair_new ("matrix=-1");
  g_autoptr (GstTestClock) clock = gst_harness_get_testclock (pair->a->harness);
  g_autoptr (GArray) main =
      draw_stream (random, (StreamShape){ .count = 12, .step = 100 });
  g_autoptr (GArray) side = draw_stream (random,
      (StreamShape){ 20, 70, seed % 3 == 0, seed % 2 == 0, 1000 });
  gint last_missed = -1;
  gboolean was_late = FALSE;
  guint sent = 0;

  gst_harness_set_src_caps_str (pair->a->harness, SCALAR);
  gst_harness_set_src_caps_str (pair->b, SCALAR);
  for (guint i = 0; i < main->len; i++) {
    const gint time = ITEM (main, i)->time;
    const GstClockTime due = MAX (gst_clock_get_time (GST_CLOCK (clock)),
        milliseconds (time + 1000));
    const gint count = g_rand_int_range (random, 0, 4);
    const gint before = g_rand_int_range (random, 0, count + 1);

    for (gint n = 0; n <= count; n++) {
      if (n == before)
        send_item (pair->a->harness, ITEM (main, i));
      if (n < count && sent < side->len) {
        const Item *item = ITEM (side, sent++);

        was_late |= !item->is_gap && item->time <= last_missed;
        send_item (pair->b, item);
      }
    }
    if (sent == 0 || !settles (ITEM (side, sent - 1), time)) {
      fail_unless (gst_test_clock_crank (clock));
      assert_equals_uint64 (gst_clock_get_time (GST_CLOCK (clock)),
          due + milliseconds (20));
      last_missed = time;
    }

    g_autoptr (GstBuffer) output = gst_harness_pull (pair->a->harness);
    const gfloat expected = partner_at (side, sent, time, TRUE);
    fail_unless (output != NULL &&
            gst_buffer_memcmp (output, 0, &expected, sizeof expected) == 0,
        "PARTNER_SEED=%d: the partner at %d is not %g", seed, time, expected);
  }
  if (was_late)
    expect_message (pair->a->bus, GST_MESSAGE_WARNING, "latency");
}

/* The cases of a batch share a process, and so their programs. */
#define BATCH 500

static gint
count_cases (void)
{
  return from_environment ("PARTNER_CASES", BATCH);
}

static void
run_batch (gint batch, void (*run) (gint seed))
{
  const gint first = from_environment ("PARTNER_SEED", 0);

  for (gint i = batch * BATCH; i < MIN ((batch + 1) * BATCH, count_cases ());
       i++)
    run (first + i);
}

GST_START_TEST (test_each_buffer_gets_its_partner_of_straight_play)
{
  run_batch (__i__, run_case);
}
GST_END_TEST;

GST_START_TEST (test_live_buffer_gets_the_best_partner_that_came_in_time)
{
  run_batch (__i__, run_live_case);
}
GST_END_TEST;

static Suite *
partners_suite (void)
{
  const gint n_batches = (count_cases () + BATCH - 1) / BATCH;
  Suite *suite;
  TCase *tcase = new_suite ("partners", &suite);

  tcase_add_loop_test (tcase,
      test_each_buffer_gets_its_partner_of_straight_play, 0, n_batches);
  tcase_add_loop_test (tcase,
      test_live_buffer_gets_the_best_partner_that_came_in_time, 0, n_batches);
  return suite;
}

GST_CHECK_MAIN (partners)
