/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Each OpenCL call of a pipeline fails in turn. What comes of it must be the
 * right buffers or a clear error, and the pipeline must then start again. */

#include <glib/gstdio.h>
#include <malloc.h>

#include "gst/cl/cl.h"
#include "rig.h"
#include "shim.h"

#define VIDEO(format, more) \
  "videotestsrc pattern=zone-plate kx2=9 ky2=7 kxy=3 kt=23 " \
  "foreground-color=0xffff4010 background-color=0xff1080ff num-buffers=%1$u " \
  "! video/x-raw,format=" format "," more " ! "
#define SMALL "width=64,height=32"
#define NO_POOL "identity drop-allocation=true ! "
#define ROTATE_COLORS "clmatmul matrix=0,1,0;0,0,1;1,0,0 bias=0,0,0.2"
#define PREPROCESS "clpreprocess width=75 height=52 method=nearest-neighbour"

typedef struct
{
  /* Exact arithmetic only, so that every plan gives the same bytes. */
  const gchar *line;
  const gchar *limits;
  /* 0 is more than are ever in flight. */
  guint buffers;
  /* The device is opened anew in each run, with the cache on disk. */
  gboolean opens;
  /* The sink maps nothing until the pipeline has stopped. */
  gboolean maps_late;
  gboolean is_long;
} Scene;

static const Scene opening = {
  VIDEO ("RGBA", SMALL) "cltranspose video-direction=vert",
  .buffers = 1,
  .opens = TRUE,
};

static const Scene scenes[] = {
  { VIDEO ("NV12",
        "width=64,height=36,interlace-mode=interleaved") "cltranspose "
                                                         "video-direction=vert",
      .buffers = 0 },
  { VIDEO ("RGBA", SMALL) NO_POOL
      "climagefilter filter=convolve mask=1,-1;0,1 regions=8,4,40,20 "
      "sampling=image",
      .buffers = 0 },
  { VIDEO ("RGBA", SMALL) NO_POOL "clupload ! cltranspose ! climagefilter "
                                  "filter=open ! queue ! " ROTATE_COLORS
                                  " ! cldownload",
      .buffers = 0 },
  { VIDEO ("GRAY8", "width=32,height=64") "matrixparse type=float32 ! "
                                          "m.sink_b " VIDEO ("GRAY8",
                                              SMALL) "matrixparse type=float32 "
                                                     "! clmatmul name=m",
      .buffers = 0 },
  /* One deep tile, which work-groups share. B is a power of two throughout. */
  { "videotestsrc num-buffers=1 pattern=black ! "
    "video/x-raw,format=GRAY8,width=8,height=2048 ! "
    "matrixparse type=float32 ! m.sink_b " VIDEO ("GRAY8",
        "width=2048,height=8") "matrixparse type=float32 ! clmatmul name=m",
      "family=gpu", .buffers = 2, .is_long = TRUE },
  /* The matte has the frame's size, so no interpolation rounds. */
  { VIDEO ("GRAY8", SMALL) NO_POOL "f.sink_matte " VIDEO ("RGBA",
        SMALL) "climagefilter name=f filter=open regions=8,4,40,20",
      .buffers = 2 },
  { VIDEO ("RGBA", SMALL) "cltranspose ! video/x-raw(memory:CLMemory)",
      .maps_late = TRUE },
  { VIDEO ("RGBA", SMALL) "cltranspose", "max-alloc=4096", .buffers = 2 },
  { VIDEO ("NV12",
        SMALL) "clconvertscale method=nearest-neighbour "
               "crop=3,1,50,20 ! video/x-raw,format=I420,width=48,height=40,"
               "pixel-aspect-ratio=1/1",
      .buffers = 0 },
  { VIDEO ("RGBA", SMALL) "clconvertscale method=nearest-neighbour ! "
                          "video/x-raw,format=BGRA,width=48,height=24",
      "max-alloc=4096", .buffers = 2 },
  { VIDEO ("NV12", SMALL) PREPROCESS, .buffers = 2, .is_long = TRUE },
  /* Each frame gives two buffers, of which the second has unused entries. */
  { VIDEO ("NV12", SMALL) NO_POOL PREPROCESS
      " batch-size=2 regions=3,1,50,20;0,0,9,9;20,8,44,24",
      .buffers = 3 },
  { "audiotestsrc num-buffers=%1$u ! audio/x-raw,format=S16LE,channels=2 ! "
    "clmatmul matrix=0,1;1,-1;-1,0",
      .buffers = 0 },
  { VIDEO ("RGBA",
        SMALL) "clkernel arguments=args,g=1 source=\"kernel void k (write_only "
               "image2d_t d, uint i, read_only image2d_t s, int g) { int2 p = "
               "(int2) "
               "(get_global_id (0), get_global_id (1)); write_imagef (d, p, "
               "read_imagef (s, p ^ g)); }\"",
      .buffers = 2 },
  { VIDEO ("GRAY8", "width=32,height=16") "k.sink_0 " VIDEO ("GRAY8",
        SMALL) "clkernel name=k width=32 height=16 source=\"kernel void k "
               "(write_only "
               "image2d_t d, uint i, read_only image2d_t s, read_only "
               "image2d_t t) { "
               "int2 p = (int2) (get_global_id (0), get_global_id (1)); "
               "write_imagef (d, "
               "p, fabs (read_imagef (s, p) - read_imagef (t, p))); }\"",
      .buffers = 2 },
  { "fakesrc num-buffers=%1$u filltype=pattern-span sizetype=fixed "
    "sizemax=67305600 ! " TENSOR_CAPS ("uint32", "4100:4104") " ! cltranspose",
      .buffers = 1, .is_long = TRUE },
};

