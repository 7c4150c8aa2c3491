/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "rig.h"

#include <glib/gstdio.h>

gboolean
is_long_form (void)
{
  return g_getenv ("LONG_TESTS") != NULL;
}

/* By the parity of its bits, which follows no period that a table may have. */
gboolean
is_in_this_half (guint row)
{
  const gchar *half = g_getenv ("TEST_HALF");

  return half == NULL || is_long_form () ||
      g_str_equal (half, "1") == __builtin_parity (row);
}

/* Long enough for a slow compiler with a cold cache. */
static guint
timeout_seconds (void)
{
  return is_long_form () ? 3000 : 300;
}

#define FORMAT_ARGUMENTS(format, text) \
  G_STMT_START \
  { \
    va_list arguments; \
    va_start (arguments, format); \
    (text) = g_strdup_vprintf (format, arguments); \
    va_end (arguments); \
  } \
  G_STMT_END

/* Holds the device open, so that one test's elements share their programs. */
static GstElement *keeper;
static gboolean has_earlier_programs;

static void
drop_keeper (void)
{
  if (keeper != NULL)
    gst_element_set_state (keeper, GST_STATE_NULL);
  gst_clear_object (&keeper);
}

void
let_device_close (void)
{
  drop_keeper ();
  has_earlier_programs = FALSE;
}

void
keep_device_open (void)
{
  GstElement *element = gst_element_factory_make ("cltranspose", NULL);

  fail_unless (element != NULL, "the plugin is not in GST_PLUGIN_PATH");
  gst_element_set_state (element, GST_STATE_READY);
  drop_keeper ();
  keeper = element;
}

Rig *
rig_new (const gchar *format, ...)
{
  g_autofree gchar *description = NULL;
  g_autoptr (GError) error = NULL;
  Rig *rig = g_new0 (Rig, 1);

  FORMAT_ARGUMENTS (format, description);
  if (!g_str_has_prefix (description, "matrix"))
    keep_device_open ();
  rig->element = gst_parse_bin_from_description_full (description, TRUE, NULL,
      GST_PARSE_FLAG_NO_SINGLE_ELEMENT_BINS | GST_PARSE_FLAG_FATAL_ERRORS,
      &error);
  fail_unless (error == NULL, "%s: %s", description,
      error ? error->message : "");
  gst_object_ref_sink (rig->element);

  rig->bus = gst_bus_new ();
  gst_element_set_bus (rig->element, rig->bus);
  rig->harness = gst_harness_new_with_element (rig->element, "sink", "src");
  return rig;
}

static gchar *
text_of (GstMessage *message)
{
  g_autoptr (GError) error = NULL;

  if (message == NULL || GST_MESSAGE_TYPE (message) == GST_MESSAGE_EOS)
    return g_strdup ("(no error or warning)");
  gst_structure_get (gst_message_get_structure (message), "gerror",
      G_TYPE_ERROR, &error, NULL);
  return g_strdup (error->message);
}

void
expect_silence (GstBus *bus)
{
  g_autoptr (GstMessage) message =
      gst_bus_pop_filtered (bus, GST_MESSAGE_ERROR | GST_MESSAGE_WARNING);
  g_autofree gchar *text = text_of (message);

  fail_unless (message == NULL, "unexpected from %s: %s",
      message != NULL ? GST_MESSAGE_SRC_NAME (message) : "", text);
}

void
rig_free (Rig *rig)
{
  gst_harness_teardown (rig->harness);
  /* First, since dropping a message may free a pad, which posts another. */
  gst_element_set_bus (rig->element, NULL);
  expect_silence (rig->bus);
  gst_object_unref (rig->element);
  gst_object_unref (rig->bus);
  g_free (rig);
}

GstBuffer *
rig_process (Rig *rig, GstBuffer *input)
{
  const GstFlowReturn flow = gst_harness_push (rig->harness, input);
  GstBuffer *output =
      flow == GST_FLOW_OK ? gst_harness_pull (rig->harness) : NULL;

  if (output == NULL)
    expect_silence (rig->bus);
  fail_unless (output != NULL, "no output, with flow %s",
      gst_flow_get_name (flow));
  return output;
}

