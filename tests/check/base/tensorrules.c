/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What NNStreamer's elements need of a neighbour, tested without them. */

#include "frames.h"

#define B "matrix=\"1,2;3,4;5,6\""

/* Each with the dimensions that it makes of 3:2:1:1. */
static const struct
{
  const gchar *line;
  const gchar *output;
} elements[] = {
  { "cltranspose", "2:3:1:1" },
  { "cltranspose axes=2,0,1", "2:1:3:1" },
  { "cltranspose video-direction=identity", "3:2:1:1" },
  { "cltranspose video-direction=auto", "3:2:1:1" },
  { "climagefilter", "3:2:1:1" },
  { "clmatmul " B, "2:2:1:1" },
  { "clupload", "3:2:1:1" },
  { "cldownload", "3:2:1:1" },
  { "clupload ! cltranspose ! climagefilter ! cltranspose ! clmatmul " B,
      "2:2:1:1" },
};

static void
assert_no_lists (const GstCaps *caps)
{
  static const gchar *const fields[] = { "types", "dimensions" };

  for (guint i = 0; caps != NULL && i < gst_caps_get_size (caps); i++) {
    const GstStructure *structure = gst_caps_get_structure (caps, i);

    for (guint j = 0; j < G_N_ELEMENTS (fields); j++) {
      if (gst_structure_has_field (structure, fields[j]) &&
          gst_structure_get_string (structure, fields[j]) == NULL)
        ck_abort_msg ("%s", gst_structure_to_string (structure));
    }
  }
}

/* Sees each query twice: with its filter, and then with its answer too. */
static GstPadProbeReturn
check_query (GstPad *pad, GstPadProbeInfo *info, gpointer count)
{
  GstQuery *query = GST_PAD_PROBE_INFO_QUERY (info);
  GstCaps *caps;

  if (GST_QUERY_TYPE (query) == GST_QUERY_CAPS) {
    gst_query_parse_caps (query, &caps);
    assert_no_lists (caps);
    gst_query_parse_caps_result (query, &caps);
    assert_no_lists (caps);
    g_atomic_int_inc ((gint *) count);
  }
  return GST_PAD_PROBE_OK;
}

static void
ask_through (GstPad *pad)
{
  g_autoptr (GstCaps) caps = gst_pad_peer_query_caps (pad, NULL);

  fail_if (gst_caps_is_empty (caps));
}

static const gchar *
output_dimensions (Rig *rig)
{
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (rig->harness->sinkpad);

  return g_intern_string (
      gst_structure_get_string (gst_caps_get_structure (caps, 0),
          "dimensions"));
}

static void
process_one (Rig *rig)
{
  gst_harness_set_src_caps_str (rig->harness,
      TENSOR_CAPS ("float32", "3:2:1:1"));
  gst_buffer_unref (rig_process (rig, random_buffer (6 * sizeof (gfloat))));
}

GST_START_TEST (test_no_query_has_a_list_of_types_or_dimensions)
{
  static gint count;
  g_autoptr (Rig) rig = rig_new ("%s", elements[__i__].line);
  GstPad *const pads[] = { rig->harness->srcpad, rig->harness->sinkpad };

  for (guint i = 0; i < G_N_ELEMENTS (pads); i++)
    gst_pad_add_probe (pads[i], GST_PAD_PROBE_TYPE_QUERY_BOTH, check_query,
        &count, NULL);
  ask_through (pads[0]);
  ask_through (pads[1]);
  gst_harness_set_sink_caps (rig->harness,
      gst_caps_new_simple ("other/tensors", "dimensions", G_TYPE_STRING,
          elements[__i__].output, NULL));
  process_one (rig);
  ask_through (pads[0]);
  ask_through (pads[1]);
  fail_unless (g_atomic_int_get (&count) >= 8);
}
GST_END_TEST;

GST_START_TEST (test_no_template_has_such_a_list)
{
  GList *factories =
      gst_registry_get_feature_list_by_plugin (gst_registry_get (), "opencl");
  guint count = 0;

  for (GList *at = factories; at != NULL; at = at->next) {
    const GList *template = GST_IS_ELEMENT_FACTORY (at->data)
        ? gst_element_factory_get_static_pad_templates (at->data)
        : NULL;

    for (; template != NULL; template = template->next, count++) {
      g_autoptr (GstCaps) caps =
          gst_static_pad_template_get_caps (template->data);

      assert_no_lists (caps);
    }
  }
  gst_plugin_feature_list_free (factories);
  fail_unless (count >= 17);
}
GST_END_TEST;

static void
assert_no_pool (GstPad *pad)
{
  g_autoptr (GstCaps) caps =
      gst_caps_from_string (TENSOR_CAPS ("float32", "3:2:1:1"));
  g_autoptr (GstQuery) query = gst_query_new_allocation (caps, TRUE);

  gst_pad_query (pad, query);
  assert_equals_int (gst_query_get_n_allocation_pools (query), 0);
}

/* They would append their tensor to one of its buffers. */
GST_START_TEST (test_tensors_are_offered_no_pool)
{
  g_autoptr (Rig) rig = rig_new ("%s", elements[__i__].line);
  g_autoptr (GstPad) a = gst_pad_get_peer (rig->harness->srcpad);

  process_one (rig);
  assert_no_pool (a);
  if (g_str_has_prefix (elements[__i__].line, "clmatmul")) {
    g_autoptr (GstPad) b =
        gst_element_request_pad_simple (rig->element, "sink_b");

    assert_no_pool (b);
  }
}
GST_END_TEST;

GST_START_TEST (test_rank_is_kept)
{
  g_autoptr (Rig) rig = rig_new ("%s", elements[__i__].line);

  process_one (rig);
  assert_equals_string (output_dimensions (rig), elements[__i__].output);
}
GST_END_TEST;

static gboolean
answer_backwards (GstPad *pad, GstObject *parent, GstQuery *query)
{
  GstCaps *filter;

  if (GST_QUERY_TYPE (query) != GST_QUERY_CAPS)
    return gst_pad_query_default (pad, parent, query);
  gst_query_parse_caps (query, &filter);

  g_autoptr (GstCaps) caps =
      filter != NULL ? gst_caps_new_empty () : gst_caps_new_any ();
  for (guint i = filter != NULL ? gst_caps_get_size (filter) : 0; i > 0; i--)
    gst_caps_append (caps, gst_caps_copy_nth (filter, i - 1));
  gst_query_set_caps_result (query, caps);
  return TRUE;
}

GST_START_TEST (test_rank_is_kept_in_whatever_order_downstream_answers)
{
  g_autoptr (Rig) rig = rig_new ("%s", elements[__i__].line);

  gst_pad_set_query_function (rig->harness->sinkpad, answer_backwards);
  process_one (rig);
  assert_equals_string (output_dimensions (rig), elements[__i__].output);
}
GST_END_TEST;

static Suite *
tensorrules_suite (void)
{
  Suite *suite;
  TCase *tcase = new_kernel_suite ("tensorrules", &suite);

  add_table_test (tcase, test_no_query_has_a_list_of_types_or_dimensions,
      elements);
  tcase_add_test (tcase, test_no_template_has_such_a_list);
  add_table_test (tcase, test_tensors_are_offered_no_pool, elements);
  add_table_test (tcase, test_rank_is_kept, elements);
  add_table_test (tcase, test_rank_is_kept_in_whatever_order_downstream_answers,
      elements);
  return suite;
}

GST_CHECK_MAIN (tensorrules)
