/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Choosing among made-up devices, and GST_CL_LIMITS. */

#include "gst/cl/device/gstcldevice.h"
#include "rig.h"

#define DEVICE(platform, index, vendor, title, sort) \
  { \
    .platform_index = (platform), .device_index = (index), \
    .platform_name = { vendor }, .kind = GST_CL_DEVICE_##sort, \
    .limits = { .name = { title } }, \
  }

/* Worst first, so that no choice is right by its position. */
static const GstCLDevice devices[] = {
  DEVICE (0, 0, "rusticl", "llvmpipe (LLVM 15)", SOFTWARE_GPU),
  DEVICE (1, 0, "Portable Computing Language", "pthread-znver3", CPU),
  DEVICE (2, 0, "Intel FPGA", "Arria 10", ACCELERATOR),
  DEVICE (3, 0, "Intel OpenCL", "Intel UHD Graphics", INTEGRATED_GPU),
  DEVICE (4, 0, "NVIDIA CUDA", "NVIDIA H100", DISCRETE_GPU),
  DEVICE (4, 1, "NVIDIA CUDA", "NVIDIA T4", DISCRETE_GPU),
};

GST_START_TEST (test_auto_takes_the_best_of_all_platforms)
{
  for (guint count = 1; count <= 5; count++)
    fail_unless (gst_cl_device_choose (devices, count, "auto", NULL) ==
        &devices[count - 1]);
}
GST_END_TEST;

GST_START_TEST (test_choice_by_type_index_or_name)
{
  static const struct
  {
    const gchar *choice;
    guint device;
  } cases[] = { { NULL, 4 }, { "gpu", 4 }, { "CPU", 1 }, { "4.1", 5 },
    { "0.0", 0 }, { "t4", 5 }, { "PORTABLE", 1 }, { "intel", 3 },
    { "llvm", 0 } };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    fail_unless (gst_cl_device_choose (devices, G_N_ELEMENTS (devices),
                     cases[i].choice, NULL) == &devices[cases[i].device],
        "case %u", i);
}
GST_END_TEST;

GST_START_TEST (test_failed_choice_says_what_there_is)
{
  g_autoptr (GError) no_match = NULL;
  g_autoptr (GError) no_device = NULL;

  fail_if (
      gst_cl_device_choose (devices, G_N_ELEMENTS (devices), "4.2", &no_match));
  assert_contains (no_match->message, "4.1 \"NVIDIA T4\"");
  fail_if (gst_cl_device_choose (NULL, 0, "auto", &no_device));
  assert_contains (no_device->message, "Install");
}
GST_END_TEST;

GST_START_TEST (test_devices_are_classified)
{
  const GstCLLimits discrete = { .name = "Radeon" };
  const GstCLLimits integrated = { .name = "Mali", .unified_memory = TRUE };
  const GstCLLimits software = { .name = "llvmpipe (LLVM 15)" };

  assert_equals_int (gst_cl_device_classify (CL_DEVICE_TYPE_GPU, &discrete),
      GST_CL_DEVICE_DISCRETE_GPU);
  assert_equals_int (gst_cl_device_classify (CL_DEVICE_TYPE_GPU, &integrated),
      GST_CL_DEVICE_INTEGRATED_GPU);
  assert_equals_int (gst_cl_device_classify (CL_DEVICE_TYPE_CPU, &integrated),
      GST_CL_DEVICE_CPU);
  assert_equals_int (gst_cl_device_classify (CL_DEVICE_TYPE_GPU, &software),
      GST_CL_DEVICE_SOFTWARE_GPU);
}
GST_END_TEST;

GST_START_TEST (test_only_a_gpu_has_the_registers_of_its_vendor)
{
  static const struct
  {
    cl_device_type type;
    cl_uint vendor;
    guint registers;
  } cases[] = { { CL_DEVICE_TYPE_GPU, 0x10de, 256 },
    { CL_DEVICE_TYPE_GPU, 0x1002, 128 }, { CL_DEVICE_TYPE_GPU, 0x8086, 96 },
    { CL_DEVICE_TYPE_CPU, 0x8086, 128 } };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    assert_equals_int (gst_cl_device_register_budget (cases[i].type,
                           cases[i].vendor),
        cases[i].registers);
}
GST_END_TEST;

GST_START_TEST (test_limits_are_lowered_and_never_raised)
{
  GstCLLimits limits = { .family = GST_CL_FAMILY_CPU,
    .local_memory = 4096,
    .work_group_size = 8,
    .max_alloc = 1 << 30,
    .image_width = 8192,
    .image_height = 1024,
    .images = TRUE,
    .unified_memory = TRUE };

  fail_unless (gst_cl_limits_lower (&limits,
      "local-memory=1024, "
      "work-group-size=12,max-alloc=16777216,image-size=2048,"
      "images=0,fp64=1,unified-memory=0,family=gpu,",
      NULL));
  assert_equals_int (limits.local_memory, 1024);
  assert_equals_int (limits.work_group_size, 8);
  assert_equals_int (limits.max_alloc, 16777216);
  assert_equals_int (limits.image_width, 2048);
  assert_equals_int (limits.image_height, 1024);
  fail_if (limits.images || limits.fp64 || limits.unified_memory);
  assert_equals_int (limits.family, GST_CL_FAMILY_GPU);
}
GST_END_TEST;

GST_START_TEST (test_bad_limits_are_quoted)
{
  static const gchar *const cases[] = { "local-memory", "local-memory=1k",
    "work-group-size=0", "max-alloc=-1", "images=no", "family=fpga",
    "speed=3" };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (GError) error = NULL;
    GstCLLimits limits = { 0 };

    fail_if (gst_cl_limits_lower (&limits, cases[i], &error));
    assert_contains (error->message, cases[i]);
  }
}
GST_END_TEST;

static Suite *
device_suite (void)
{
  Suite *suite;
  TCase *tcase = new_suite ("device", &suite);

  tcase_add_test (tcase, test_auto_takes_the_best_of_all_platforms);
  tcase_add_test (tcase, test_choice_by_type_index_or_name);
  tcase_add_test (tcase, test_failed_choice_says_what_there_is);
  tcase_add_test (tcase, test_devices_are_classified);
  tcase_add_test (tcase, test_only_a_gpu_has_the_registers_of_its_vendor);
  tcase_add_test (tcase, test_limits_are_lowered_and_never_raised);
  tcase_add_test (tcase, test_bad_limits_are_quoted);
  return suite;
}

GST_CHECK_MAIN (device)
