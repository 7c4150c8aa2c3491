/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstcldevice.h"

#include <CL/cl_ext.h>
#include <string.h>

#define INTEL_VENDOR_ID 0x8086
#define NVIDIA_VENDOR_ID 0x10de
/* Queries of the cl_nv_device_attribute_query extension. */
#define COMPUTE_CAPABILITY_MAJOR 0x4000
#define COMPUTE_CAPABILITY_MINOR 0x4001
/* The alignment that malloc() gives and every kernel's arguments need. */
#define MIN_HOST_ALIGNMENT 16

/* Returns whether @status is CL_SUCCESS. Stores the first real failure in
 * @failure; a status that only means "there is no such thing" is not one. */
static gboolean
record_status (cl_int status, cl_int *failure)
{
  if (*failure == CL_SUCCESS && status != CL_INVALID_VALUE &&
      status != CL_DEVICE_NOT_FOUND && status != CL_PLATFORM_NOT_FOUND_KHR)
    *failure = status;
  return status == CL_SUCCESS;
}

typedef struct
{
  cl_device_id id;
  cl_int failure;
} DeviceQuery;

static gboolean
query_info (DeviceQuery *device, cl_device_info name, gsize size,
    gpointer answer, size_t *answer_size)
{
  return record_status (clGetDeviceInfo (device->id, name, size, answer,
                            answer_size),
      &device->failure);
}

/* Returns 0 for a value that the driver does not know. Drivers answer with four
 * or eight bytes, depending on the query and on the width of their size_t. */
static guint64
query_uint (DeviceQuery *device, cl_device_info name)
{
  union
  {
    cl_ulong wide;
    cl_uint narrow;
  } value = { 0 };
  size_t size = 0;

  if (!query_info (device, name, sizeof value, &value, &size))
    return 0;
  return size == sizeof value.narrow ? value.narrow : value.wide;
}

static void
store_name (gchar *name, gsize size, gchar *reported)
{
  g_autofree gchar *valid = g_utf8_make_valid (g_strstrip (reported), -1);
  const gchar *end;

  g_strlcpy (name, valid, size);
  if (!g_utf8_validate (name, -1, &end))
    name[end - name] = '\0';
}

static gboolean
contains (const gchar *name, const gchar *part)
{
  g_autofree gchar *lower_name = g_ascii_strdown (name, -1);
  g_autofree gchar *lower_part = g_ascii_strdown (part, -1);

  return strstr (lower_name, lower_part) != NULL;
}

/* OpenCL has no query for the register count. Intel's work-items have at most
 * 128, of which addresses and messages take about a quarter. AMD keeps those
 * separately and allows 256, but above 128 gfx9 cannot run a second wavefront
 * to hide latency. A CPU's vendor says nothing: PoCL 3.1 gives Intel's for
 * AMD's too. */
guint
gst_cl_device_register_budget (cl_device_type type, cl_uint vendor)
{
  if (vendor == NVIDIA_VENDOR_ID)
    return GST_CL_MAX_REGISTERS;
  return vendor == INTEL_VENDOR_ID && (type & CL_DEVICE_TYPE_GPU) ? 96 : 128;
}

GstCLDeviceKind
gst_cl_device_classify (cl_device_type type, const GstCLLimits *limits)
{
  static const gchar *const software[] = { "llvmpipe", "softpipe",
    "swiftshader", "oclgrind", "basic render" };

  for (guint i = 0; i < G_N_ELEMENTS (software); i++) {
    if (contains (limits->name, software[i]))
      return GST_CL_DEVICE_SOFTWARE_GPU;
  }
  if (type & CL_DEVICE_TYPE_GPU)
    return limits->unified_memory ? GST_CL_DEVICE_INTEGRATED_GPU
                                  : GST_CL_DEVICE_DISCRETE_GPU;
  return type & CL_DEVICE_TYPE_CPU ? GST_CL_DEVICE_CPU
                                   : GST_CL_DEVICE_ACCELERATOR;
}

