/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Times one element of a pipeline on frames that stay on its device.
 *
 * ELEMENTS upload, process and download, and the one to time is named "timed".
 * The frame in the file INPUT is uploaded SETS times, and those buffers are
 * kept. For each count on standard input, the element processes that many of
 * them in turn, and the seconds for one go to standard output. Only the last
 * result is downloaded, which waits for the device. It goes to OUTPUT.
 *
 * With PAD, the element gets a new buffer in system memory on that request pad
 * before each frame. The file SIDE holds SETS of them, one for each frame.
 */

#include <stdio.h>
#include <stdlib.h>

#include "framesource.h"

#define USAGE "CAPS ELEMENTS INPUT OUTPUT SETS [PAD SIDE-CAPS SIDE]"

typedef struct
{
  GstElement *pipeline;
  GstPad *sink_pad;
  guint n_sets;
  GPtrArray *inputs;
  /* The latest results. Holding them makes the pool cycle through as many. */
  GQueue outputs;
  /* Results to drop before the next one is downloaded. The element may push
   * them from a thread of its own. */
  gint n_to_drop;
  GstBuffer *downloaded;
  /* Linked to PAD, or NULL. */
  GstPad *side_pad;
  GBytes *side_data;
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

static void
report_step (Bench *bench)
{
  gst_element_post_message (bench->pipeline,
      gst_message_new_application (NULL, gst_structure_new_empty ("step")));
}

static void
await_step (Bench *bench)
{
  g_autoptr (GstMessage) message =
      gst_bus_timed_pop_filtered (GST_ELEMENT_BUS (bench->pipeline),
          GST_CLOCK_TIME_NONE, GST_MESSAGE_APPLICATION | GST_MESSAGE_ERROR);

  fail_on_error (message);
}

static void
require_flow (Bench *bench, GstFlowReturn flow)
{
  if (flow == GST_FLOW_OK)
    return;
  fail_on_error (gst_bus_pop_filtered (GST_ELEMENT_BUS (bench->pipeline),
      GST_MESSAGE_ERROR));
  fail ("The element refused a buffer.");
}

/* It has no timestamp, so the next frame consumes it. */
static void
push_side (Bench *bench, guint set)
{
  if (bench->side_pad == NULL)
    return;

  const gsize size = g_bytes_get_size (bench->side_data) / bench->n_sets;
  g_autoptr (GBytes) part =
      g_bytes_new_from_bytes (bench->side_data, set * size, size);

  require_flow (bench,
      gst_pad_push (bench->side_pad, gst_buffer_new_wrapped_bytes (part)));
}

static GstPadProbeReturn
keep_input (GstPad *pad, GstPadProbeInfo *info, gpointer user_data)
{
  Bench *bench = user_data;

  if (GST_IS_BUFFER (info->data)) {
    if (bench->inputs->len < bench->n_sets) {
      push_side (bench, bench->inputs->len);
      g_ptr_array_add (bench->inputs, gst_buffer_ref (info->data));
    }
  } else if (GST_EVENT_TYPE (info->data) == GST_EVENT_EOS) {
    if (bench->inputs->len < bench->n_sets)
      fail ("The element did not get every frame.");
    /* The element must accept further buffers. */
    report_step (bench);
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
  return g_atomic_int_add (&bench->n_to_drop, -1) > 0 ? GST_PAD_PROBE_DROP
                                                      : GST_PAD_PROBE_OK;
}

static void
keep_download (GstElement *sink, GstBuffer *buffer, GstPad *pad, Bench *bench)
{
  GstMapInfo map;

  /* A download may be under way until the buffer is mapped. */
  if (!gst_buffer_map (buffer, &map, GST_MAP_READ))
    fail ("A frame cannot be mapped.");
  gst_buffer_unmap (buffer, &map);
  gst_buffer_replace (&bench->downloaded, buffer);
  report_step (bench);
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

static GBytes *
read_file (const gchar *path)
{
  GError *error = NULL;
  gchar *data;
  gsize size;

  if (!g_file_get_contents (path, &data, &size, &error))
    fail (error->message);
  return g_bytes_new_take (data, size);
}

/* The events wait on the pad until its first buffer. */
static void
link_side (Bench *bench, const gchar *name, const gchar *caps_text)
{
  g_autoptr (GstPad) peer =
      gst_element_request_pad_simple (GST_PAD_PARENT (bench->sink_pad), name);
  g_autoptr (GstCaps) caps = gst_caps_from_string (caps_text);
  GstSegment segment;

  bench->side_pad = gst_pad_new ("side", GST_PAD_SRC);
  if (peer == NULL || gst_pad_link (bench->side_pad, peer) != GST_PAD_LINK_OK)
    fail ("The side input does not link.");
  gst_pad_set_active (bench->side_pad, TRUE);
  gst_segment_init (&segment, GST_FORMAT_TIME);

  GstEvent *events[] = { gst_event_new_stream_start ("side"),
    gst_event_new_caps (caps), gst_event_new_segment (&segment) };
  for (guint i = 0; i < G_N_ELEMENTS (events); i++) {
    gst_pad_store_sticky_event (bench->side_pad, events[i]);
    gst_event_unref (events[i]);
  }
}

/* The microseconds for @count frames and one more, which is downloaded. That
 * one is the source's last, and so has no stamp. */
static gint64
time_frames (Bench *bench, guint count)
{
  const gint64 start = g_get_monotonic_time ();

  gst_clear_buffer (&bench->downloaded);
  g_atomic_int_set (&bench->n_to_drop, (gint) count);
  for (guint left = count + 1; left-- > 0;) {
    const guint set = bench->n_sets - 1 - left % bench->n_sets;

    push_side (bench, set);
    require_flow (bench,
        gst_pad_chain (bench->sink_pad,
            gst_buffer_ref (bench->inputs->pdata[set])));
  }
  await_step (bench);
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
  Bench bench = { .inputs = g_ptr_array_new () };
  gchar line[32];

  gst_init (&argc, &argv);
  if (argc != 6 && argc != 9)
    fail ("usage: resident " USAGE);
  bench.n_sets = MAX (g_ascii_strtoull (argv[5], NULL, 10), 1);
  build (&bench, argv[1], argv[2], read_file (argv[3]));
  if (argc == 9) {
    bench.side_data = read_file (argv[8]);
    link_side (&bench, argv[6], argv[7]);
  }

  gst_element_set_state (bench.pipeline, GST_STATE_PLAYING);
  /* The result of each upload, and the end of the source. */
  for (guint i = 0; i <= bench.n_sets; i++)
    await_step (&bench);

  while (fgets (line, sizeof line, stdin) != NULL) {
    const guint count = MAX (g_ascii_strtoull (line, NULL, 10), 1);

    /* The first frame after a pause takes longer. */
    time_frames (&bench, 0);
    const gint64 last_alone = time_frames (&bench, 0);
    const gint64 all = time_frames (&bench, count);

    save (bench.downloaded, argv[4]);
    g_print ("%" G_GINT64_FORMAT "e-9\n", (all - last_alone) * 1000 / count);
  }
  gst_element_set_state (bench.pipeline, GST_STATE_NULL);
  return EXIT_SUCCESS;
}
