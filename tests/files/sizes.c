/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Input at and past the limits of size. */

#include <glib/gstdio.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "frames.h"
#include "gst/matrix/text/gstmatrixinline.h"
#include "gst/matrix/files/gstmatrixreader.h"

#define MIB ((gsize) 1 << 20)
#define MOST_REGIONS 65536
#define SIDE 256

/* The address space, which counts memory that is set aside but untouched. */
static gsize
bytes_mapped (void)
{
  g_autofree gchar *pages = NULL;

  fail_unless (g_file_get_contents ("/proc/self/statm", &pages, NULL, NULL));
  return g_ascii_strtoull (pages, NULL, 10) * sysconf (_SC_PAGESIZE);
}

static GString *
repeat (const gchar *piece, gsize count)
{
  GString *text = g_string_new (piece);
  const gsize size = text->len * count;

  while (text->len < size)
    g_string_append_len (text, text->str,
        (gssize) MIN (text->len, size - text->len));
  return text;
}

static GstMatrixReader *
new_reader (void)
{
  return gst_matrix_reader_new (&(GstMatrixTextOptions){ 0 });
}

static gboolean
push (GstMatrixReader *reader, const GString *bytes, GError **error)
{
  return gst_matrix_reader_push (reader, (const guint8 *) bytes->str,
      bytes->len, error);
}

static GString *
npy_header (const gchar *shape)
{
  GString *file = g_string_new_len ("\x93NUMPY\1\0\x76\0", 10);
  g_autofree gchar *header = g_strdup_printf (
      "{'descr': '|u1', 'fortran_order': False, 'shape': (%s)}", shape);

  g_string_append_printf (file, "%-117s\n", header);
  return file;
}

static const struct
{
  const gchar *piece;
  gsize mebibytes;
  const gchar *cause;
} endless[] = {
  { "1,2\n", 1024, "limit of 1024 MiB" },
  { "1,2,", 64, "line 1, column 1: this line is longer than the limit of 64" },
};

GST_START_TEST (test_endless_text_stops_at_its_limit)
{
  g_autoptr (GString) block = repeat (endless[__i__].piece, MIB / 4);
  g_autoptr (GstMatrixReader) reader = new_reader ();
  g_autoptr (GError) error = NULL;
  const gsize before = bytes_mapped ();

  for (gsize i = 0; i < endless[__i__].mebibytes; i++)
    fail_unless (push (reader, block, NULL));
  fail_if (push (reader, block, &error));
  assert_contains (error->message, endless[__i__].cause);
  fail_unless (bytes_mapped () - before <
      MIN (2 * endless[__i__].mebibytes + 16, 1040) * MIB);
}
GST_END_TEST;

GST_START_TEST (test_numbers_stop_at_their_limit)
{
  g_autoptr (GString) row = repeat ("0,", 8192);
  g_autoptr (GstMatrixReader) reader = new_reader ();
  g_autoptr (GError) error = NULL;

  g_string_append_c (row, '\n');
  for (guint i = 0; i < 8193; i++)
    fail_unless (push (reader, row, NULL));
  fail_if (gst_matrix_reader_finish (reader, &error));
  assert_contains (error->message,
      "line 8193, column 1: the text has more numbers than the limit");
}
GST_END_TEST;

GST_START_TEST (test_titles_stop_at_their_limit)
{
  for (guint count = 1000; count <= 1001; count++) {
    g_autoptr (GString) text = repeat ("words\n", count);
    g_autoptr (GstMatrixReader) reader = new_reader ();
    g_autoptr (GError) error = NULL;

    fail_unless (push (reader, g_string_append (text, "1 2\n"), NULL));
    assert_equals_int (gst_matrix_reader_finish (reader, &error),
        count == 1000);
    if (count > 1000)
      assert_contains (error->message, "line 1001, column 1: more lines than");
  }
}
GST_END_TEST;

GST_START_TEST (test_inline_text_stops_at_its_limit)
{
  g_autoptr (GString) text = repeat ("0", 64 * MIB);
  g_autoptr (GstMatrix) matrix = gst_matrix_parse_inline (text->str, NULL);
  g_autoptr (GError) error = NULL;

  fail_unless (matrix != NULL);
  fail_if (gst_matrix_parse_inline (g_string_append (text, "0")->str, &error));
  assert_contains (error->message, "limit of 64 MiB");
}
GST_END_TEST;

static void
check_refused_without_memory (GString *file, const gchar *words)
{
  g_autoptr (GstMatrixReader) reader = new_reader ();
  g_autoptr (GError) error = NULL;
  const gsize before = bytes_mapped ();

  fail_if (
      push (reader, file, &error) && gst_matrix_reader_finish (reader, &error));
  assert_contains (error->message, words);
  fail_unless (bytes_mapped () < before + MIB);
}

