/* SPDX-License-Identifier: LGPL-2.1-or-later */
/**
 * SECTION:provider-cldeviceprovider
 * @title: cldeviceprovider
 *
 * Lists the OpenCL devices with their limits. The property `device` of each is
 * what the elements' property of that name takes.
 *
 * ## Example
 * |[
 * gst-device-monitor-1.0 Compute/OpenCL
 * ]|
 */

#include "gst/elements/base/gstclallocation.h"
#include "gst/elements/base/gstclelements.h"

#define DEVICE_CLASS "Compute/OpenCL"

G_DECLARE_FINAL_TYPE (GstCLListedDevice, gst_cl_listed_device, GST,
    CL_LISTED_DEVICE, GstDevice)

struct _GstCLListedDevice
{
  GstDevice parent;
};

G_DEFINE_FINAL_TYPE (GstCLListedDevice, gst_cl_listed_device, GST_TYPE_DEVICE)

/* An element reads its device on the way to READY. */
static gboolean
gst_cl_listed_device_reconfigure_element (GstDevice *device,
    GstElement *element)
{
  g_autoptr (GstStructure) properties = gst_device_get_properties (device);

  if (g_signal_lookup ("query-plan", G_OBJECT_TYPE (element)) == 0 ||
      GST_STATE (element) != GST_STATE_NULL)
    return FALSE;
  g_object_set (element, "device",
      gst_structure_get_string (properties, "device"), NULL);
  return TRUE;
}

static GstElement *
gst_cl_listed_device_create_element (GstDevice *device, const gchar *name)
{
  GstElement *element = gst_element_factory_make ("clupload", name);

  if (element != NULL)
    gst_cl_listed_device_reconfigure_element (device, element);
  return element;
}

static void
gst_cl_listed_device_class_init (GstCLListedDeviceClass *klass)
{
  GstDeviceClass *device_class = GST_DEVICE_CLASS (klass);

  device_class->create_element = gst_cl_listed_device_create_element;
  device_class->reconfigure_element = gst_cl_listed_device_reconfigure_element;
}

static void
gst_cl_listed_device_init (GstCLListedDevice *self)
{
}

G_DECLARE_FINAL_TYPE (GstCLDeviceProvider, gst_cl_device_provider, GST,
    CL_DEVICE_PROVIDER, GstDeviceProvider)

struct _GstCLDeviceProvider
{
  GstDeviceProvider parent;
};

G_DEFINE_FINAL_TYPE (GstCLDeviceProvider, gst_cl_device_provider,
    GST_TYPE_DEVICE_PROVIDER)
/* Monitors leave out any lower rank. */
GST_DEVICE_PROVIDER_REGISTER_DECLARE (cldeviceprovider);
GST_DEVICE_PROVIDER_REGISTER_DEFINE (cldeviceprovider, "cldeviceprovider",
    GST_RANK_MARGINAL, gst_cl_device_provider_get_type ())

static GstStructure *
describe (const GstCLDevice *device)
{
  static const gchar *const kinds[] = {
    [GST_CL_DEVICE_DISCRETE_GPU] = "discrete-gpu",
    [GST_CL_DEVICE_INTEGRATED_GPU] = "integrated-gpu",
    [GST_CL_DEVICE_ACCELERATOR] = "accelerator",
    [GST_CL_DEVICE_CPU] = "cpu",
    [GST_CL_DEVICE_SOFTWARE_GPU] = "software-gpu",
  };
  const GstCLLimits *limits = &device->limits;
  g_autofree gchar *indices =
      g_strdup_printf ("%u.%u", device->platform_index, device->device_index);

  /* clang-format off */
  return gst_structure_new ("cl-device",
      "device", G_TYPE_STRING, indices,
      "platform", G_TYPE_STRING, device->platform_name,
      "kind", G_TYPE_STRING, kinds[device->kind],
      "family", G_TYPE_STRING, gst_cl_family_name (limits->family),
      "compute-units", G_TYPE_UINT, limits->compute_units,
      "local-memory", G_TYPE_UINT64, limits->local_memory,
      "work-group-size", G_TYPE_UINT64, limits->work_group_size,
      "max-alloc", G_TYPE_UINT64, limits->max_alloc,
      "images", G_TYPE_BOOLEAN, limits->images,
      "image-width", G_TYPE_UINT64, limits->image_width,
      "image-height", G_TYPE_UINT64, limits->image_height,
      "fp64", G_TYPE_BOOLEAN, limits->fp64,
      "unified-memory", G_TYPE_BOOLEAN, limits->unified_memory, NULL);
  /* clang-format on */
}

static GstDevice *
new_listed_device (GstCLDevice device)
{
  const gchar *lowered = g_getenv ("GST_CL_LIMITS");

  /* If that is malformed, the elements will say so. */
  if (lowered != NULL)
    gst_cl_limits_lower (&device.limits, lowered, NULL);

  g_autoptr (GstStructure) properties = describe (&device);
  g_autoptr (GstCaps) plain =
      gst_caps_from_string ("video/x-raw; other/tensors; audio/x-raw");
  g_autoptr (GstCaps) caps = gst_cl_caps_in_both_memories (plain);

  return g_object_new (gst_cl_listed_device_get_type (), "display-name",
      device.limits.name, "device-class", DEVICE_CLASS, "caps", caps,
      "properties", properties, NULL);
}

static GList *
gst_cl_device_provider_probe (GstDeviceProvider *provider)
{
  g_autoptr (GArray) devices = gst_cl_device_list (NULL);
  GList *listed = NULL;

  for (guint i = 0; i < devices->len; i++)
    listed = g_list_append (listed,
        new_listed_device (g_array_index (devices, GstCLDevice, i)));
  return listed;
}

static void
gst_cl_device_provider_class_init (GstCLDeviceProviderClass *klass)
{
  GstDeviceProviderClass *provider_class = GST_DEVICE_PROVIDER_CLASS (klass);

  provider_class->probe = gst_cl_device_provider_probe;
  gst_device_provider_class_set_static_metadata (provider_class,
      "OpenCL device provider", DEVICE_CLASS,
      "Lists OpenCL devices and their limits", GST_CL_AUTHORS);
}

static void
gst_cl_device_provider_init (GstCLDeviceProvider *self)
{
}
