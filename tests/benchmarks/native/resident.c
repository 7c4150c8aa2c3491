/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Times one element of a pipeline on frames that stay on its device.
 *
 * ELEMENTS upload, process and download, and the one to time is named "timed".
 * The frame in the file INPUT is uploaded SETS times, and those buffers are
 * kept. For each count on standard input, the element processes that many of
 * them in turn, and the seconds for one go to standard output. Only the last
 * result is downloaded, which waits for the device. It goes to OUTPUT.
 */

#include <stdio.h>
#include <stdlib.h>

#include "framesource.h"

typedef struct
{
  GstElement *pipeline;
  GstPad *sink_pad;
  guint n_sets;
  GPtrArray *inputs;
  /* The latest results. Holding them makes the pool cycle through as many. */
  GQueue outputs;
  gboolean downloads;
  GstBuffer *downloaded;
} Bench;

G_NORETURN static void
fail (const gchar *message)
{
  g_printerr ("%s\n", message);
  exit (EXIT_FAILURE);
}

/* Returns if @message is NULL or no error. */
static void
fail_on_error (GstMessage *message)
{
  GError *error;
  gchar *detail;

  if (message == NULL || GST_MESSAGE_TYPE (message) != GST_MESSAGE_ERROR)
    return;
  gst_message_parse_error (message, &error, &detail);
  fail (g_strjoin ("\n", error->message, detail, NULL));
}

static GstPadProbeReturn
keep_input (GstPad *pad, GstPadProbeInfo *info, gpointer user_data)
{
  Bench *bench = user_data;

  if (GST_IS_BUFFER (info->data)) {
    if (bench->inputs->len < bench->n_sets)
      g_ptr_array_add (bench->inputs, gst_buffer_ref (info->data));
  } else if (GST_EVENT_TYPE (info->data) == GST_EVENT_EOS) {
    /* The element must accept further buffers. */
    gst_element_post_message (bench->pipeline,
        gst_message_new_application (NULL, gst_structure_new_empty ("kept")));
    return GST_PAD_PROBE_DROP;
  }
  return GST_PAD_PROBE_OK;
}

static GstPadProbeReturn
keep_output (GstPad *pad, GstPadProbeInfo *info, gpointer user_data)
{
  Bench *bench = user_data;

  g_queue_push_tail (&bench->outputs, gst_buffer_ref (info->data));
  if (bench->outputs.length > bench->n_sets)
    gst_buffer_unref (g_queue_pop_head (&bench->outputs));
  return bench->downloads ? GST_PAD_PROBE_OK : GST_PAD_PROBE_DROP;
}

static void
keep_download (GstElement *sink, GstBuffer *buffer, GstPad *pad, Bench *bench)
{
  gst_buffer_replace (&bench->downloaded, buffer);
}

static void
ignore_frame (guint index, gpointer user_data)
{
}

static void
build (Bench *bench, const gchar *caps, const gchar *elements, GBytes *frame)
{
  g_autofree gchar *description = g_strconcat ("identity name=head ! ",
      elements, " ! fakesink name=sink signal-handoffs=true", NULL);
  GError *error = NULL;

  bench->pipeline = gst_parse_launch_full (description, NULL,
      GST_PARSE_FLAG_FATAL_ERRORS, &error);
  if (bench->pipeline == NULL)
    fail (error->message);

  GstBin *bin = GST_BIN (bench->pipeline);
  g_autoptr (GstElement) head = gst_bin_get_by_name (bin, "head");
  g_autoptr (GstElement) timed = gst_bin_get_by_name (bin, "timed");
  g_autoptr (GstElement) sink = gst_bin_get_by_name (bin, "sink");
  GstElement *source = frame_source_new (&(FrameSourceParams){
      .caps = gst_caps_from_string (caps),
      .frame = frame,
      .n_frames = bench->n_sets,
      .on_ready = ignore_frame,
  });

  if (timed == NULL)
    fail ("No element is named \"timed\".");
  if (!gst_bin_add (bin, source) || !gst_element_link (source, head))
    fail ("The source does not link.");

  g_autoptr (GstPad) src_pad = gst_element_get_static_pad (timed, "src");

  bench->sink_pad = gst_element_get_static_pad (timed, "sink");
  gst_pad_add_probe (bench->sink_pad,
      GST_PAD_PROBE_TYPE_BUFFER | GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM,
      keep_input, bench, NULL);
  gst_pad_add_probe (src_pad, GST_PAD_PROBE_TYPE_BUFFER, keep_output, bench,
      NULL);
  g_signal_connect (sink, "handoff", G_CALLBACK (keep_download), bench);
}

/* The microseconds for @count frames and one more, which is downloaded. That
 * one is the source's last, and so has no stamp. */
static gint64
time_frames (Bench *bench, guint count)
{
  const gint64 start = g_get_monotonic_time ();

  gst_clear_buffer (&bench->downloaded);
  for (guint left = count + 1; left-- > 0;) {
    GstBuffer *input =
        bench->inputs->pdata[bench->n_sets - 1 - left % bench->n_sets];

    bench->downloads = left == 0;
    if (gst_pad_chain (bench->sink_pad, gst_buffer_ref (input)) !=
        GST_FLOW_OK) {
      fail_on_error (gst_bus_pop_filtered (GST_ELEMENT_BUS (bench->pipeline),
          GST_MESSAGE_ERROR));
      fail ("The element refused a frame.");
    }
  }
  return g_get_monotonic_time () - start;
}

static void
save (GstBuffer *buffer, const gchar *path)
{
  GError *error = NULL;
  GstMapInfo map;

  if (buffer == NULL || !gst_buffer_map (buffer, &map, GST_MAP_READ))
    fail ("The last frame is missing, or cannot be mapped.");
  if (!g_file_set_contents_full (path, (const gchar *) map.data,
          (gssize) map.size, G_FILE_SET_CONTENTS_NONE, 0600, &error))
    fail (error->message);
  gst_buffer_unmap (buffer, &map);
}

int
main (int argc, char **argv)
{
  Bench bench = { .inputs = g_ptr_array_new (), .downloads = TRUE };
  GError *error = NULL;
  gchar *frame;
  gsize size;
  gchar line[32];

  gst_init (&argc, &argv);
  if (argc != 6)
    fail ("usage: resident CAPS ELEMENTS INPUT OUTPUT SETS");
  if (!g_file_get_contents (argv[3], &frame, &size, &error))
    fail (error->message);
  bench.n_sets = MAX (g_ascii_strtoull (argv[5], NULL, 10), 1);
  build (&bench, argv[1], argv[2], g_bytes_new_take (frame, size));

  gst_element_set_state (bench.pipeline, GST_STATE_PLAYING);
  fail_on_error (gst_bus_timed_pop_filtered (GST_ELEMENT_BUS (bench.pipeline),
      GST_CLOCK_TIME_NONE, GST_MESSAGE_APPLICATION | GST_MESSAGE_ERROR));
  if (bench.inputs->len < bench.n_sets)
    fail ("The element did not get every frame.");

  while (fgets (line, sizeof line, stdin) != NULL) {
    const guint count = MAX (g_ascii_strtoull (line, NULL, 10), 1);
    const gint64 last_alone = time_frames (&bench, 0);
    const gint64 all = time_frames (&bench, count);

    save (bench.downloaded, argv[4]);
    g_print ("%" G_GINT64_FORMAT "e-9\n", (all - last_alone) * 1000 / count);
  }
  gst_element_set_state (bench.pipeline, GST_STATE_NULL);
  return EXIT_SUCCESS;
}
