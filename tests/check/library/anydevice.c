/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* On seeded, made-up devices, no plan exceeds a limit: neither the planner's
 * candidates, nor anything that the elements then ask of the driver. */

#include "frames.h"
#include "gst/elements/convert/op/gstclconverttiling.h"
#include "gst/elements/imagefilter/gstclstenciltiling.h"
#include "gst/elements/matmul/tiling/gstclmatmultiling.h"
#include "gst/elements/transpose/gstcltransposetiling.h"
#include "gst/elements/kernel/gstclusertiling.h"
#include "interpose.h"

static GRand *dice;
static GstCLLimits made_up;

static guint
below (guint end)
{
  return g_rand_int_range (dice, 0, (gint) end);
}

/* From 1 to 2^@bits, as often small as large, and every other time round. */
static guint64
up_to (guint bits)
{
  const guint64 power = (guint64) 1 << below (bits + 1);

  return power - (below (2) ? (guint64) (g_rand_double (dice) * power / 2) : 0);
}

static void
make_up_device (void)
{
  static const guint capabilities[] = { 0, 0, 75, 80, 90, 120 };

  made_up = (GstCLLimits){ .name = "Made up" };
  made_up.family = below (2) ? GST_CL_FAMILY_GPU : GST_CL_FAMILY_CPU;
  made_up.compute_units = up_to (8);
  made_up.vector_width = 1U << below (5);
  made_up.item_registers = 32 * (guint64) (1 + below (8));
  made_up.cache_line = 64U << below (3);
  made_up.local_memory = below (8) ? 1024 * up_to (9) : below (1024);
  made_up.local_memory_dedicated = (gboolean) below (2);
  made_up.work_group_size = up_to (12);
  made_up.max_work_items_x = up_to (12);
  made_up.max_alloc = 1024 * up_to (24);
  made_up.compute_capability =
      capabilities[below (G_N_ELEMENTS (capabilities))];
}

static guint planned;

static guint
make_up_tile_size (void)
{
  return below (3) ? 0 : up_to (13);
}

/* What tuning may ask for. */
static GstCLVariant
make_up_variant (void)
{
  GstCLVariant variant = { 0 };

  if (below (4) == 0) {
    variant.tile_size = (gint) below (25) - 12;
    variant.group_size = -(gint) below (9);
    variant.registers = (gint) below (7) - 3;
  }
  return variant;
}

static void
check_forced_plans (GstCLTiling tiling, guint forced)
{
  /* Smaller tiles are left to the portable kernel. */
  const guint least =
      tiling.has_fallback_kernel ? tiling.smallest_local_size : 0;
  const GstCLTileConstraints request = { .tile_size =
                                             forced < least ? 0 : forced,
    .max_group_size = below (4) ? 0 : up_to (8),
    .variant = make_up_variant () };
  g_autoptr (GError) error = NULL;
  g_autoptr (GArray) plans =
      gst_cl_plan_tiles (&made_up, &tiling, &request, &error);

  /* Not fail_unless(), which writes to a file each time it passes. */
  if (plans == NULL ? strstr (error->message, "Use ") == NULL : plans->len == 0)
    ck_abort_msg ("there is neither a plan nor advice");
  for (guint i = 0; plans != NULL && i < plans->len; i++) {
    const GstCLPlan *plan = &g_array_index (plans, GstCLPlan, i);

    if (plan->group_size == 0 || plan->tile_width == 0 ||
        plan->tile_height == 0 || plan->group_size > made_up.work_group_size ||
        plan->group_size > made_up.max_work_items_x ||
        (request.max_group_size != 0 &&
            plan->group_size > request.max_group_size) ||
        plan->local_memory > made_up.local_memory ||
        plan->spill_memory > made_up.max_alloc)
      ck_abort_msg ("%s %ux%u exceeds a limit", plan->kernel, plan->tile_width,
          plan->tile_height);
    planned++;
  }
}

static void
check_plans (GstCLTiling tiling)
{
  check_forced_plans (tiling, make_up_tile_size ());
}

