/* Times elements in a whole pipeline, from system memory to system memory.
 *
 *   pipeline CAPS ELEMENTS INPUT OUTPUT FRAMES
 *
 * Pushes copies of the frame in the file INPUT through ELEMENTS into a sink
 * that reads every cache line. Prints the seconds a frame after a warm-up, and
 * writes the last frame to OUTPUT.
 */

#include <gst/gst.h>
#include <stdlib.h>

#define WARM_UP_FRAMES 4
/* More than any cache holds of 4K frames. */
#define COPIES 4
#define CACHE_LINE 64

typedef struct
{
  const gchar *output;
  guint frames;
  guint seen;
  gint64 start;
  gint64 end;
  gboolean written;
} Run;

static void
read_frame (GstElement *sink, GstBuffer *buffer, GstPad *pad, Run *run)
{
  GstMapInfo map;

  if (!gst_buffer_map (buffer, &map, GST_MAP_READ))
    return;
  for (gsize i = 0; i < map.size; i += CACHE_LINE)
    (void) ((volatile guint8 *) map.data)[i];

  run->seen++;
  if (run->seen == WARM_UP_FRAMES)
    run->start = g_get_monotonic_time ();
  if (run->seen == WARM_UP_FRAMES + run->frames) {
    run->end = g_get_monotonic_time ();
    run->written =
        g_file_set_contents_full (run->output, (const gchar *) map.data,
            (gssize) map.size, G_FILE_SET_CONTENTS_NONE, 0600, NULL);
  }
  gst_buffer_unmap (buffer, &map);
}

static int
fail (const GError *error)
{
  g_printerr ("%s\n", error->message);
  return EXIT_FAILURE;
}

int
main (int argc, char **argv)
{
  g_autoptr (GError) error = NULL;
  g_autofree gchar *frame = NULL;
  GstBuffer *copies[COPIES];
  GstFlowReturn flow;
  gsize size;

  gst_init (&argc, &argv);
  if (argc != 6) {
    g_printerr ("usage: pipeline CAPS ELEMENTS INPUT OUTPUT FRAMES\n");
    return EXIT_FAILURE;
  }

  Run run = { .output = argv[4],
    .frames = g_ascii_strtoull (argv[5], NULL, 10) };
  g_autofree gchar *description = g_strdup_printf (
      "appsrc name=source format=time caps=%s ! %s ! fakesink name=sink "
      "signal-handoffs=true enable-last-sample=false",
      argv[1], argv[2]);
  g_autoptr (GstElement) pipeline = gst_parse_launch_full (description, NULL,
      GST_PARSE_FLAG_FATAL_ERRORS, &error);
  if (pipeline == NULL || !g_file_get_contents (argv[3], &frame, &size, &error))
    return fail (error);

  g_autoptr (GstElement) source =
      gst_bin_get_by_name (GST_BIN (pipeline), "source");
  g_autoptr (GstElement) sink =
      gst_bin_get_by_name (GST_BIN (pipeline), "sink");
  g_signal_connect (sink, "handoff", G_CALLBACK (read_frame), &run);
  for (guint i = 0; i < COPIES; i++)
    copies[i] = gst_buffer_new_memdup (frame, size);

  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  for (guint i = 0; i < WARM_UP_FRAMES + run.frames; i++)
    g_signal_emit_by_name (source, "push-buffer", copies[i % COPIES], &flow);
  g_signal_emit_by_name (source, "end-of-stream", &flow);

  g_autoptr (GstMessage) message =
      gst_bus_timed_pop_filtered (GST_ELEMENT_BUS (pipeline),
          GST_CLOCK_TIME_NONE, GST_MESSAGE_EOS | GST_MESSAGE_ERROR);
  gst_element_set_state (pipeline, GST_STATE_NULL);
  for (guint i = 0; i < COPIES; i++)
    gst_buffer_unref (copies[i]);

  if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR) {
    gst_message_parse_error (message, &error, NULL);
    return fail (error);
  }
  g_print ("%" G_GINT64_FORMAT "e-6\n",
      (run.end - run.start) / MAX (run.frames, 1));
  return run.written ? EXIT_SUCCESS : EXIT_FAILURE;
}
