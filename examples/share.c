/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Shares the application's own OpenCL context and frames with a pipeline. One
 * kernel draws each frame, the pipeline rotates it, and another kernel checks
 * the result. No pixel leaves the device, and the host waits only for the final
 * count of correct pixels.
 *
 *   cc share.c $(pkg-config --cflags --libs gstreamer-cl-1.0 gstreamer-app-1.0)
 */

#define CL_TARGET_OPENCL_VERSION 120

#include <gst/app/app.h>
#include <gst/cl/cl.h>
#include <stdlib.h>

#define WIDTH 640
#define HEIGHT 360
#define FRAME_SIZE ((gsize) WIDTH * HEIGHT * 4)
#define FRAMES 10

#define PIPELINE \
  "appsrc name=in ! video/x-raw(memory:CLMemory),format=RGBA,width=640," \
  "height=360,framerate=0/1 ! cltranspose name=turn video-direction=90r ! " \
  "video/x-raw(memory:CLMemory) ! appsink name=out sync=false"

/* Each pixel holds a distinct number. A rotated frame is 360 pixels wide. */
static const char *source =
    "kernel void draw (global uint *frame, uint first) {"
    "  frame[get_global_id (0)] = first + get_global_id (0); }"
    "kernel void check (global uint *frame, uint first, uint start,"
    "    global uint *right) {"
    "  uint i = get_global_id (0), x = i / 360, y = 359 - i % 360;"
    "  if (frame[start + i] == first + y * 640 + x) atomic_inc (right); }";

static const size_t n_pixels = FRAME_SIZE / 4;
static cl_command_queue queue;
static cl_kernel draw;
static cl_kernel check;

/* The frames that the pipeline has released, and that may be drawn in. */
static GAsyncQueue *idle_frames;

static void
require (gboolean success, const GError *error)
{
  if (!success) {
    g_printerr ("%s\n", error != NULL ? error->message : "Something failed.");
    exit (EXIT_FAILURE);
  }
}

/* The OpenCL setup that an application would have without GStreamer too. */
static cl_context
set_up_opencl (cl_device_id device)
{
  cl_context handle = clCreateContext (NULL, 1, &device, NULL, NULL, NULL);
  cl_program program =
      clCreateProgramWithSource (handle, 1, &source, NULL, NULL);

  require (clBuildProgram (program, 0, NULL, "", NULL, NULL) == CL_SUCCESS,
      NULL);
  draw = clCreateKernel (program, "draw", NULL);
  check = clCreateKernel (program, "check", NULL);
  queue = clCreateCommandQueue (handle, device, 0, NULL);
  idle_frames = g_async_queue_new ();
  for (int i = 0; i < 2; i++)
    g_async_queue_push (idle_frames,
        clCreateBuffer (handle, CL_MEM_READ_WRITE, FRAME_SIZE, NULL, NULL));
  return handle;
}

static void
take_back (gpointer frame)
{
  g_async_queue_push (idle_frames, frame);
}

static GstBuffer *
draw_frame (GstCLContext *context, cl_uint first)
{
  cl_mem frame = g_async_queue_pop (idle_frames);
  GstBuffer *buffer = gst_buffer_new ();
  GError *error = NULL;
  cl_event drawn = NULL;

  clSetKernelArg (draw, 0, sizeof frame, &frame);
  clSetKernelArg (draw, 1, sizeof first, &first);
  clEnqueueNDRangeKernel (queue, draw, 1, NULL, &n_pixels, NULL, 0, NULL,
      &drawn);

  GstMemory *memory = gst_cl_memory_new_wrapped (context, frame, 0, FRAME_SIZE,
      drawn, take_back, frame, &error);
  require (memory != NULL, error);
  clReleaseEvent (drawn);
  gst_buffer_append_memory (buffer, memory);
  return buffer;
}

/* Rows are not padded, since this appsink does not ask for GstVideoMeta. */
static void
check_frame (GstBuffer *buffer, cl_uint first, cl_mem right)
{
  GstMemory *memory = gst_buffer_peek_memory (buffer, 0);
  GError *error = NULL;
  GstCLAccessInfo info;
  cl_event checked = NULL;

  const gboolean reached =
      gst_cl_memory_begin_access (memory, GST_MAP_READ, &info, &error);
  require (reached, error);

  const cl_uint start = info.offset / 4;
  clSetKernelArg (check, 0, sizeof info.handle, &info.handle);
  clSetKernelArg (check, 1, sizeof first, &first);
  clSetKernelArg (check, 2, sizeof start, &start);
  clSetKernelArg (check, 3, sizeof right, &right);
  clEnqueueNDRangeKernel (queue, check, 1, NULL, &n_pixels, NULL, info.n_events,
      info.events, &checked);
  gst_cl_memory_end_access (memory, &info, checked);
  clReleaseEvent (checked);
}

static void
print_stats (GstElement *element)
{
  g_autoptr (GstStructure) stats = NULL;

  g_object_get (element, "stats", &stats, NULL);
  gst_print ("%" GST_PTR_FORMAT "\n", (gpointer) stats);
}

int
main (int argc, char **argv)
{
  GError *error = NULL;
  cl_uint n_right = 0;

  gst_init (&argc, &argv);
  g_autoptr (GstCLContext) best = gst_cl_context_new (NULL, &error);
  require (best != NULL, error);

  cl_device_id device = gst_cl_context_get_device (best);
  cl_context handle = set_up_opencl (device);
  cl_mem right = clCreateBuffer (handle, CL_MEM_COPY_HOST_PTR, sizeof n_right,
      &n_right, NULL);

  g_autoptr (GstCLContext) context =
      gst_cl_context_new_wrapped (handle, device, &error);
  require (context != NULL, error);
  g_autoptr (GstElement) pipeline = gst_parse_launch (PIPELINE, &error);
  require (error == NULL, error);
  g_autoptr (GstContext) packed = gst_cl_context_to_gst_context (context);
  gst_element_set_context (pipeline, packed);

  GstBin *bin = GST_BIN (pipeline);
  g_autoptr (GstElement) in = gst_bin_get_by_name (bin, "in");
  g_autoptr (GstElement) turn = gst_bin_get_by_name (bin, "turn");
  g_autoptr (GstElement) out = gst_bin_get_by_name (bin, "out");

  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  for (cl_uint i = 0; i < FRAMES; i++) {
    gst_app_src_push_buffer (GST_APP_SRC (in), draw_frame (context, i));
    g_autoptr (GstSample) sample =
        gst_app_sink_try_pull_sample (GST_APP_SINK (out), 60 * GST_SECOND);
    require (sample != NULL, NULL);
    check_frame (gst_sample_get_buffer (sample), i, right);
  }

  clEnqueueReadBuffer (queue, right, CL_TRUE, 0, sizeof n_right, &n_right, 0,
      NULL, NULL);
  g_print ("%u of %zu pixels are right\n", n_right, FRAMES * n_pixels);
  print_stats (turn);
  gst_element_set_state (pipeline, GST_STATE_NULL);
  return n_right == FRAMES * n_pixels ? EXIT_SUCCESS : EXIT_FAILURE;
}