static void
plan_transpose (void)
{
  static const guint sizes[] = { 1, 2, 3, 4, 5, 6, 8, 12, 16 };
  GstCLTransposeShape shape = { .width = up_to (24) };

  shape.height = up_to (24);
  shape.batch = up_to (8);
  shape.element_size = sizes[below (G_N_ELEMENTS (sizes))];
  shape.swap_axes = below (3) != 0;
  shape.dense_source = (gboolean) below (2);
  shape.dense_target = (gboolean) below (2);
  shape.ragged_target = (gboolean) below (2);
  check_plans (gst_cl_transpose_tiling (&shape, &made_up));
}

static void
plan_product (void)
{
  GstCLMatmulShape shape = { .m = up_to (24) };

  shape.n = up_to (16);
  shape.k = up_to (20);
  shape.batch = up_to (4);
  shape.data_size = 2U << below (3);
  shape.sum_size = MAX (shape.data_size, 4);
  shape.transpose_a = (gboolean) below (2);
  shape.any_rows = below (4) == 0;
  shape.unpadded = below (8) == 0;
  shape.split_floats = shape.data_size == 4 && below (2);
  check_plans (gst_cl_matmul_tiling (&shape, &made_up));
  check_plans (gst_cl_matmul_join_tiling (&(GstCLJoinShape){ &shape,
      &(GstCLPlan){ .tile_width = 16U << below (4), .tile_height = 96 } }));
  check_plans (gst_cl_matmul_pack_tiling);
  check_plans (gst_cl_matmul_reduce_tiling);
  if (gst_cl_matmul_suits_tensor_cores (&shape, &made_up))
    check_plans (gst_cl_matmul_tensor_tiling (&shape, &made_up));
  if (gst_cl_matmul_suits_warpgroups (&shape, &made_up))
    check_plans (gst_cl_matmul_warpgroup_tiling (&shape));
}

static void
plan_stencil (void)
{
  GstCLStencilShape shape = { .kind = below (GST_CL_STENCIL_TO_IMAGE + 1) };
  const guint choices = below (32);

  shape.channels = 1U << below (3);
  shape.width = up_to (15) * shape.channels;
  shape.height = up_to (15);
  shape.sample_size = 1U << below (3);
  shape.bits = 8 * shape.sample_size;
  shape.nodes = 3 + below (6);
  shape.reach = (up_to (9) - 1) * shape.channels;
  shape.rows = 2 * up_to (9) - 1;
  shape.fixed = (choices & 1) != 0;
  shape.ranks = (choices & 2) != 0;
  shape.from_image = (choices & 4) != 0;
  shape.has_regions = (choices & 8) != 0;
  shape.scatters = (choices & 16) != 0;
  check_plans (gst_cl_stencil_tiling (&shape, &made_up));
}

static void
plan_conversion (void)
{
  const guint forced = make_up_tile_size ();
  GstCLConvertShape shape = { .is_unscaled = below (4) == 0 &&
        gst_cl_convert_blocks_fit (&made_up, forced) };

  shape.suits_regions = !shape.is_unscaled && below (3) == 0;
  shape.has_few_taps = below (3) == 0;
  for (guint i = 0; i < 2; i++) {
    const gdouble input = shape.is_unscaled ? 1 : (gdouble) up_to (14);

    shape.scale[i] = shape.is_unscaled ? 1 : input / (gdouble) up_to (14);
  }
  shape.reach = (1 + below (6)) * MAX (shape.scale[0], 1);
  shape.pair_samples = 2 + 2 * below (4);
  check_forced_plans (gst_cl_convert_tiling (&shape, &made_up), forced);
}