void
expect_message (GstBus *bus, GstMessageType type, const gchar *text)
{
  g_autoptr (GstMessage) message = gst_bus_timed_pop_filtered (bus,
      60 * GST_SECOND, type | GST_MESSAGE_ERROR | GST_MESSAGE_EOS);
  g_autofree gchar *posted = text_of (message);

  fail_unless (message != NULL, "nothing was posted");
  assert_contains (posted, text);
  assert_equals_int (GST_MESSAGE_TYPE (message), type);

  /* The base classes follow a failure with warnings of their own. */
  if (type == GST_MESSAGE_ERROR)
    gst_bus_set_flushing (bus, TRUE);
}

GstElement *
parse_pipeline (const gchar *format, ...)
{
  g_autofree gchar *description = NULL;

  FORMAT_ARGUMENTS (format, description);
  GstElement *pipeline = gst_parse_launch_full (description, NULL,
      GST_PARSE_FLAG_FATAL_ERRORS, NULL);
  fail_unless (pipeline != NULL, "%s does not parse", description);
  return gst_object_ref_sink (pipeline);
}

GstElement *
element_of (GstElement *bin, const gchar *name)
{
  GstElement *element = gst_bin_get_by_name (GST_BIN (bin), name);

  fail_unless (element != NULL, "there is no %s", name);
  return element;
}

static GstElement *
launch (const gchar *description)
{
  GstElement *pipeline = parse_pipeline ("%s", description);

  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  return pipeline;
}

void
await_end (GstElement *pipeline)
{
  g_autoptr (GstMessage) message =
      gst_bus_timed_pop_filtered (GST_ELEMENT_BUS (pipeline),
          timeout_seconds () * GST_SECOND,
          GST_MESSAGE_EOS | GST_MESSAGE_ERROR | GST_MESSAGE_WARNING);
  g_autofree gchar *text = text_of (message);

  fail_unless (message != NULL && GST_MESSAGE_TYPE (message) == GST_MESSAGE_EOS,
      "%s: %s", message != NULL ? GST_MESSAGE_SRC_NAME (message) : "no end",
      text);
}

void
expect_launch_error (const gchar *text, const gchar *format, ...)
{
  g_autofree gchar *description = NULL;

  FORMAT_ARGUMENTS (format, description);
  g_autoptr (GstElement) pipeline = launch (description);
  expect_message (GST_ELEMENT_BUS (pipeline), GST_MESSAGE_ERROR, text);
  gst_element_set_state (pipeline, GST_STATE_NULL);
}

GstElement *
run_launch (const gchar *format, ...)
{
  g_autofree gchar *description = NULL;

  FORMAT_ARGUMENTS (format, description);
  GstElement *pipeline = launch (description);
  await_end (pipeline);
  gst_element_set_state (pipeline, GST_STATE_NULL);
  return pipeline;
}

static GstStructure *
get_structure (GstElement *element, const gchar *property)
{
  GstStructure *structure = NULL;

  g_object_get (element, property, &structure, NULL);
  fail_unless (structure != NULL, "there is no %s", property);
  return structure;
}

const gchar *
plan_string (GstElement *element, const gchar *field)
{
  g_autoptr (GstStructure) plan = get_structure (element, "plan");

  return g_intern_string (gst_structure_get_string (plan, field));
}

guint
plan_uint (GstElement *element, const gchar *field)
{
  g_autoptr (GstStructure) plan = get_structure (element, "plan");
  guint value = 0;

  fail_unless (gst_structure_get_uint (plan, field, &value), "no %s", field);
  return value;
}

guint64
stat_of (GstElement *element, const gchar *field)
{
  g_autoptr (GstStructure) stats = get_structure (element, "stats");
  guint64 value = 0;

  fail_if (has_earlier_programs && g_str_equal (field, "programs-built"),
      "to count programs, a test must begin with let_device_close ()");
  fail_unless (gst_structure_get_uint64 (stats, field, &value), "no %s", field);
  return value;
}

guint64
stat_in (GstElement *bin, const gchar *name, const gchar *field)
{
  g_autoptr (GstElement) element = element_of (bin, name);

  return stat_of (element, field);
}

static const gchar *suite_limits;

void
lower_limits (const gchar *limits)
{
  g_autofree gchar *both = g_strconcat (suite_limits, ",", limits, NULL);

  g_setenv ("GST_CL_LIMITS", both, TRUE);
}

gboolean
is_gpu_family (void)
{
  g_autoptr (Rig) rig = rig_new ("cltranspose video-direction=identity");

  gst_harness_set_src_caps_str (rig->harness, TENSOR_CAPS ("uint8", "1:1"));
  return g_str_equal (plan_string (rig->element, "family"), "gpu");
}