static void
read_limits (DeviceQuery *device, cl_device_type type, GstCLLimits *limits)
{
  gchar name[1024] = "";
  size_t work_items[16] = { 0 };
  const cl_uint compute_units =
      query_uint (device, CL_DEVICE_MAX_COMPUTE_UNITS);
  const cl_uint cache_line =
      query_uint (device, CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE);
  const cl_device_local_mem_type local_type =
      query_uint (device, CL_DEVICE_LOCAL_MEM_TYPE);
  const cl_uint base_alignment =
      query_uint (device, CL_DEVICE_MEM_BASE_ADDR_ALIGN) / 8;

  query_info (device, CL_DEVICE_MAX_WORK_ITEM_SIZES, sizeof work_items,
      work_items, NULL);
  query_info (device, CL_DEVICE_NAME, sizeof name - 1, name, NULL);
  *limits = (GstCLLimits){
    /* Simulators claim every type at once. */
    .family = (type & CL_DEVICE_TYPE_CPU) && !(type & CL_DEVICE_TYPE_GPU)
        ? GST_CL_FAMILY_CPU
        : GST_CL_FAMILY_GPU,
    .compute_units = MAX (compute_units, 1),
    .vector_width = query_uint (device, CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT),
    .item_registers = gst_cl_device_register_budget (type,
        query_uint (device, CL_DEVICE_VENDOR_ID)),
    /* Devices without a cache report 0. */
    .cache_line = 1U << (g_bit_storage (CLAMP (cache_line, 64, 256)) - 1),
    .local_memory = query_uint (device, CL_DEVICE_LOCAL_MEM_SIZE),
    .local_memory_dedicated = local_type == CL_LOCAL,
    .work_group_size = query_uint (device, CL_DEVICE_MAX_WORK_GROUP_SIZE),
    .max_work_items_x = work_items[0],
    .max_alloc = query_uint (device, CL_DEVICE_MAX_MEM_ALLOC_SIZE),
    .host_alignment = MAX (base_alignment, MIN_HOST_ALIGNMENT),
    .unified_memory = query_uint (device, CL_DEVICE_HOST_UNIFIED_MEMORY) != 0,
    .images = query_uint (device, CL_DEVICE_IMAGE_SUPPORT) != 0,
    .image_width = query_uint (device, CL_DEVICE_IMAGE2D_MAX_WIDTH),
    .image_height = query_uint (device, CL_DEVICE_IMAGE2D_MAX_HEIGHT),
    .fp64 = query_uint (device, CL_DEVICE_DOUBLE_FP_CONFIG) != 0,
  };
  if (query_uint (device, CL_DEVICE_VENDOR_ID) == NVIDIA_VENDOR_ID)
    limits->compute_capability =
        10 * query_uint (device, COMPUTE_CAPABILITY_MAJOR) +
        query_uint (device, COMPUTE_CAPABILITY_MINOR);
  store_name (limits->name, sizeof limits->name, name);
  /* A CPU does not need the larger alignment that its driver reports. */
  if (gst_cl_device_classify (type, limits) == GST_CL_DEVICE_CPU)
    limits->host_alignment = MIN_HOST_ALIGNMENT;
}

/* A device is skipped if any query about it fails. */
static void
list_platform (GArray *devices, cl_platform_id platform, guint platform_index,
    cl_int *failure)
{
  gchar name[1024] = "";
  cl_uint count = 0;

  if (!record_status (clGetDeviceIDs (platform, CL_DEVICE_TYPE_ALL, 0, NULL,
                          &count),
          failure))
    return;

  g_autofree cl_device_id *ids = g_new (cl_device_id, count);
  if (!record_status (clGetDeviceIDs (platform, CL_DEVICE_TYPE_ALL, count, ids,
                          NULL),
          failure) ||
      !record_status (clGetPlatformInfo (platform, CL_PLATFORM_NAME,
                          sizeof name - 1, name, NULL),
          failure))
    return;

  for (guint i = 0; i < count; i++) {
    DeviceQuery query = { .id = ids[i] };
    const cl_device_type type = query_uint (&query, CL_DEVICE_TYPE);
    const gboolean is_usable = query_uint (&query, CL_DEVICE_AVAILABLE) &&
        query_uint (&query, CL_DEVICE_COMPILER_AVAILABLE);
    GstCLDevice device = {
      .platform = platform,
      .id = ids[i],
      .platform_index = platform_index,
      .device_index = i,
    };

    store_name (device.platform_name, sizeof device.platform_name, name);
    if (is_usable)
      read_limits (&query, type, &device.limits);
    device.kind = gst_cl_device_classify (type, &device.limits);
    if (record_status (query.failure, failure) && is_usable)
      g_array_append_val (devices, device);
  }
}

GArray *
gst_cl_device_list (GError **error)
{
  /* Drivers initialise inside these calls, and some crash if two threads do
   * that at once. */
  static GMutex lock;
  GArray *devices = g_array_new (FALSE, FALSE, sizeof (GstCLDevice));
  cl_int failure = CL_SUCCESS;
  cl_uint count = 0;

  g_mutex_lock (&lock);
  if (record_status (clGetPlatformIDs (0, NULL, &count), &failure) &&
      count > 0) {
    g_autofree cl_platform_id *platforms = g_new (cl_platform_id, count);

    if (record_status (clGetPlatformIDs (count, platforms, NULL), &failure)) {
      for (guint i = 0; i < count; i++)
        list_platform (devices, platforms[i], i, &failure);
    }
  }
  g_mutex_unlock (&lock);
  gst_cl_check (failure, "list all devices", error);
  return devices;
}