static void
plan_frame (void)
{
  const GstCLUserLimits limits = { .group_size = made_up.work_group_size,
    .sides = { made_up.max_work_items_x, up_to (10) } };
  const guint width = up_to (13);
  GstCLPlan plan = { .kernel = "k" };
  GstCLLayout layout;
  GstVideoInfo info;

  gst_video_info_set_format (&info, GST_VIDEO_FORMAT_RGBA, width, up_to (13));
  gst_cl_layout_init_video (&layout, &info);
  check_plans (gst_cl_matmul_color_tiling (&layout));
  if (gst_cl_plan_user_groups (&plan, &layout, 0, &limits,
          below (2) ? 0 : up_to (5), NULL) &&
      ((guint64) plan.tile_width * plan.tile_height > limits.group_size ||
          plan.tile_width > limits.sides[0] ||
          plan.tile_height > limits.sides[1] ||
          layout.width % plan.tile_width != 0 ||
          layout.height % plan.tile_height != 0))
    ck_abort_msg ("a group of %ux%u", plan.tile_width, plan.tile_height);
}

GST_START_TEST (test_no_candidate_exceeds_a_limit)
{
  const guint count = is_long_form () ? 500000 : 10000;

  dice = g_rand_new_with_seed (1);
  for (guint i = 0; i < count; i++) {
    make_up_device ();
    plan_transpose ();
    plan_product ();
    plan_stencil ();
    plan_conversion ();
    plan_frame ();
  }
  fail_unless (planned > 6 * count);
  g_rand_free (dice);
}
GST_END_TEST;

/* A driver that compiles nothing and computes nothing, but checks what it is
 * asked for. Memory and copies are the real driver's. */

static guint launches;

static void
require (gboolean holds, const gchar *what)
{
  if (!holds)
    ck_abort_msg ("%s exceeds %s", what, g_getenv ("GST_CL_LIMITS"));
}

/* One serves all the made-up devices, since a GPU's is slow to open. */
INTERPOSED cl_context
clCreateContext (const cl_context_properties *properties, cl_uint num_devices,
    const cl_device_id *devices,
    void (CL_CALLBACK *pfn_notify) (const char *, const void *, size_t, void *),
    void *user_data, cl_int *errcode_ret)
{
  static cl_context context;

  if (context == NULL)
    context = REAL (clCreateContext) (properties, num_devices, devices,
        pfn_notify, user_data, errcode_ret);
  if (context != NULL)
    *errcode_ret = clRetainContext (context);
  return context;
}

INTERPOSED cl_int
clBuildProgram (cl_program program, cl_uint num_devices,
    const cl_device_id *device_list, const char *options,
    void (CL_CALLBACK *pfn_notify) (cl_program, void *), void *user_data)
{
  return CL_SUCCESS;
}

INTERPOSED cl_kernel
clCreateKernel (cl_program program, const char *kernel_name,
    cl_int *errcode_ret)
{
  *errcode_ret = CL_SUCCESS;
  return (cl_kernel) &launches;
}

INTERPOSED cl_int
clReleaseKernel (cl_kernel kernel)
{
  return CL_SUCCESS;
}

/* It promises everything, so that only the plugin's own care is seen. */
INTERPOSED cl_int
clGetKernelWorkGroupInfo (cl_kernel kernel, cl_device_id device,
    cl_kernel_work_group_info param_name, size_t param_value_size,
    void *param_value, size_t *param_value_size_ret)
{
  memset (param_value, param_name == CL_KERNEL_WORK_GROUP_SIZE,
      param_value_size);
  return CL_SUCCESS;
}

INTERPOSED cl_int
clSetKernelArg (cl_kernel kernel, cl_uint arg_index, size_t arg_size,
    const void *arg_value)
{
  require (arg_value != NULL || arg_size <= made_up.local_memory,
      "local memory");
  return CL_SUCCESS;
}

INTERPOSED cl_int
clEnqueueNDRangeKernel (cl_command_queue command_queue, cl_kernel kernel,
    cl_uint work_dim, const size_t *global_work_offset,
    const size_t *global_work_size, const size_t *local_work_size,
    cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
    cl_event *event)
{
  gsize items = 1;

  for (guint i = 0; i < work_dim; i++) {
    items *= local_work_size[i];
    require (global_work_size[i] > 0 &&
            global_work_size[i] % local_work_size[i] == 0,
        "a grid");
  }
  require (items <= made_up.work_group_size, "a work-group");
  launches++;
  return clEnqueueMarkerWithWaitList (command_queue, num_events_in_wait_list,
      event_wait_list, event);
}

