/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The limits and features of a device, as plain data.
 *
 * Every tiling decision is made from this struct alone, so a test can describe
 * a device that it does not have.
 */
#pragma once

#include <glib.h>

/* The smallest transaction of a GPU's global memory, in bytes. */
#define GST_CL_SECTOR_SIZE 32

/* No kernel can use more registers than this in one work-item. */
#define GST_CL_MAX_REGISTERS 256

typedef enum
{
  /* The work-items of a work-group share a tile in local memory. */
  GST_CL_FAMILY_GPU,
  /* One work-item owns a cache-sized tile and uses wide vectors. */
  GST_CL_FAMILY_CPU,
} GstCLKernelFamily;

typedef struct
{
  gchar name[128];
  GstCLKernelFamily family;
  guint compute_units;
  /* Floats in one vector register. */
  guint vector_width;
  /* The 32-bit registers that one work-item may fill with its data. */
  guint64 item_registers;
  guint cache_line;
  /* 0, or the largest tile size that a default plan starts at. Tuning may go
   * beyond it. */
  guint64 preferred_tile;

  guint64 local_memory;
  /* Local memory is on-chip, and is divided among the resident work-groups. */
  gboolean local_memory_dedicated;
  guint64 work_group_size;
  /* The maximum work-item size in dimension 0. All our work-groups are
   * one-dimensional. */
  guint64 max_work_items_x;

  guint64 max_alloc;
  /* The alignment at which the device uses host memory without a copy. */
  guint host_alignment;
  gboolean unified_memory;

  gboolean images;
  guint64 image_width;
  guint64 image_height;
  gboolean fp64;
  /* NVIDIA's compute capability, such as 90, for inline PTX. 0 on other
   * devices. */
  guint compute_capability;
} GstCLLimits;

/* Whether a work-item has fewer registers than a 5x5 window or unrolled taps
 * need, as on Intel's GPUs. */
static inline gboolean
gst_cl_has_few_registers (const GstCLLimits *limits)
{
  return limits->item_registers < 128;
}

/* Applies @text, in the syntax of GST_CL_LIMITS. It never raises a limit. */
gboolean gst_cl_limits_lower (GstCLLimits *limits, const gchar *text,
    GError **error);

/* Fails if one buffer of @size bytes is too large. @what names the buffer. */
gboolean gst_cl_limits_check_alloc (const GstCLLimits *limits, guint64 size,
    const gchar *what, GError **error);

/* Fails if the device cannot create an image of @size. In the message, @who
 * names what needs the image and @advice says what to do. */
gboolean gst_cl_limits_check_image (const GstCLLimits *limits,
    const gsize size[2], const gchar *who, const gchar *advice, GError **error);

const gchar *gst_cl_family_name (GstCLKernelFamily family);
