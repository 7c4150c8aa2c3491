/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Pushes matrices through appsrc and appsink, and prints the plan. It needs
 * nothing but GStreamer:
 *
 *   cc multiply.c $(pkg-config --cflags --libs gstreamer-app-1.0)
 */

#include <gst/app/app.h>
#include <stdlib.h>

/* Tensor caps list the columns first. Each 3x2 matrix is transposed, and then
 * multiplied by a 3x2 matrix B. */
#define PIPELINE \
  "appsrc name=in ! other/tensors,format=static,num_tensors=1,types=float32," \
  "dimensions=(string)2:3,framerate=0/1 ! cltranspose ! " \
  "clmatmul name=product matrix=1,0;0,1;1,1 ! appsink name=out sync=false"

static int
report_failure (GstElement *pipeline)
{
  g_autoptr (GstMessage) message =
      gst_bus_pop_filtered (GST_ELEMENT_BUS (pipeline), GST_MESSAGE_ERROR);
  g_autoptr (GError) error = NULL;

  if (message != NULL)
    gst_message_parse_error (message, &error, NULL);
  g_printerr ("%s\n", error != NULL ? error->message : "No result arrived.");
  gst_element_set_state (pipeline, GST_STATE_NULL);
  return EXIT_FAILURE;
}

static void
print_plan (GstElement *element)
{
  g_autoptr (GstStructure) plan = NULL;
  guint width = 0;
  guint height = 0;

  g_object_get (element, "plan", &plan, NULL);
  gst_structure_get (plan, "tile-width", G_TYPE_UINT, &width, "tile-height",
      G_TYPE_UINT, &height, NULL);
  g_print ("%s on %s, tile %ux%u. %s\n",
      gst_structure_get_string (plan, "kernel"),
      gst_structure_get_string (plan, "device"), width, height,
      gst_structure_get_string (plan, "reason"));
}

int
main (int argc, char **argv)
{
  g_autoptr (GError) error = NULL;

  gst_init (&argc, &argv);
  g_autoptr (GstElement) pipeline = gst_parse_launch (PIPELINE, &error);
  if (error != NULL) {
    g_printerr ("%s\n", error->message);
    return EXIT_FAILURE;
  }

  GstBin *bin = GST_BIN (pipeline);
  g_autoptr (GstElement) in = gst_bin_get_by_name (bin, "in");
  g_autoptr (GstElement) product = gst_bin_get_by_name (bin, "product");
  g_autoptr (GstElement) out = gst_bin_get_by_name (bin, "out");

  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  for (int i = 1; i <= 3; i++) {
    const float a[3][2] = { { (float) i, 2 }, { 3, 4 }, { 5, 6 } };
    float c[2][2];

    gst_app_src_push_buffer (GST_APP_SRC (in),
        gst_buffer_new_memdup (a, sizeof a));
    g_autoptr (GstSample) sample =
        gst_app_sink_try_pull_sample (GST_APP_SINK (out), 60 * GST_SECOND);
    if (sample == NULL ||
        gst_buffer_extract (gst_sample_get_buffer (sample), 0, c, sizeof c) ==
            0)
      return report_failure (pipeline);
    g_print ("%g %g; %g %g\n", c[0][0], c[0][1], c[1][0], c[1][1]);
  }

  print_plan (product);
  gst_element_set_state (pipeline, GST_STATE_NULL);
  return EXIT_SUCCESS;
}