INTERPOSED cl_mem
clCreateBuffer (cl_context context, cl_mem_flags flags, size_t size,
    void *host_ptr, cl_int *errcode_ret)
{
  require (size <= made_up.max_alloc, "a buffer");
  return REAL (clCreateBuffer) (context, flags, size, host_ptr, errcode_ret);
}

INTERPOSED cl_mem
clCreateImage (cl_context context, cl_mem_flags flags,
    const cl_image_format *image_format, const cl_image_desc *image_desc,
    void *host_ptr, cl_int *errcode_ret)
{
  require (made_up.images && image_desc->image_width <= made_up.image_width &&
          image_desc->image_height <= made_up.image_width,
      "an image");
  return REAL (clCreateImage) (context, flags, image_format, image_desc,
      host_ptr, errcode_ret);
}

#define PICK(table) (table)[below (G_N_ELEMENTS (table))]

static void
set_limits (void)
{
  make_up_device ();
  made_up.max_alloc = 4096 * up_to (10);
  made_up.images = below (4) != 0;
  made_up.image_width = 16 * up_to (8);

  g_autofree gchar *limits =
      g_strdup_printf ("family=%s,local-memory=%" G_GUINT64_FORMAT
                       ",work-group-size=%" G_GUINT64_FORMAT
                       ",max-alloc=%" G_GUINT64_FORMAT
                       ",images=%d,image-size=%" G_GUINT64_FORMAT
                       ",unified-memory=%u",
          gst_cl_family_name (made_up.family), made_up.local_memory,
          made_up.work_group_size, made_up.max_alloc, made_up.images,
          made_up.image_width, below (2));
  g_setenv ("GST_CL_LIMITS", limits, TRUE);
}

static void
append_preprocessor (GString *line, const gchar *method, guint width,
    guint height)
{
  static const gchar *const types[] = { "float32", "float16", "uint8" };
  static const gchar *const shapes[] = { "", "layout=hwc", "channels=gray" };
  static const gchar *const fits[] = { "letterbox", "stretch", "center-crop" };

  g_string_append_printf (line, "clpreprocess method=%s type=%s", method,
      PICK (types));
  g_string_append_printf (line, " %s", PICK (shapes));
  g_string_append_printf (line, " fit=%s", PICK (fits));
  g_string_append_printf (line, " width=%u", (guint) up_to (8));
  g_string_append_printf (line, " height=%u", (guint) up_to (8));
  if (below (2))
    g_string_append_printf (line,
        " regions=0,0,%u,%u;0,0,1,1;%u,%u,50,50 batch-size=%u", width, height,
        width / 3, height / 3, (guint) up_to (4));
}