typedef struct
{
  const Scene *scene;
  GstElement *pipeline;
  /* Checksums: of a run without a fault, and of the latest one. That of a
   * buffer that could not be mapped is NULL. */
  GPtrArray *expected;
  GPtrArray *got;
  GQueue unmapped;
  guint faults;
  guint strikes;
} Trial;

static void
sum_buffer (Trial *trial, GstBuffer *buffer)
{
  GstMapInfo map;
  gchar *sum = NULL;

  if (gst_buffer_map (buffer, &map, GST_MAP_READ)) {
    sum = g_compute_checksum_for_data (G_CHECKSUM_MD5, map.data, map.size);
    gst_buffer_unmap (buffer, &map);
  }
  g_ptr_array_add (trial->got, sum);
}

static void
take_buffer (GstElement *sink, GstBuffer *buffer, GstPad *pad, Trial *trial)
{
  if (trial->scene->maps_late)
    g_queue_push_tail (&trial->unmapped, gst_buffer_ref (buffer));
  else
    sum_buffer (trial, buffer);
}

static gboolean
is_ours (GstMessage *message)
{
  return g_ascii_strncasecmp (G_OBJECT_TYPE_NAME (message->src), "GstCL", 5) ==
      0;
}

/* Plays to the end or to an error, and returns the errors. */
static GPtrArray *
play (Trial *trial, const gchar *what)
{
  GstBus *bus = GST_ELEMENT_BUS (trial->pipeline);
  GPtrArray *errors =
      g_ptr_array_new_with_free_func ((GDestroyNotify) gst_message_unref);

  g_ptr_array_set_size (trial->got, 0);
  gst_element_set_state (trial->pipeline, GST_STATE_PLAYING);
  GstMessage *message = gst_bus_timed_pop_filtered (bus, 120 * GST_SECOND,
      GST_MESSAGE_EOS | GST_MESSAGE_ERROR);
  fail_unless (message != NULL, "%s: the pipeline hangs", what);
  gst_element_set_state (trial->pipeline, GST_STATE_NULL);

  for (; message != NULL; message = gst_bus_pop (bus)) {
    if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR)
      g_ptr_array_add (errors, message);
    else
      gst_message_unref (message);
  }
  return errors;
}

static void
sum_unmapped (Trial *trial)
{
  while (!g_queue_is_empty (&trial->unmapped)) {
    g_autoptr (GstBuffer) buffer = g_queue_pop_head (&trial->unmapped);

    sum_buffer (trial, buffer);
  }
}

static void
assert_buffers (Trial *trial, gboolean all, const gchar *what)
{
  sum_unmapped (trial);
  fail_unless (all ? trial->got->len == trial->expected->len
                   : trial->got->len <= trial->expected->len,
      "%s: %u buffers came", what, trial->got->len);
  for (guint i = 0; i < trial->got->len; i++) {
    const gchar *sum = trial->got->pdata[i];

    fail_if (all && sum == NULL, "%s: buffer %u is lost in silence", what, i);
    fail_unless (sum == NULL || g_str_equal (sum, trial->expected->pdata[i]),
        "%s: buffer %u is wrong", what, i);
  }
}

