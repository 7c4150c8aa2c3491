/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finding OpenCL devices and choosing among them. Thread-safe. */
#pragma once

#include "gstclstatus.h"
#include "gstcllimits.h"

/* In order of preference. */
typedef enum
{
  GST_CL_DEVICE_DISCRETE_GPU,
  GST_CL_DEVICE_INTEGRATED_GPU,
  GST_CL_DEVICE_ACCELERATOR,
  GST_CL_DEVICE_CPU,
  GST_CL_DEVICE_SOFTWARE_GPU,
} GstCLDeviceKind;

typedef struct
{
  cl_platform_id platform;
  cl_device_id id;
  guint platform_index;
  guint device_index;
  gchar platform_name[128];
  GstCLDeviceKind kind;
  GstCLLimits limits;
} GstCLDevice;

/* Returns the GstCLDevice of every usable device on every platform. If a driver
 * fails, @error is set and the others' devices are still returned. */
GArray *gst_cl_device_list (GError **error);

/* Describes @id. A sub-device gets the indices of its root device. */
gboolean gst_cl_device_describe (GstCLDevice *device, cl_device_id id,
    GError **error);

GstCLDeviceKind gst_cl_device_classify (cl_device_type type,
    const GstCLLimits *limits);

guint gst_cl_device_register_budget (cl_device_type type, cl_uint vendor);

/* Whether @choice, a value of the device property, asks for automatic
 * selection. */
gboolean gst_cl_device_choice_is_auto (const gchar *choice);

gboolean gst_cl_device_matches (const GstCLDevice *device, const gchar *choice);

/* Returns the best of @devices that matches @choice. */
const GstCLDevice *gst_cl_device_choose (const GstCLDevice *devices,
    guint n_devices, const gchar *choice, GError **error);
