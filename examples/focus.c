/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Plays a video upright, and brings it into focus over its first two seconds.
 *
 *   cc focus.c $(pkg-config --cflags --libs gstreamer-controller-1.0)
 *   ./a.out FILE [VIDEO-SINK]
 */

#include <gst/controller/controller.h>
#include <stdlib.h>

#define FILTER \
  "videoconvert ! cltranspose video-direction=auto ! climagefilter name=blur"

static void
control_blur (GstElement *filter)
{
  g_autoptr (GstElement) blur = gst_bin_get_by_name (GST_BIN (filter), "blur");
  g_autoptr (GstControlSource) curve = gst_interpolation_control_source_new ();
  GstTimedValueControlSource *points = GST_TIMED_VALUE_CONTROL_SOURCE (curve);

  g_object_set (curve, "mode", GST_INTERPOLATION_MODE_LINEAR, NULL);
  gst_timed_value_control_source_set (points, 0, 8);
  gst_timed_value_control_source_set (points, 2 * GST_SECOND, 0);
  gst_object_add_control_binding (GST_OBJECT (blur),
      gst_direct_control_binding_new_absolute (GST_OBJECT (blur), "sigma",
          curve));
}

static void
play (const gchar *uri, GstElement *filter, GstElement *sink, GError **error)
{
  g_autoptr (GstElement) playbin = gst_parse_launch ("playbin", error);

  if (playbin == NULL)
    return;
  control_blur (filter);
  g_object_set (playbin, "uri", uri, "video-filter", filter, "video-sink", sink,
      NULL);
  gst_element_set_state (playbin, GST_STATE_PLAYING);

  g_autoptr (GstMessage) message =
      gst_bus_timed_pop_filtered (GST_ELEMENT_BUS (playbin),
          GST_CLOCK_TIME_NONE, GST_MESSAGE_EOS | GST_MESSAGE_ERROR);
  if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR)
    gst_message_parse_error (message, error, NULL);
  gst_element_set_state (playbin, GST_STATE_NULL);
}

int
main (int argc, char **argv)
{
  g_autoptr (GError) error = NULL;
  GstElement *filter = NULL;
  GstElement *sink = NULL;

  gst_init (&argc, &argv);
  if (argc < 2 || argc > 3) {
    g_printerr ("usage: %s FILE [VIDEO-SINK]\n", argv[0]);
    return EXIT_FAILURE;
  }

  g_autofree gchar *uri = gst_filename_to_uri (argv[1], &error);
  if (error == NULL)
    filter = gst_parse_bin_from_description (FILTER, TRUE, &error);
  if (error == NULL && argc == 3)
    sink = gst_parse_bin_from_description (argv[2], TRUE, &error);
  if (error == NULL)
    play (uri, filter, sink, &error);

  if (error != NULL)
    g_printerr ("%s\n", error->message);
  return error == NULL ? EXIT_SUCCESS : EXIT_FAILURE;
}
