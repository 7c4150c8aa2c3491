/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Times elements on buffers that have timestamps, and caps that may differ from
 * one to the next.
 *
 * A round sends each INPUT file once, with the CAPS before it, through ELEMENTS
 * to a sink that maps it. A buffer lasts DURATION nanoseconds. The results of
 * the last round go to OUTPUT, and the seconds for a buffer to standard output.
 */

#include <gst/gst.h>
#include <stdlib.h>

#define USAGE "usage: rounds ELEMENTS OUTPUT ROUNDS DURATION [CAPS INPUT]..."
#define FIRST_INPUT 5
#define WARM_UP_ROUNDS 4

typedef struct
{
  GPtrArray *inputs;
  GstClockTime duration;
  guint n_buffers;
  guint sent;
  guint seen;
  /* In microseconds. */
  gint64 start;
  gint64 end;
  GByteArray *output;
} Run;

static void
send_next (GstElement *source, guint length, Run *run)
{
  GstFlowReturn flow;

  if (run->sent == run->n_buffers) {
    g_signal_emit_by_name (source, "end-of-stream", &flow);
    return;
  }

  GstSample *input = run->inputs->pdata[run->sent % run->inputs->len];
  g_autoptr (GstBuffer) buffer =
      gst_buffer_copy (gst_sample_get_buffer (input));
  GST_BUFFER_PTS (buffer) = run->sent++ * run->duration;
  g_object_set (source, "caps", gst_sample_get_caps (input), NULL);
  g_signal_emit_by_name (source, "push-buffer", buffer, &flow);
}

static void
receive (GstElement *sink, GstBuffer *buffer, GstPad *pad, Run *run)
{
  GstMapInfo map;

  if (!gst_buffer_map (buffer, &map, GST_MAP_READ))
    g_error ("A buffer cannot be mapped.");
  run->end = g_get_monotonic_time ();
  if (++run->seen == WARM_UP_ROUNDS * run->inputs->len)
    run->start = run->end;
  if (run->seen > run->n_buffers - run->inputs->len)
    g_byte_array_append (run->output, map.data, map.size);
  gst_buffer_unmap (buffer, &map);
}

static gboolean
add_input (Run *run, const gchar *caps_text, const gchar *path, GError **error)
{
  gchar *data;
  gsize size;

  if (!g_file_get_contents (path, &data, &size, error))
    return FALSE;

  g_autoptr (GstBuffer) buffer = gst_buffer_new_wrapped (data, size);
  g_autoptr (GstCaps) caps = gst_caps_from_string (caps_text);
  g_ptr_array_add (run->inputs, gst_sample_new (buffer, caps, NULL, NULL));
  return TRUE;
}

static gboolean
play (Run *run, const gchar *elements, GError **error)
{
  g_autofree gchar *description =
      g_strconcat ("appsrc name=source format=time ! ", elements,
          " ! fakesink name=sink signal-handoffs=true enable-last-sample=false",
          NULL);
  g_autoptr (GstElement) pipeline = gst_parse_launch_full (description, NULL,
      GST_PARSE_FLAG_FATAL_ERRORS, error);

  if (pipeline == NULL)
    return FALSE;

  GstBin *bin = GST_BIN (pipeline);
  g_autoptr (GstElement) source = gst_bin_get_by_name (bin, "source");
  g_autoptr (GstElement) sink = gst_bin_get_by_name (bin, "sink");
  g_signal_connect (source, "need-data", G_CALLBACK (send_next), run);
  g_signal_connect (sink, "handoff", G_CALLBACK (receive), run);
  gst_element_set_state (pipeline, GST_STATE_PLAYING);

  g_autoptr (GstMessage) message =
      gst_bus_timed_pop_filtered (GST_ELEMENT_BUS (pipeline),
          GST_CLOCK_TIME_NONE, GST_MESSAGE_EOS | GST_MESSAGE_ERROR);
  if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR)
    gst_message_parse_error (message, error, NULL);
  gst_element_set_state (pipeline, GST_STATE_NULL);
  return GST_MESSAGE_TYPE (message) == GST_MESSAGE_EOS;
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
  g_autoptr (GError) error = NULL;

  gst_init (&argc, &argv);
  if (argc <= FIRST_INPUT || (argc - FIRST_INPUT) % 2 != 0)
    return fail (USAGE);

  const guint rounds = MAX (g_ascii_strtoull (argv[3], NULL, 10), 1);
  Run run = { .inputs = g_ptr_array_new (),
    .duration = g_ascii_strtoull (argv[4], NULL, 10),
    .output = g_byte_array_new () };
  for (gint i = FIRST_INPUT; i < argc; i += 2) {
    if (!add_input (&run, argv[i], argv[i + 1], &error))
      return fail (error->message);
  }
  run.n_buffers = (WARM_UP_ROUNDS + rounds) * run.inputs->len;

  if (!play (&run, argv[1], &error) ||
      !g_file_set_contents (argv[2], (const gchar *) run.output->data,
          run.output->len, &error))
    return fail (error->message);
  if (run.seen != run.n_buffers)
    return fail ("A buffer was missing.");
  g_print ("%" G_GINT64_FORMAT "e-9\n",
      (run.end - run.start) * 1000 / rounds / run.inputs->len);
  return EXIT_SUCCESS;
}
