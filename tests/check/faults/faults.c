/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Drivers that promise more than they keep. */

#include "filtered.h"
#include "interpose.h"
#include "preprocessed.h"
#include "products.h"

/* Zero is no fault. */
typedef struct
{
  size_t kernel_group_limit;
  cl_ulong extra_local_memory;
  size_t launch_group_limit;
  cl_int launch_status;
  const gchar *unbuildable_option;
  gboolean claims_to_be_hopper;
} Faults;

static Faults faults;
static guint spoilt_builds;

INTERPOSED cl_int
clGetKernelWorkGroupInfo (cl_kernel kernel, cl_device_id device,
    cl_kernel_work_group_info param_name, size_t param_value_size,
    void *param_value, size_t *param_value_size_ret)
{
  const cl_int status = REAL (clGetKernelWorkGroupInfo) (kernel, device,
      param_name, param_value_size, param_value, param_value_size_ret);

  if (param_name == CL_KERNEL_WORK_GROUP_SIZE && faults.kernel_group_limit != 0)
    *(size_t *) param_value = faults.kernel_group_limit;
  if (param_name == CL_KERNEL_LOCAL_MEM_SIZE)
    *(cl_ulong *) param_value += faults.extra_local_memory;
  return status;
}

INTERPOSED cl_int
clGetDeviceInfo (cl_device_id device, cl_device_info param_name,
    size_t param_value_size, void *param_value, size_t *param_value_size_ret)
{
  /* NVIDIA's vendor number, and the major compute capability. */
  const cl_uint claim = param_name == CL_DEVICE_VENDOR_ID ? 0x10de
      : param_name == 0x4000                              ? 9
                                                          : 0;

  if (!faults.claims_to_be_hopper || claim == 0)
    return REAL (clGetDeviceInfo) (device, param_name, param_value_size,
        param_value, param_value_size_ret);
  *(cl_uint *) param_value = claim;
  *param_value_size_ret = sizeof claim;
  return CL_SUCCESS;
}

INTERPOSED cl_int
clEnqueueNDRangeKernel (cl_command_queue command_queue, cl_kernel kernel,
    cl_uint work_dim, const size_t *global_work_offset,
    const size_t *global_work_size, const size_t *local_work_size,
    cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
    cl_event *event)
{
  if (faults.launch_status != 0 &&
      local_work_size[0] > faults.launch_group_limit)
    return faults.launch_status;
  return REAL (clEnqueueNDRangeKernel) (command_queue, kernel, work_dim,
      global_work_offset, global_work_size, local_work_size,
      num_events_in_wait_list, event_wait_list, event);
}

INTERPOSED cl_int
clBuildProgram (cl_program program, cl_uint num_devices,
    const cl_device_id *device_list, const char *options,
    void (CL_CALLBACK *pfn_notify) (cl_program, void *), void *user_data)
{
  const gboolean spoil = faults.unbuildable_option != NULL &&
      strstr (options, faults.unbuildable_option) != NULL;
  g_autofree gchar *given = g_strconcat (options,
      spoil ? " -Dplane=spoilt+ -Dsums=spoilt+" : "", NULL);

  spoilt_builds += spoil;
  return REAL (clBuildProgram) (program, num_devices, device_list, given,
      pfn_notify, user_data);
}

static const struct
{
  Faults faults;
  const gchar *limited_by;
  guint most_items;
} survivable[] = {
  { { .kernel_group_limit = 20 }, "work-group-size", 20 },
  { { .extra_local_memory = 1 << 30 }, "local-memory", 256 },
  { { .launch_status = CL_OUT_OF_RESOURCES, .launch_group_limit = 20 },
      "work-group-size", 20 },
  { { .launch_status = CL_INVALID_WORK_GROUP_SIZE, .launch_group_limit = 1 },
      "work-group-size", 1 },
  { { .unbuildable_option = "TILE_WIDTH=64 " }, "local-memory", 256 },
};