/* Only then does a frame from the pool offered upstream need no upload. */
gboolean
shares_host_memory (void)
{
  g_autoptr (GstElement) pipeline =
      run_launch ("videotestsrc num-buffers=1 ! clupload name=up ! fakesink");

  return stat_in (pipeline, "up", "bytes-uploaded") == 0;
}

static GstStructure *
describe_device (void)
{
  g_autoptr (Rig) rig = rig_new ("cltranspose video-direction=identity");
  g_autoptr (GstDeviceProvider) provider =
      gst_device_provider_factory_get_by_name ("cldeviceprovider");
  GList *devices = gst_device_provider_get_devices (provider);
  GstStructure *properties = NULL;

  gst_harness_set_src_caps_str (rig->harness, TENSOR_CAPS ("uint8", "1:1"));
  for (GList *link = devices; link != NULL && properties == NULL;
       link = link->next) {
    g_autofree gchar *name = gst_device_get_display_name (link->data);

    if (g_str_equal (name, plan_string (rig->element, "device")))
      properties = gst_device_get_properties (link->data);
  }
  g_list_free_full (devices, gst_object_unref);
  fail_unless (properties != NULL);
  return properties;
}

static gboolean
device_has (const gchar *feature)
{
  g_autoptr (GstStructure) properties = describe_device ();

  return g_value_get_boolean (gst_structure_get_value (properties, feature));
}

gboolean
has_images (void)
{
  return device_has ("images");
}

gboolean
has_float64 (void)
{
  return device_has ("fp64");
}

guint
work_group_limit (void)
{
  g_autoptr (GstStructure) properties = describe_device ();

  return g_value_get_uint64 (
      gst_structure_get_value (properties, "work-group-size"));
}

gboolean
is_beyond_device (const gchar *text)
{
  return (g_str_equal (text, "image") ||
             strstr (text, "sampling=image") != NULL ||
             strstr (text, "clkernel") != NULL) &&
      !has_images ();
}

/* Check knows only passes and failures, and a test may have a process of its
 * own. So a skip is a line of output, which names the test as Check does. */
void
report_skip (const gchar *test, gint iteration, const gchar *reason)
{
  g_print ("SKIPPED %s:%d: %s\n", test, iteration, reason);
}

gchar *
write_temporary (gconstpointer data, gssize size)
{
  gchar *path = NULL;

  g_close (g_file_open_tmp ("gst-opencl-XXXXXX", &path, NULL), NULL);
  fail_unless (g_file_set_contents (path, data, size, NULL));
  return path;
}

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>

/* GLib and GStreamer lose a few blocks as they start, at places that cannot be
 * named without frame pointers. So leaks count from when the suite is made. */
static void (*const before_libraries) (void)
    __attribute__ ((section (".preinit_array"), used)) = __lsan_disable;
#define count_leaks_from_here __lsan_enable
#else
#define count_leaks_from_here()
#endif

static void
restore_limits (void)
{
  g_setenv ("GST_CL_LIMITS", suite_limits, TRUE);
}

static TCase *
new_suite_with (const gchar *name, Suite **suite, SFun end_test)
{
  const gchar *limits = g_getenv ("GST_CL_LIMITS");
  TCase *tcase = tcase_create ("general");

  suite_limits = g_intern_string (limits != NULL ? limits : "");
  *suite = suite_create (name);
  count_leaks_from_here ();
  suite_add_tcase (*suite, tcase);
  tcase_set_timeout (tcase, timeout_seconds ());
  tcase_add_checked_fixture (tcase, restore_limits, end_test);
  return tcase;
}

TCase *
new_suite (const gchar *name, Suite **suite)
{
  return new_suite_with (name, suite, let_device_close);
}

static void
hand_device_on (void)
{
  has_earlier_programs = TRUE;
}

TCase *
new_kernel_suite (const gchar *name, Suite **suite)
{
  g_setenv ("CK_FORK", "no", FALSE);
  if (!g_str_equal (g_getenv ("CK_FORK"), "no"))
    return new_suite (name, suite);

  TCase *tcase = new_suite_with (name, suite, hand_device_on);
  tcase_add_unchecked_fixture (tcase, NULL, let_device_close);
  return tcase;
}
