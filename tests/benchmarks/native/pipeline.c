/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Times elements in whole pipelines, from system memory to system memory.
 *
 * Sends the frame in the file INPUT through ELEMENTS, to a sink that maps and
 * sums every frame. Frames with the same stamp must have the same sum, and no
 * others. The last frame goes to OUTPUT, and the figures to standard output.
 * With --side, a second source feeds sink_0 of the element called "side".
 */

#include <stdlib.h>
#include <time.h>

#include "checksum.h"
#include "framesource.h"

#define USAGE "CAPS ELEMENTS INPUT OUTPUT FRAMES"

static gint n_streams = 1;
static gint n_readers = 1;
static gint warm_up = N_STAMPS;
static gint pace;
static gboolean takes_pool;
static gboolean one_at_a_time;
static gchar *side_path;

static const GOptionEntry options[] = {
  { "streams", 0, 0, G_OPTION_ARG_INT, &n_streams, "Pipelines at once", "N" },
  { "readers", 0, 0, G_OPTION_ARG_INT, &n_readers,
      "Threads that sum a frame; 0 sums only its first bytes", "N" },
  { "warm-up", 0, 0, G_OPTION_ARG_INT, &warm_up, "Untimed frames", "N" },
  { "pace", 0, 0, G_OPTION_ARG_INT, &pace, "Frames a second", "N" },
  { "pool", 0, 0, G_OPTION_ARG_NONE, &takes_pool, "Use the pool offered",
      NULL },
  { "one-at-a-time", 0, 0, G_OPTION_ARG_NONE, &one_at_a_time,
      "Push a frame once the last has been read", NULL },
  { "side", 0, 0, G_OPTION_ARG_FILENAME, &side_path,
      "The frame of a second source, with the same caps", "FILE" },
  G_OPTION_ENTRY_NULL,
};

/* Times are in microseconds. */
typedef struct
{
  gint64 pushed;
  gint64 mapped;
  gint64 read;
  gint64 cpu;
  guint64 sum;
} Frame;

typedef struct
{
  GstElement *pipeline;
  const gchar *output;
  guint n_frames;
  Frame *frames;
  guint seen;
  GAsyncQueue *turns;
} Stream;

/* Streams wait for each other once they are warm. */
static GMutex gate_lock;
static GCond gate_opened;
static gint at_gate;

static void
pass_gate (void)
{
  g_mutex_lock (&gate_lock);
  at_gate++;
  g_cond_broadcast (&gate_opened);
  while (at_gate < n_streams)
    g_cond_wait (&gate_opened, &gate_lock);
  g_mutex_unlock (&gate_lock);
}

static void
on_ready (guint index, gpointer user_data)
{
  Stream *stream = user_data;

  if (index == (guint) warm_up)
    pass_gate ();
  if (one_at_a_time && index > 0)
    g_async_queue_pop (stream->turns);
  if (pace > 0 && index > 0)
    g_usleep (MAX (stream->frames[index - 1].pushed + G_USEC_PER_SEC / pace -
            g_get_monotonic_time (),
        0));
  stream->frames[index].pushed = g_get_monotonic_time ();
}

static void
read_frame (GstElement *sink, GstBuffer *buffer, GstPad *pad, Stream *stream)
{
  Frame *frame = &stream->frames[stream->seen];
  GstMapInfo map;

  if (stream->seen == stream->n_frames ||
      !gst_buffer_map (buffer, &map, GST_MAP_READ))
    g_error ("A frame is one too many, or cannot be mapped.");

  frame->mapped = g_get_monotonic_time ();
  frame->sum = checksum (map.data, n_readers > 0 ? map.size : 128, n_readers);
  frame->read = g_get_monotonic_time ();
  frame->cpu = (gint64) clock () * G_USEC_PER_SEC / CLOCKS_PER_SEC;

  if (++stream->seen == stream->n_frames && stream->output != NULL &&
      !g_file_set_contents_full (stream->output, (const gchar *) map.data,
          (gssize) map.size, G_FILE_SET_CONTENTS_NONE, 0600, NULL))
    g_error ("%s cannot be written.", stream->output);
  gst_buffer_unmap (buffer, &map);
  g_async_queue_push (stream->turns, stream);
}

/* Its frames have the times and the stamps of the main source's. */
static gboolean
add_side_source (GstBin *bin, FrameSourceParams params, GError **error)
{
  g_autoptr (GstElement) side = gst_bin_get_by_name (bin, "side");
  gchar *frame;
  gsize size;

  if (side == NULL || !g_file_get_contents (side_path, &frame, &size, error))
    return FALSE;
  params.frame = g_bytes_new_take (frame, size);
  params.on_ready = NULL;

  GstElement *source = frame_source_new (&params);
  return gst_bin_add (bin, source) &&
      gst_element_link_pads (source, "src", side, "sink_0");
}

