/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Driving elements, and looking at what they post. */
#pragma once

#include <gst/check/check.h>

/* A launch line without source and sink, in a harness. */
typedef struct
{
  GstHarness *harness;
  GstElement *element;
  GstBus *bus;
} Rig;

Rig *rig_new (const gchar *format, ...) G_GNUC_PRINTF (1, 2);
/* Fails on an ERROR or a WARNING that the test has not expected. */
void rig_free (Rig *rig);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Rig, rig_free)

/* A rig does the first, and the end of a test or of a kernel suite the second.
 * In between, elements share their programs. */
void keep_device_open (void);
void let_device_close (void);

/* Takes @input, and returns its output. */
GstBuffer *rig_process (Rig *rig, GstBuffer *input);

/* Fails on an ERROR or a WARNING, and drops all other messages. */
void expect_silence (GstBus *bus);

/* Takes the next ERROR or WARNING, which must be of @type and contain @text. */
void expect_message (GstBus *bus, GstMessageType type, const gchar *text);

GstElement *parse_pipeline (const gchar *format, ...) G_GNUC_PRINTF (1, 2);

/* Returns a reference to the element called @name in @bin. */
GstElement *element_of (GstElement *bin, const gchar *name);

/* Fails unless @pipeline comes to its end without an ERROR or a WARNING. */
void await_end (GstElement *pipeline);

/* Runs a whole launch line, which must end in an ERROR that contains @text. */
void expect_launch_error (const gchar *text, const gchar *format, ...)
    G_GNUC_PRINTF (2, 3);

/* Runs a whole launch line to its end. Returns the pipeline, in NULL. */
GstElement *run_launch (const gchar *format, ...) G_GNUC_PRINTF (1, 2);

/* Fields of the plan and stats properties. The string is interned. */
const gchar *plan_string (GstElement *element, const gchar *field);
guint plan_uint (GstElement *element, const gchar *field);
guint64 stat_of (GstElement *element, const gchar *field);

/* The same of the element called @name in @bin. */
guint64 stat_in (GstElement *bin, const gchar *name, const gchar *field);

/* Adds @limits to those that the suite runs with, for elements made later. */
void lower_limits (const gchar *limits);
gboolean is_gpu_family (void);
gboolean shares_host_memory (void);

/* What the device can do, within the limits that the suite runs with. */
gboolean has_images (void);
gboolean has_float64 (void);
guint work_group_limit (void);

/* With fewer work-items, plans are not the usual ones. */
#define has_usual_groups() (work_group_limit () >= 256)

/* Whether @text asks for images, as a launch line or a value of sampling, and
 * the device has none. The refusals have tests of their own. */
gboolean is_beyond_device (const gchar *text);

/* Unless @condition holds, ends the test, which tests/count.py then counts as
 * skipped for @reason. Only for the body of a test, not for its helpers. */
#define skip_unless(condition, reason) \
  G_STMT_START \
  { \
    if (!(condition)) { \
      report_skip (__func__, __i__, reason); \
      return; \
    } \
  } \
  G_STMT_END

void report_skip (const gchar *test, gint iteration, const gchar *reason);

#define skip_without_images() \
  skip_unless (has_images (), "the device has no images")
#define skip_if_beyond_device(text) \
  skip_unless (!is_beyond_device (text), "the device has no images")
#define skip_without_usual_groups() \
  skip_unless (has_usual_groups (), "work-groups have fewer than 256 items")

/* The build makes this locale if the system has its sources. */
#define COMMA_LOCALE "de_DE.UTF-8"
#define skip_without_comma_locale() \
  skip_unless (HAVE_COMMA_LOCALE, "the locale " COMMA_LOCALE " was not built")

/* Whether LONG_TESTS asks for the full number of rounds. */
gboolean is_long_form (void);

/* Returns the path of a new file, which the test removes. */
gchar *write_temporary (gconstpointer data, gssize size);

/* Returns a suite, and its one case. */
TCase *new_suite (const gchar *name, Suite **suite);

/* Likewise, but its tests share a process and the open device, unless
 * CK_FORK=yes. PoCL takes a second over the first program of each context. */
TCase *new_kernel_suite (const gchar *name, Suite **suite);

#define assert_contains(haystack, needle) \
  fail_unless (strstr (haystack, needle) != NULL, "\"%s\" lacks \"%s\"", \
      haystack, needle)

#define add_table_test(tcase, test, table) \
  tcase_add_loop_test (tcase, test, 0, G_N_ELEMENTS (table))

/* For many rows that each compile a program, and that differ in format, colour
 * or size rather than in their kernel. With TEST_HALF=0 or 1, only that half of
 * the rows is added, so that CI can give each row to one kernel family. */
#define add_split_test(tcase, test, start, end) \
  for (gint row = (start); row < (gint) (end); row++) { \
    if (is_in_this_half (row)) \
      tcase_add_loop_test (tcase, test, row, row + 1); \
  }
#define add_split_table_test(tcase, test, table) \
  add_split_test (tcase, test, 0, G_N_ELEMENTS (table))

gboolean is_in_this_half (guint row);

#define TENSOR_CAPS(type, dimensions) \
  "other/tensors,format=static,num_tensors=1,framerate=0/1,types=" type \
  ",dimensions=(string)" dimensions