static gchar *
make_up_line (void)
{
  static const gchar *const formats[] = { "RGBA", "RGB", "NV12", "YUY2",
    "I420_10LE", "GRAY16_LE" };
  static const gchar *const filters[] = { "gaussian", "box", "open", "sharpen",
    "median", "bilateral", "sobel", "pixelate" };
  static const gchar *const extras[] = { "", "", "sampling=image",
    "border=wrap", "regions=3,3,50,50" };
  /* None of them is an input, which would pass through without a launch. */
  static const gchar *const targets[] = { "BGRA", "I420", "UYVY", "P010_10LE" };
  static const gchar *const methods[] = { "nearest-neighbour", "bilinear",
    "bilinear2", "lanczos", "area" };
  const guint kind = below (6);
  const guint width = up_to (10);
  const guint height = up_to (9);
  GString *line = g_string_new (NULL);

  if (kind != 3)
    g_string_printf (line,
        "videotestsrc num-buffers=2 pattern=black ! "
        "video/x-raw,format=%s,width=%u,height=%u ! ",
        formats[below (kind == 2 ? 2 : G_N_ELEMENTS (formats))], width, height);
  if (kind == 0)
    g_string_append_printf (line, "cltranspose video-direction=%u",
        1 + below (7));
  if (kind == 1) {
    g_string_append_printf (line, "climagefilter filter=%s", PICK (filters));
    g_string_append_printf (line, " radius=%u", (guint) up_to (4) - 1);
    g_string_append_printf (line, " %s", PICK (extras));
  }
  if (kind == 2)
    g_string_append (line, "clmatmul matrix=1,0,0;0,1,0;0,0,1");
  if (kind == 3) {
    const guint depth = up_to (10);

    g_string_printf (line,
        "fakesrc num-buffers=1 sizetype=fixed filltype=zero sizemax=%u "
        "! " TENSOR_CAPS ("float32",
            "%u:%u") " ! it.sink_b "
                     "fakesrc num-buffers=2 sizetype=fixed filltype=zero "
                     "sizemax=%u ! " TENSOR_CAPS ("float32",
                         "%u:%u") " ! clmatmul",
        4 * width * depth, width, depth, 4 * depth * height, depth, height);
  }
  if (kind == 4) {
    g_string_append_printf (line, "clconvertscale method=%s", PICK (methods));
    if (below (3) == 0)
      g_string_append_printf (line, " crop=%u,%u,%u,%u", width / 3, height / 3,
          (width + 1) / 2, (height + 1) / 2);
  }
  if (kind == 5)
    append_preprocessor (line, PICK (methods), width, height);
  g_string_append_printf (line, " name=it tile-size=%u ! ",
      below (4) ? 0 : 1U << below (8));
  if (kind == 4) {
    g_string_append_printf (line, "video/x-raw,format=%s", PICK (targets));
    if (below (3) != 0) {
      g_string_append_printf (line, ",width=%u", (guint) up_to (10));
      g_string_append_printf (line, ",height=%u", (guint) up_to (9));
    }
    g_string_append (line, ",pixel-aspect-ratio=1/1 ! ");
  }
  g_string_append (line, "fakesink");
  return g_string_free (line, FALSE);
}

/* Returns whether it ran. If not, the device is too small, and that is said. */
static gboolean
try_line (const gchar *line)
{
  g_autoptr (GstElement) pipeline = parse_pipeline ("%s", line);
  g_autoptr (GstElement) element = element_of (pipeline, "it");
  g_autoptr (GError) error = NULL;

  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  g_autoptr (GstMessage) end =
      gst_bus_timed_pop_filtered (GST_ELEMENT_BUS (pipeline),
          GST_CLOCK_TIME_NONE, GST_MESSAGE_EOS | GST_MESSAGE_ERROR);
  gst_element_set_state (pipeline, GST_STATE_NULL);

  if (GST_MESSAGE_TYPE (end) == GST_MESSAGE_EOS) {
    require (plan_uint (element, "local-memory") <= made_up.local_memory, line);
    return TRUE;
  }
  gst_message_parse_error (end, &error, NULL);
  fail_unless (g_error_matches (error, GST_RESOURCE_ERROR,
                   GST_RESOURCE_ERROR_SETTINGS),
      "%s: %s", line, error->message);
  return FALSE;
}

GST_START_TEST (test_elements_ask_for_nothing_past_a_limit)
{
  const guint count = is_long_form () ? 12000 : 450;
  guint ran = 0;

  dice = g_rand_new_with_seed (2);
  for (guint i = 0; i < count; i++) {
    set_limits ();
    g_autofree gchar *line = make_up_line ();

    GST_INFO ("%s", line);
    ran += try_line (line);
  }
  fail_unless (ran > count / 2 && launches >= 2 * ran);
  g_rand_free (dice);
}
GST_END_TEST;

static Suite *
anydevice_suite (void)
{
  Suite *suite;
  TCase *tcase = new_suite ("anydevice", &suite);

  tcase_add_test (tcase, test_no_candidate_exceeds_a_limit);
  tcase_add_test (tcase, test_elements_ask_for_nothing_past_a_limit);
  return suite;
}

GST_CHECK_MAIN (anydevice)