GST_START_TEST (test_header_sets_no_memory_aside)
{
  static const gchar *const cases[][2] = {
    { "1000, 1000000", "ends after 0 of its 1000000000 bytes" },
    { "1000000000, 1000000000", "more than this machine has memory" },
    { "100000000, 10000000, 10000000", "than can be addressed" },
    { "10000000000000000000000,", "each dimension must be" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (GString) file = npy_header (cases[i][0]);

    check_refused_without_memory (file, cases[i][1]);
  }
}
GST_END_TEST;

GST_START_TEST (test_sparse_header_sets_no_memory_aside)
{
  static const gchar *const cases[][2] = {
    { "%%MatrixMarket matrix coordinate real general\n1000000 1000000 1\n"
      "1 1 1\n",
        "Matrix Market" },
    { "# type: sparse matrix\n# nnz: 1\n# rows: 1000000\n# columns: 1000000\n"
      "1 1 1\n",
        "Octave" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (GString) file = g_string_new (cases[i][0]);

    check_refused_without_memory (file, cases[i][1]);
  }
}
GST_END_TEST;

GST_START_TEST (test_lack_of_memory_is_an_error)
{
  g_autoptr (GString) block = repeat ("1,2\n", MIB / 4);
  g_autoptr (GString) header = npy_header ("1000, 1000000");
  struct rlimit usual;

  fail_if (getrlimit (RLIMIT_AS, &usual));
  for (guint is_npy = 0; is_npy < 2; is_npy++) {
    g_autoptr (GstMatrixReader) reader = new_reader ();
    g_autoptr (GError) error = NULL;

    fail_if (setrlimit (RLIMIT_AS,
        &(struct rlimit){ bytes_mapped () + 32 * MIB, usual.rlim_max }));
    gboolean good = !is_npy || push (reader, header, &error);
    while (good)
      good = push (reader, block, &error);
    fail_if (setrlimit (RLIMIT_AS, &usual));
    assert_contains (error->message, "no memory");
  }
}
GST_END_TEST;

/* Their zeros would be another error, if they were read as text. */
GST_START_TEST (test_files_are_refused_by_their_size)
{
  g_autoptr (GString) header = npy_header ("1000000000, 1000000000");
  const gchar *const cases[][2] = { { "1,2\n3,4\n", "limit of 1024 MiB" },
    { header->str, "ends after 2147483520 of its" } };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autofree gchar *path =
        write_temporary (cases[i][0], i == 0 ? -1 : (gssize) header->len);
    g_autoptr (GError) error = NULL;

    fail_if (truncate (path, 2048 * MIB));
    fail_if (gst_matrix_load (path, &error));
    assert_contains (error->message, cases[i][1]);
    expect_launch_error (cases[i][1],
        "filesrc location=%s ! matrixparse ! fakesink", path);
    g_unlink (path);
  }
}
GST_END_TEST;

GST_START_TEST (test_location_must_be_a_plain_file)
{
  g_autofree gchar *folder = g_dir_make_tmp (NULL, NULL);
  g_autofree gchar *fifo = g_build_filename (folder, "fifo", NULL);
  const gchar *const cases[][2] = { { "/dev/zero", "a device, not a plain" },
    { fifo, "a pipe, not a plain" }, { folder, "a directory, not a plain" } };

  fail_if (mkfifo (fifo, 0600));
  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    expect_launch_error (cases[i][1],
        "audiotestsrc ! clmatmul matrix-location=%s ! fakesink", cases[i][0]);
    expect_launch_error (cases[i][1],
        "videotestsrc ! climagefilter mask-location=%s ! fakesink",
        cases[i][0]);
  }
  g_unlink (fifo);
  g_rmdir (folder);
}
GST_END_TEST;

/* White, with a meta on each of the first @count pixels. */
static GstBuffer *
frame_with_metas (guint count)
{
  GstBuffer *frame = gst_buffer_new_allocate (NULL, (gsize) SIDE * SIDE, NULL);

  gst_buffer_memset (frame, 0, 255, (gsize) SIDE * SIDE);
  for (guint i = 0; i < count; i++)
    gst_buffer_add_video_region_of_interest_meta (frame, "face", i % SIDE,
        i / SIDE, 1, 1);
  return frame;
}

GST_START_TEST (test_regions_stop_at_their_limit)
{
  g_autoptr (GString) too_many = repeat ("0,0,1,1;", MOST_REGIONS + 1);
  g_autofree guint8 *black = g_malloc0 ((gsize) SIDE * SIDE);
  g_autoptr (Rig) rig =
      rig_new ("climagefilter filter=laplacian roi-type=face regions=%d,%d,1,1",
          SIDE - 1, SIDE - 1);

  set_video_caps (rig, "GRAY8", SIDE, SIDE);
  g_autoptr (GstBuffer) output =
      rig_process (rig, frame_with_metas (MOST_REGIONS - 1));
  gst_check_buffer_data (output, black, (gsize) SIDE * SIDE);

  g_object_set (rig->element, "regions", too_many->str, NULL);
  expect_message (rig->bus, GST_MESSAGE_WARNING,
      "65537 regions, past the limit of 65536");

  g_object_set (rig->element, "regions", "0,0,1,1", NULL);
  assert_equals_int (gst_harness_push (rig->harness,
                         frame_with_metas (MOST_REGIONS)),
      GST_FLOW_ERROR);
  expect_message (rig->bus, GST_MESSAGE_ERROR, "than the limit of 65536");
  assert_equals_int (gst_harness_buffers_in_queue (rig->harness), 0);
}
GST_END_TEST;

static Suite *
sizes_suite (void)
{
  Suite *suite;
  TCase *tcase = new_suite ("sizes", &suite);

  add_table_test (tcase, test_endless_text_stops_at_its_limit, endless);
  tcase_add_test (tcase, test_numbers_stop_at_their_limit);
  tcase_add_test (tcase, test_titles_stop_at_their_limit);
  tcase_add_test (tcase, test_inline_text_stops_at_its_limit);
  tcase_add_test (tcase, test_header_sets_no_memory_aside);
  tcase_add_test (tcase, test_sparse_header_sets_no_memory_aside);
  tcase_add_test (tcase, test_lack_of_memory_is_an_error);
  tcase_add_test (tcase, test_files_are_refused_by_their_size);
  tcase_add_test (tcase, test_location_must_be_a_plain_file);
  tcase_add_test (tcase, test_regions_stop_at_their_limit);
  return suite;
}

GST_CHECK_MAIN (sizes)
