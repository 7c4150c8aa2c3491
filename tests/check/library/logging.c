/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The log lines by which a user follows one buffer through an element. */

#include "frames.h"

/* A trail is a regular expression over the log. Its named groups check that
 * each line repeats a pointer from an earlier one. */
#define THEN "\n(?:.*\n)*?"
#define INPUT(route) \
  "job (?<job>\\S+): input buffer \\S+, pts 0:00:07.0+: " route \
  ", \\d+ bytes in memory (?<in>\\S+)" THEN
#define UPLOAD "memory \\k<in>: upload enqueued.*" THEN
#define OUTPUT \
  "job \\k<job>: output buffer (?<result>\\S+), .* memory (?<out>\\S+)" THEN
#define SUBMIT \
  "job \\k<job>: launching .*" THEN "job \\k<job>: submitted.*" THEN
#define DOWNLOAD \
  "memory \\k<out>: download enqueued.*" THEN \
  "memory \\k<out>: mapped for reading"
#define STAGED INPUT ("staged") UPLOAD OUTPUT SUBMIT DOWNLOAD

#define TRANSPOSE "cltranspose video-direction=ul-lr"
#define SMALL TENSOR_CAPS ("uint8", "64:64"), (gsize) 64 * 64

static const struct
{
  const gchar *limits;
  const gchar *line;
  const gchar *caps;
  gsize size;
  const gchar *trail;
  /* Replaces @trail on a device that shares host memory. May be NULL. */
  const gchar *unified_trail;
} trails[] = {
  { "", TRANSPOSE, SMALL, STAGED, INPUT ("zero-copy") OUTPUT SUBMIT DOWNLOAD },
  { "unified-memory=0", "clupload ! " TRANSPOSE, SMALL,
      "memory (?<uploaded>\\S+): upload enqueued, 4096 bytes" THEN
      "(?=.* memory \\k<uploaded>\n)" INPUT ("CLMemory") OUTPUT SUBMIT DOWNLOAD,
      NULL },
  { "unified-memory=0", TRANSPOSE, TENSOR_CAPS ("uint32", "4100:4100"),
      (gsize) 4100 * 4100 * 4, INPUT ("chunked") OUTPUT SUBMIT DOWNLOAD, NULL },
  { "max-alloc=2048", TRANSPOSE, SMALL,
      "input buffer (?<in>\\S+), pts 0:00:07.0+: 2 bands, 4096 bytes, "
      "into output buffer (?<result>\\S+)" THEN
      "input buffer \\k<in>: copying band 1 to buffer (?<band>\\S+)" THEN
      "job (?<job>\\S+): input buffer \\k<band>, .*" THEN
      "job \\k<job>: output buffer (?<out>\\S+), .*" THEN SUBMIT
      "output buffer \\k<result>: copying band 1 from buffer \\k<out>",
      NULL },
};

static GMutex lock;

static void
record_line (GstDebugCategory *category, GstDebugLevel level, const gchar *file,
    const gchar *function, gint line, GObject *object, GstDebugMessage *message,
    gpointer log)
{
  if (!g_str_equal (gst_debug_category_get_name (category), "cljob"))
    return;

  g_mutex_lock (&lock);
  g_string_append_printf (log, "%s\n", gst_debug_message_get (message));
  g_mutex_unlock (&lock);
}

GST_START_TEST (test_log_follows_a_buffer_in_order)
{
  GstAllocationParams page_aligned = { .align = 4095 };
  g_autoptr (GString) log = g_string_new (NULL);
  g_autoptr (GMatchInfo) match = NULL;
  GstMapInfo map;

  lower_limits (trails[__i__].limits);

  const gchar *trail =
      trails[__i__].unified_trail != NULL && shares_host_memory ()
      ? trails[__i__].unified_trail
      : trails[__i__].trail;
  g_autoptr (Rig) rig = rig_new ("%s", trails[__i__].line);
  GstBuffer *input =
      gst_buffer_new_allocate (NULL, trails[__i__].size, &page_aligned);

  gst_buffer_memset (input, 0, 1, trails[__i__].size);
  GST_BUFFER_PTS (input) = 7 * GST_SECOND;
  gst_harness_set_src_caps_str (rig->harness, trails[__i__].caps);

  gst_debug_remove_log_function (gst_debug_log_default);
  gst_debug_add_log_function (record_line, log, NULL);
  gst_debug_set_threshold_for_name ("cljob", GST_LEVEL_LOG);
  g_autoptr (GstBuffer) output = rig_process (rig, input);
  fail_unless (gst_buffer_map (output, &map, GST_MAP_READ));
  gst_buffer_unmap (output, &map);
  gst_debug_unset_threshold_for_name ("cljob");
  gst_debug_remove_log_function (record_line);

  g_autoptr (GRegex) regex = g_regex_new (trail, 0, 0, NULL);
  fail_unless (g_regex_match (regex, log->str, 0, &match),
      "the log lacks the trail:\n%s", log->str);

  g_autofree gchar *logged = g_match_info_fetch_named (match, "result");
  g_autofree gchar *pushed = g_strdup_printf ("%p", (gpointer) output);
  assert_equals_string (logged, pushed);
}
GST_END_TEST;

static Suite *
logging_suite (void)
{
  Suite *suite;
  TCase *tcase = new_suite ("logging", &suite);

  add_table_test (tcase, test_log_follows_a_buffer_in_order, trails);
  return suite;
}

GST_CHECK_MAIN (logging)