GST_START_TEST (test_smaller_plan_gives_the_same_result)
{
  static const Filter blur = { .sigma = 2 };

  /* These faults are made for the usual plans. */
  skip_without_usual_groups ();

  faults = survivable[__i__].faults;
  lower_limits ("family=gpu");
  g_autoptr (Rig) rotator = rig_new ("cltranspose");
  g_autoptr (Rig) filter = rig_new ("climagefilter");
  const GstVideoInfo info = set_video_caps (rotator, "RGBA", 133, 70);
  g_autoptr (GstBuffer) input = random_buffer (info.size);

  set_video_caps (filter, "RGBA", 133, 70);
  g_autoptr (GstBuffer) rotated = rig_process (rotator, gst_buffer_ref (input));
  g_autoptr (GstBuffer) blurred = rig_process (filter, gst_buffer_ref (input));
  assert_rotated (input, &info, rotated, GST_VIDEO_ORIENTATION_UL_LR);
  assert_filtered (input, &info, blurred, &blur);

  assert_equals_string (plan_string (rotator->element, "limited-by"),
      survivable[__i__].limited_by);
  fail_unless (plan_uint (rotator->element, "work-group-size") <=
      survivable[__i__].most_items);
  fail_unless (plan_uint (filter->element, "work-group-size") <=
      survivable[__i__].most_items);
}
GST_END_TEST;

GST_START_TEST (test_smaller_plan_converts_and_scales_alike)
{
  static const Conversion conversions[] = {
    { "NV12 133x70", "RGBA 133x70" },
    { "NV12 201x53", "NV12 133x70", .method = "catrom", .add_borders = TRUE },
  };

  skip_without_usual_groups ();
  faults = survivable[__i__].faults;
  lower_limits ("family=gpu");
  for (guint i = 0; i < G_N_ELEMENTS (conversions); i++) {
    g_autoptr (Rig) rig = convert_rig_new (&conversions[i]);

    check_converted (rig, &conversions[i]);
    fail_unless (plan_uint (rig->element, "work-group-size") <=
        survivable[__i__].most_items);
  }
}
GST_END_TEST;

GST_START_TEST (test_smaller_plan_preprocesses_alike)
{
  static const Conversion source = { "NV12 201x113" };

  skip_without_usual_groups ();
  faults = survivable[__i__].faults;
  lower_limits ("family=gpu");
  for (guint i = 0; i < 2; i++) {
    g_autoptr (Preprocessor) preprocessor =
        preprocessor_new (&source, USUAL_SIZE);

    change_settings (preprocessor, i == 0 ? "" : batch_properties (&source));
    check_preprocessed (preprocessor);
    fail_unless (plan_uint (preprocessor->rig->element, "work-group-size") <=
        survivable[__i__].most_items);
  }
}
GST_END_TEST;

GST_START_TEST (test_ptx_that_does_not_build_falls_back_to_portable_code)
{
  faults =
      (Faults){ .claims_to_be_hopper = TRUE, .unbuildable_option = "PTX=9" };
  lower_limits ("family=gpu");
  g_autoptr (Rig) rig = rig_new ("climagefilter");

  check_filter (rig, &(Filter){ .name = "median" }, "RGBA", 133, 70);
  fail_unless (spoilt_builds > 0);
  fail_unless (plan_uint (rig->element, "work-group-size") > 1 ||
      work_group_limit () == 1);
}
GST_END_TEST;

GST_START_TEST (test_tensor_cores_that_do_not_build_fall_back_to_portable_code)
{
  faults =
      (Faults){ .claims_to_be_hopper = TRUE, .unbuildable_option = "PTX=9" };
  lower_limits ("family=gpu");
  g_autoptr (Pair) pair = pair_new ("");

  check_product (pair,
      (Product){ .m = 130, .k = 259, .n = 137, .precision = "split" });
  skip_without_usual_groups ();
  fail_unless (spoilt_builds > 0);
  assert_equals_string (plan_string (pair->a->element, "kernel"),
      "matmul_tiled");
}
GST_END_TEST;