static gboolean
build (Stream *stream, const gchar *elements, FrameSourceParams params,
    GError **error)
{
  g_autofree gchar *description =
      g_strconcat ("identity name=head ! ", elements,
          " ! fakesink name=sink signal-handoffs=true enable-last-sample=false",
          NULL);

  stream->pipeline = gst_parse_launch_full (description, NULL,
      GST_PARSE_FLAG_FATAL_ERRORS, error);
  if (stream->pipeline == NULL)
    return FALSE;

  GstBin *bin = GST_BIN (stream->pipeline);
  g_autoptr (GstElement) head = gst_bin_get_by_name (bin, "head");
  g_autoptr (GstElement) sink = gst_bin_get_by_name (bin, "sink");

  stream->n_frames = params.n_frames;
  stream->frames = g_new0 (Frame, params.n_frames);
  stream->turns = g_async_queue_new ();
  params.user_data = stream;
  g_signal_connect (sink, "handoff", G_CALLBACK (read_frame), stream);

  GstElement *source = frame_source_new (&params);
  return gst_bin_add (bin, source) && gst_element_link (source, head) &&
      (side_path == NULL || add_side_source (bin, params, error));
}

static gboolean
finish (Stream *stream, GError **error)
{
  g_autoptr (GstMessage) message =
      gst_bus_timed_pop_filtered (GST_ELEMENT_BUS (stream->pipeline),
          GST_CLOCK_TIME_NONE, GST_MESSAGE_EOS | GST_MESSAGE_ERROR);

  if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR)
    gst_message_parse_error (message, error, NULL);
  return GST_MESSAGE_TYPE (message) == GST_MESSAGE_EOS;
}

static gboolean
has_right_sums (const Stream *stream, const Stream *model)
{
  for (guint i = 0; i < stream->n_frames; i++) {
    for (guint j = 0; j < MIN (N_STAMPS, stream->n_frames); j++) {
      if ((stream->frames[i].sum == model->frames[j].sum) !=
          (i % N_STAMPS == j))
        return FALSE;
    }
  }
  return stream->seen == stream->n_frames;
}

static gint
compare_times (gconstpointer a, gconstpointer b)
{
  return (gint) (*(const gint64 *) a - *(const gint64 *) b);
}

static gint64
median_delay (const Stream *stream)
{
  g_autoptr (GArray) delays = g_array_new (FALSE, FALSE, sizeof (gint64));

  for (guint i = warm_up; i < stream->n_frames; i++) {
    const gint64 delay = stream->frames[i].mapped - stream->frames[i].pushed;

    g_array_append_val (delays, delay);
  }
  g_array_sort (delays, compare_times);
  return g_array_index (delays, gint64, delays->len / 2);
}

/* The clock starts as the first timed frame is pushed, and stops when the last
 * has been read. Frames of the warm-up may still be on their way at the start.
 */
static void
report (const Stream *streams, gint64 launched)
{
  const Frame *frames = streams->frames;
  const guint last = streams->n_frames - 1;
  const guint timed = (streams->n_frames - warm_up) * n_streams;
  gint64 start = frames[warm_up].pushed;
  gint64 end = frames[last].read;

  for (gint i = 1; i < n_streams; i++) {
    start = MIN (start, streams[i].frames[warm_up].pushed);
    end = MAX (end, streams[i].frames[last].read);
  }
  g_print ("{\"frame\": %" G_GINT64_FORMAT "e-9, \"delay\": %" G_GINT64_FORMAT
           "e-6, \"cpu\": %" G_GINT64_FORMAT "e-6, \"first\": %" G_GINT64_FORMAT
           "e-6}\n",
      (end - start) * 1000 / timed, median_delay (streams),
      (frames[last].cpu - frames[warm_up].cpu) / MAX (last - warm_up, 1),
      frames[0].mapped - launched);
}

static int
fail (const gchar *message)
{
  g_printerr ("%s\n", message);
  return EXIT_FAILURE;
}

int
main (int argc, char **argv)
{
  g_autoptr (GOptionContext) parser = g_option_context_new (USAGE);
  g_autoptr (GError) error = NULL;
  gchar *frame;
  gsize size;

  gst_init (&argc, &argv);
  g_option_context_add_main_entries (parser, options, NULL);
  if (!g_option_context_parse (parser, &argc, &argv, &error) ||
      (argc == 6 && !g_file_get_contents (argv[3], &frame, &size, &error)))
    return fail (error->message);
  if (argc != 6 || n_streams < 1 || warm_up < 0)
    return fail ("usage: pipeline [OPTION...] " USAGE);

  const FrameSourceParams params = {
    .caps = gst_caps_from_string (argv[1]),
    .frame = g_bytes_new_take (frame, size),
    .n_frames = warm_up + MAX (g_ascii_strtoull (argv[5], NULL, 10), 1),
    .duration = side_path != NULL ? GST_SECOND / 60 : 0,
    .takes_pool = takes_pool,
    .on_ready = on_ready,
  };
  Stream *streams = g_new0 (Stream, n_streams);
  const gint64 launched = g_get_monotonic_time ();

  streams->output = argv[4];
  g_assert (n_streams > 0);
  for (gint i = 0; i < n_streams; i++) {
    if (!build (&streams[i], argv[2], params, &error))
      return fail (
          error != NULL ? error->message : "The source does not link.");
    gst_element_set_state (streams[i].pipeline, GST_STATE_PLAYING);
  }
  for (gint i = 0; i < n_streams; i++) {
    if (!finish (&streams[i], &error))
      return fail (error->message);
  }
  for (gint i = 0; i < n_streams; i++) {
    gst_element_set_state (streams[i].pipeline, GST_STATE_NULL);
    if (!has_right_sums (&streams[i], streams))
      return fail ("A frame was wrong or missing.");
  }
  report (streams, launched);
  return EXIT_SUCCESS;
}