static cl_device_id
get_root_device (cl_device_id id)
{
  cl_device_id parent = NULL;

  while (clGetDeviceInfo (id, CL_DEVICE_PARENT_DEVICE, sizeof parent, &parent,
             NULL) == CL_SUCCESS &&
      parent != NULL)
    id = parent;
  return id;
}

gboolean
gst_cl_device_describe (GstCLDevice *device, cl_device_id id, GError **error)
{
  g_autoptr (GError) failure = NULL;
  g_autoptr (GArray) devices = gst_cl_device_list (&failure);
  cl_device_id root = get_root_device (id);
  DeviceQuery query = { .id = id };

  for (guint i = 0; i < devices->len; i++) {
    *device = g_array_index (devices, GstCLDevice, i);
    if (device->id == root) {
      device->id = id;
      read_limits (&query, query_uint (&query, CL_DEVICE_TYPE),
          &device->limits);
      return gst_cl_check (query.failure, "describe the device", error);
    }
  }
  if (failure != NULL) {
    g_propagate_error (error, g_steal_pointer (&failure));
    return FALSE;
  }
  g_set_error_literal (error, GST_CL_ERROR, GST_CL_ERROR_NO_DEVICE,
      "The OpenCL device is not available, or has no compiler. Choose "
      "another.");
  return FALSE;
}

gboolean
gst_cl_device_choice_is_auto (const gchar *choice)
{
  return choice == NULL || choice[0] == '\0' ||
      g_ascii_strcasecmp (choice, "auto") == 0;
}

static gboolean
parse_indices (const gchar *choice, guint64 *platform, guint64 *device)
{
  g_auto (GStrv) parts = g_strsplit (choice, ".", 2);

  return g_strv_length (parts) == 2 &&
      g_ascii_string_to_unsigned (parts[0], 10, 0, G_MAXUINT, platform, NULL) &&
      g_ascii_string_to_unsigned (parts[1], 10, 0, G_MAXUINT, device, NULL);
}

gboolean
gst_cl_device_matches (const GstCLDevice *device, const gchar *choice)
{
  guint64 platform_index;
  guint64 device_index;

  if (gst_cl_device_choice_is_auto (choice))
    return TRUE;
  if (g_ascii_strcasecmp (choice, "cpu") == 0)
    return device->kind == GST_CL_DEVICE_CPU;
  if (g_ascii_strcasecmp (choice, "gpu") == 0)
    return device->kind != GST_CL_DEVICE_CPU &&
        device->kind != GST_CL_DEVICE_ACCELERATOR;
  if (parse_indices (choice, &platform_index, &device_index))
    return device->platform_index == platform_index &&
        device->device_index == device_index;
  return contains (device->limits.name, choice) ||
      contains (device->platform_name, choice);
}

const GstCLDevice *
gst_cl_device_choose (const GstCLDevice *devices, guint n_devices,
    const gchar *choice, GError **error)
{
  const GstCLDevice *best = NULL;

  if (devices == NULL || n_devices == 0) {
    g_set_error_literal (error, GST_CL_ERROR, GST_CL_ERROR_NO_DEVICE,
        "No OpenCL device was found. Install your GPU's OpenCL driver, or "
        "PoCL (pocl-opencl-icd) to run on the CPU.");
    return NULL;
  }

  for (guint i = 0; i < n_devices; i++) {
    if (gst_cl_device_matches (&devices[i], choice) &&
        (best == NULL || devices[i].kind < best->kind))
      best = &devices[i];
  }
  if (best != NULL)
    return best;

  g_autoptr (GString) present = g_string_new (NULL);
  g_autofree gchar *asked = g_utf8_make_valid (choice, -1);
  for (guint i = 0; i < n_devices; i++) {
    g_string_append_printf (present, "%s%u.%u \"%s\" (%s)", i > 0 ? ", " : "",
        devices[i].platform_index, devices[i].device_index,
        devices[i].limits.name, devices[i].platform_name);
  }
  g_set_error (error, GST_CL_ERROR, GST_CL_ERROR_NO_DEVICE,
      "No OpenCL device matches \"%s\". Use auto, or one of: %s.", asked,
      present->str);
  return NULL;
}