GST_START_TEST (test_mask_falls_back_from_tensor_cores_to_portable_code)
{
  static const gdouble mask[7 * 7] = { 1, 2, [20] = -1, [48] = 3 };

  faults =
      (Faults){ .claims_to_be_hopper = TRUE, .unbuildable_option = "PTX=9" };
  lower_limits ("family=gpu,work-group-size=64");
  g_autoptr (Rig) rig = rig_new ("climagefilter");

  check_filter (rig,
      &(Filter){ .name = "convolve",
          .mask = mask,
          .mask_width = 7,
          .mask_height = 7 },
      "GRAY8", 133, 70);
  fail_unless (spoilt_builds > 0);
  assert_equals_string (plan_string (rig->element, "kernel"), "window_tiled");
}
GST_END_TEST;

GST_START_TEST (test_auto_samples_an_image_where_that_is_faster_and_fits)
{
  const gboolean fits = __i__ == 0;

  skip_without_images ();
  faults =
      (Faults){ .claims_to_be_hopper = TRUE, .unbuildable_option = "PTX=9" };
  lower_limits (fits ? "family=gpu,work-group-size=1"
                     : "family=gpu,work-group-size=1,image-size=100");
  g_autoptr (Rig) rig = rig_new ("climagefilter");

  check_filter (rig, &(Filter){ .name = "bilateral", .sigma = 1 }, "RGBA", 133,
      70);
  assert_equals_string (plan_string (rig->element, "sampling"),
      fits ? "image" : "buffer");
}
GST_END_TEST;

GST_START_TEST (test_refused_launch_of_a_product_keeps_its_b)
{
  faults = (Faults){ .launch_status = CL_OUT_OF_RESOURCES,
    .launch_group_limit = 64 };
  lower_limits ("family=gpu");
  g_autoptr (Pair) pair = pair_new ("");

  check_product (pair,
      (Product){ .m = 3, .k = 2048, .n = 1000, .scaled = TRUE });
  fail_unless (plan_uint (pair->a->element, "work-group-size") <= 64);
}
GST_END_TEST;

GST_START_TEST (test_launch_that_always_fails_is_named)
{
  faults = (Faults){ .launch_status = CL_OUT_OF_RESOURCES };
  expect_launch_error ("CL_OUT_OF_RESOURCES",
      "videotestsrc ! cltranspose ! fakesink");
  faults = (Faults){ .launch_status = CL_MEM_OBJECT_ALLOCATION_FAILURE };
  expect_launch_error ("free memory", "videotestsrc ! cltranspose ! fakesink");
}
GST_END_TEST;

GST_START_TEST (test_build_log_is_in_the_debug_text)
{
  g_autoptr (GError) error = NULL;
  g_autofree gchar *debug = NULL;

  faults = (Faults){ .unbuildable_option = "-D" };
  g_autoptr (Rig) rig = rig_new ("cltranspose");
  set_video_caps (rig, "RGBA", 133, 70);

  g_autoptr (GstMessage) message =
      gst_bus_pop_filtered (rig->bus, GST_MESSAGE_ERROR);
  fail_unless (message != NULL);
  gst_message_parse_error (message, &error, &debug);
  assert_contains (error->message, "CL_BUILD_PROGRAM_FAILURE");
  assert_contains (debug, "error: ");
  gst_bus_set_flushing (rig->bus, TRUE);
}
GST_END_TEST;

static Suite *
faults_suite (void)
{
  Suite *suite;
  TCase *tcase = new_suite ("faults", &suite);

  add_table_test (tcase, test_smaller_plan_gives_the_same_result, survivable);
  add_table_test (tcase, test_smaller_plan_converts_and_scales_alike,
      survivable);
  if (is_long_form ())
    add_table_test (tcase, test_smaller_plan_preprocesses_alike, survivable);
  tcase_add_test (tcase,
      test_ptx_that_does_not_build_falls_back_to_portable_code);
  tcase_add_test (tcase,
      test_tensor_cores_that_do_not_build_fall_back_to_portable_code);
  tcase_add_test (tcase,
      test_mask_falls_back_from_tensor_cores_to_portable_code);
  tcase_add_loop_test (tcase,
      test_auto_samples_an_image_where_that_is_faster_and_fits, 0, 2);
  tcase_add_test (tcase, test_refused_launch_of_a_product_keeps_its_b);
  tcase_add_test (tcase, test_launch_that_always_fails_is_named);
  tcase_add_test (tcase, test_build_log_is_in_the_debug_text);
  return suite;
}

GST_CHECK_MAIN (faults)