/* Neighbours may add errors of their own when the flow stops. */
static void
assert_clear (const GPtrArray *errors, const gchar *code, const gchar *what)
{
  for (guint i = 0; i < errors->len; i++) {
    GstMessage *message = errors->pdata[i];
    g_autoptr (GError) error = NULL;

    gst_message_parse_error (message, &error, NULL);
    fail_if (i == 0 && !is_ours (message), "%s: first comes \"%s\"", what,
        error->message);
    fail_if (i == 0 && strstr (error->message, code) == NULL,
        "%s: \"%s\" does not name it", what, error->message);
    for (guint j = 0; j < i && is_ours (message); j++)
      fail_if (message->src == GST_MESSAGE_SRC (errors->pdata[j]),
          "%s: the same element adds \"%s\"", what, error->message);
  }
}

static void
try_fault (Trial *trial, const Fault *fault, const gchar *code)
{
  static const gchar *const kinds[] = { "at once", "in its event", "for good" };
  g_autofree gchar *what = g_strdup_printf ("call %u of %s fails %s with %s",
      fault->call, fault->function, kinds[fault->kind], code);

  shim_arm (fault);
  g_autoptr (GPtrArray) errors = play (trial, what);
  const gboolean has_struck = shim_disarm ();
  trial->faults++;
  trial->strikes += has_struck;
  GST_INFO ("%s: %s", what,
      !has_struck           ? "missed"
          : errors->len > 0 ? "error"
                            : "survived");
  fail_unless (has_struck || errors->len == 0, "%s: an error without it", what);
  assert_buffers (trial, errors->len == 0, what);
  assert_clear (errors, code, what);
  if (errors->len == 0)
    return;

  g_autoptr (GPtrArray) again = play (trial, what);
  fail_unless (again->len == 0, "%s: the pipeline does not restart", what);
  assert_buffers (trial, TRUE, what);
}

static void
try_call (Trial *trial, const gchar *function, guint call)
{
  static const struct
  {
    cl_int status;
    const gchar *name;
  } codes[] = {
    { CL_OUT_OF_RESOURCES, "CL_OUT_OF_RESOURCES" },
    { CL_OUT_OF_HOST_MEMORY, "CL_OUT_OF_HOST_MEMORY" },
  };

  for (guint i = 0; i < 3 * G_N_ELEMENTS (codes); i++) {
    const Fault fault = { i % 3, function, call, codes[i / 3].status };

    /* The quick form takes the codes by turns, but builds tell them apart. */
    if ((is_long_form () || g_str_equal (function, "clBuildProgram") ||
            i / 3 == (call + i % 3) % 2) &&
        (fault.kind != FAULT_IN_EVENT || strstr (function, "Enqueue") != NULL))
      try_fault (trial, &fault, codes[i / 3].name);
  }
}

/* The other scenes find the device open, but list the devices again. */
static gboolean
is_left_to_the_opening (const Scene *scene, const gchar *function)
{
  return !scene->opens &&
      (g_str_has_prefix (function, "clGetPlatform") ||
          g_str_has_prefix (function, "clGetDevice"));
}

/* Of the hundreds of calls that poll or set arguments, the quick form takes the
 * first few and then ever fewer. */
static guint
next_call (guint call, guint count)
{
  return call + 1 + (is_long_form () || count <= 12 ? 0 : call / 2);
}

static void
start_trial (Trial *trial, const Scene *scene)
{
  g_autofree gchar *format = g_strconcat (scene->line,
      " ! fakesink name=sink signal-handoffs=true enable-last-sample=false",
      NULL);
  g_autoptr (GString) line = g_string_new (format);
  g_autofree gchar *count =
      g_strdup_printf ("%u", scene->buffers != 0 ? scene->buffers : 6);

  g_string_replace (line, "%1$u", count, 0);
  *trial = (Trial){ scene, parse_pipeline ("%s", line->str),
    .got = g_ptr_array_new_with_free_func (g_free) };
  g_autoptr (GstElement) sink = element_of (trial->pipeline, "sink");
  g_signal_connect (sink, "handoff", G_CALLBACK (take_buffer), trial);
  gst_pipeline_set_auto_flush_bus (GST_PIPELINE (trial->pipeline), FALSE);

  g_autoptr (GPtrArray) errors = play (trial, "nothing fails");
  assert_equals_int (errors->len, 0);
  sum_unmapped (trial);
  fail_unless (trial->got->len > 0);
  trial->expected = trial->got;
  trial->got = g_ptr_array_new_with_free_func (g_free);
}

/* Of @parts tests that share the scene, this is number @part. */
static void
try_every_call (Trial *trial, guint part, guint parts)
{
  GHashTableIter iter;
  gpointer function;
  gpointer count;

  shim_arm (NULL);
  g_ptr_array_unref (play (trial, "nothing fails"));
  g_autoptr (GHashTable) calls = shim_get_calls ();
  assert_buffers (trial, TRUE, "nothing fails");

  fail_unless (g_hash_table_contains (calls, "clEnqueueNDRangeKernel"));
  g_hash_table_iter_init (&iter, calls);
  while (g_hash_table_iter_next (&iter, &function, &count)) {
    for (guint call = 1; call <= GPOINTER_TO_UINT (count) &&
         !is_left_to_the_opening (trial->scene, function);
         call = next_call (call, GPOINTER_TO_UINT (count))) {
      if ((g_str_hash (function) + call) % parts == part)
        try_call (trial, function, call);
    }
  }
  /* How often an event is polled differs from run to run. */
  fail_unless (trial->strikes > trial->faults * 2 / 3, "%u of %u faults struck",
      trial->strikes, trial->faults);
}

static void
try_scene (const Scene *scene, guint part, guint parts)
{
  Trial trial;

  /* So that a buffer that nothing wrote is not right by chance. */
  mallopt (M_PERTURB, 0xa5);
  if (scene->limits != NULL)
    lower_limits (scene->limits);
  if (scene->opens)
    g_setenv ("GST_CL_CACHE_SIZE", "10000000", TRUE);
  else
    keep_device_open ();

  start_trial (&trial, scene);
  try_every_call (&trial, part, parts);

  gst_object_unref (trial.pipeline);
  g_ptr_array_unref (trial.expected);
  g_ptr_array_unref (trial.got);
  let_device_close ();
  assert_equals_int (shim_get_holdings ().objects, 0);
}

GST_START_TEST (test_each_call_fails_in_turn)
{
  skip_if_beyond_device (scenes[__i__].line);
  try_scene (&scenes[__i__], 0, 1);
}
GST_END_TEST;

/* A GPU that other suites are using takes a second or more to open. */
#define OPENING_PARTS 4

GST_START_TEST (test_each_call_of_opening_fails_in_turn)
{
  skip_if_beyond_device (opening.line);
  try_scene (&opening, __i__, OPENING_PARTS);
}
GST_END_TEST;

static gboolean
wrap_both (cl_context handle, cl_device_id device, cl_mem buffer,
    GError **error)
{
  g_autoptr (GstCLContext) context =
      gst_cl_context_new_wrapped (handle, device, error);
  g_autoptr (GstMemory) memory = context != NULL
      ? gst_cl_memory_new_wrapped (context, buffer, 0, 64, NULL, NULL, NULL,
            error)
      : NULL;

  return memory != NULL;
}

GST_START_TEST (test_each_call_of_wrapping_fails_in_turn)
{
  static const gchar *const functions[] = { "clGetContextInfo",
    "clGetDeviceInfo", "clCreateCommandQueue", "clGetMemObjectInfo" };
  GstCLContext *own = gst_cl_context_new (NULL, NULL);
  cl_context handle = gst_cl_context_get_handle (own);
  cl_mem buffer = clCreateBuffer (handle, 0, 64, NULL, NULL);

  for (guint i = 0; i < G_N_ELEMENTS (functions); i++) {
    Fault fault = { FAULT_IN_CALL, functions[i], 0, CL_OUT_OF_HOST_MEMORY };
    gboolean has_struck = TRUE;

    for (fault.call = 1; has_struck; fault.call++) {
      g_autoptr (GError) error = NULL;

      shim_arm (&fault);
      const gboolean wrapped =
          wrap_both (handle, gst_cl_context_get_device (own), buffer, &error);
      has_struck = shim_disarm ();
      fail_unless (has_struck || (wrapped && fault.call > 1));
      if (!wrapped)
        assert_contains (error->message, "CL_OUT_OF_HOST_MEMORY");
    }
  }
  clReleaseMemObject (buffer);
  gst_object_unref (own);
  assert_equals_int (shim_get_holdings ().objects, 0);
}
GST_END_TEST;

static Suite *
eachfault_suite (void)
{
  Suite *suite;
  TCase *tcase = new_suite ("eachfault", &suite);

  tcase_add_loop_test (tcase, test_each_call_of_opening_fails_in_turn, 0,
      OPENING_PARTS);
  for (gint i = 0; i < (gint) G_N_ELEMENTS (scenes); i++) {
    if (is_long_form () || !scenes[i].is_long)
      tcase_add_loop_test (tcase, test_each_call_fails_in_turn, i, i + 1);
  }
  tcase_add_test (tcase, test_each_call_of_wrapping_fails_in_turn);
  return suite;
}

GST_CHECK_MAIN (eachfault)
