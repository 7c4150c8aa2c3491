/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstcltensorcaps.h"

#include "gst/cl/gstclerror.h"
#include "gst/elements/base/gstclallocation.h"
#include "gstclscaling.h"

#define RANK 4

/* In the order of preference. */
static const GstMatrixType types[] = { GST_MATRIX_TYPE_FLOAT32,
  GST_MATRIX_TYPE_FLOAT16, GST_MATRIX_TYPE_UINT8, GST_MATRIX_TYPE_INT8 };

/* The dimension that each is in caps, which start with the innermost. The batch
 * is the last. */
static const struct
{
  guint width;
  guint height;
  guint channels;
} axes[] = {
  [GST_CL_TENSOR_LAYOUT_CHW] = { 0, 1, 2 },
  [GST_CL_TENSOR_LAYOUT_HWC] = { 1, 2, 0 },
};

GstCaps *
gst_cl_tensor_caps_map (GstPadDirection direction, const GstCaps *caps)
{
  static GstStaticCaps tensors = GST_STATIC_CAPS (GST_MATRIX_CAPS_MAKE (""));
  static GstStaticCaps video =
      GST_STATIC_CAPS (GST_VIDEO_CAPS_MAKE (GST_CL_CONVERT_FORMATS));
  GstCaps *mapped = gst_caps_new_empty ();

  for (guint i = 0; i < gst_caps_get_size (caps); i++) {
    const GValue *framerate =
        gst_structure_get_value (gst_caps_get_structure (caps, i), "framerate");
    GstCaps *one = gst_caps_make_writable (
        gst_static_caps_get (direction == GST_PAD_SINK ? &tensors : &video));

    if (framerate != NULL)
      gst_caps_set_value (one, "framerate", framerate);
    mapped = gst_caps_merge (mapped, one);
  }
  return mapped;
}

static guint
count_channels (const GstCLTensorShape *shape)
{
  return shape->channels == GST_CL_CHANNELS_GRAY ? 1 : 3;
}

static GstMatrixInfo
info_of (const GstCLTensorShape *shape)
{
  GstMatrixInfo info;

  gst_matrix_info_init (&info, shape->type, 1, 1);
  info.dimensions[axes[shape->layout].width] = shape->width;
  info.dimensions[axes[shape->layout].height] = shape->height;
  info.dimensions[axes[shape->layout].channels] = count_channels (shape);
  info.dimensions[RANK - 1] = shape->batch_size;
  info.stated_rank = RANK;
  return info;
}

/* Returns FALSE if @taken, which is one structure, leaves the shape open. */
static gboolean
read_dimensions (GstMatrixInfo *info, const GstCaps *taken)
{
  g_autoptr (GstCaps) typed = gst_caps_copy (taken);

  gst_caps_set_simple (typed, "types", G_TYPE_STRING, "uint8", NULL);
  return gst_matrix_info_from_caps (info, typed, NULL);
}

static GstCLTensorShape
with_size (GstCLTensorShape shape, const GstCaps *input, const GstCaps *taken)
{
  const GstCLPictureSize frame = gst_cl_picture_size_from_caps (input, NULL);
  GstMatrixInfo info;
  const gboolean is_given = read_dimensions (&info, taken);

  if (shape.width == 0)
    shape.width = is_given ? info.dimensions[axes[shape.layout].width]
                           : (guint) frame.width;
  if (shape.height == 0)
    shape.height = is_given ? info.dimensions[axes[shape.layout].height]
                            : (guint) frame.height;
  return shape;
}

/* Returns NULL unless @taken has @shape. */
static GstCaps *
caps_within (const GstCLTensorShape *shape, const GstCaps *input,
    GstCaps *taken)
{
  const GstMatrixInfo info = info_of (shape);
  g_autoptr (GstCaps) plain = gst_matrix_info_to_caps (&info,
      gst_structure_get_value (gst_caps_get_structure (input, 0), "framerate"));
  g_autoptr (GstCaps) offer = gst_cl_caps_in_both_memories (plain);
  g_autoptr (GstCaps) common = gst_matrix_caps_choose (offer, taken);

  return gst_caps_is_empty (common)
      ? NULL
      : gst_caps_fixate (g_steal_pointer (&common));
}

/* Returns the properties that keep @shape from being @taken. */
static const gchar *
find_conflict (const GstCLTensorShape *shape, const GstCaps *taken)
{
  const GstMatrixInfo ours = info_of (shape);
  GstMatrixInfo theirs;

  if (!read_dimensions (&theirs, taken))
    return "type";

#define DIFFERS(axis) (ours.dimensions[axis] != theirs.dimensions[axis])
  if (DIFFERS (axes[shape->layout].channels))
    return theirs.dimensions[axes[!shape->layout].channels] ==
            count_channels (shape)
        ? "layout"
        : "channels or layout";
  if (DIFFERS (axes[shape->layout].width))
    return "width";
  if (DIFFERS (axes[shape->layout].height))
    return "height";
  return DIFFERS (RANK - 1) ||
          gst_matrix_info_count_dimensions (&theirs, RANK) > RANK
      ? "batch-size"
      : "type";
}

static void
refuse_shape (GstCLTensorShape shape, const GstCaps *input,
    const GstCaps *choices, GError **error)
{
  if (gst_caps_is_empty (choices)) {
    g_set_error_literal (error, GST_CL_ERROR, GST_CL_ERROR_DATA,
        "Downstream takes no single static tensor at the input's framerate. "
        "Change its caps.");
    return;
  }

  g_autoptr (GstCaps) first = gst_caps_copy_nth (choices, 0);
  g_autofree gchar *wanted = gst_caps_to_string (first);

  shape = with_size (shape, input, first);
  g_set_error (error, GST_CL_ERROR, GST_CL_ERROR_SETTINGS,
      "The tensor's %s does not suit downstream, which takes \"%.300s\". Set "
      "that property to match.",
      find_conflict (&shape, first), wanted);
}

static gboolean
check_size (const GstCLTensorShape *shape, GError **error)
{
  if (MAX (shape->width, shape->height) <= GST_CL_MAX_TENSOR_LENGTH)
    return TRUE;

  g_set_error (error, GST_CL_ERROR, GST_CL_ERROR_LIMIT,
      "A tensor of %ux%u is past the limit of %d on a side. Set a smaller "
      "width and height.",
      shape->width, shape->height, GST_CL_MAX_TENSOR_LENGTH);
  return FALSE;
}

/* As gst_cl_tensor_caps_choose(), for a @shape that has a type. Plain caps come
 * first, which every stock element links to. */
static GstCaps *
choose_size (GstCLTensorShape *shape, const GstCaps *input,
    const GstCaps *choices)
{
  for (gint on_device = FALSE; on_device <= TRUE; on_device++) {
    for (guint i = 0; i < gst_caps_get_size (choices); i++) {
      if (gst_cl_caps_have_feature (choices, i) != on_device)
        continue;

      g_autoptr (GstCaps) taken = gst_caps_copy_nth (choices, i);
      const GstCLTensorShape sized = with_size (*shape, input, taken);
      GstCaps *caps = caps_within (&sized, input, taken);

      if (caps != NULL) {
        *shape = sized;
        return caps;
      }
    }
  }
  return NULL;
}

GstCaps *
gst_cl_tensor_caps_choose (GstCLTensorShape *shape, const GstCaps *input,
    GstCaps *allowed, GError **error)
{
  g_autoptr (GstCaps) choices = gst_matrix_caps_unfold (gst_caps_ref (allowed));

  for (guint i = 0; i < G_N_ELEMENTS (types); i++) {
    GstCLTensorShape chosen = *shape;

    if (shape->type != GST_MATRIX_TYPE_UNKNOWN && shape->type != types[i])
      continue;
    chosen.type = types[i];

    g_autoptr (GstCaps) caps = choose_size (&chosen, input, choices);
    if (caps != NULL) {
      *shape = chosen;
      return check_size (shape, error) ? g_steal_pointer (&caps) : NULL;
    }
  }
  refuse_shape (*shape, input, choices, error);
  return NULL;
}

GstCaps *
gst_cl_tensor_shape_to_frame_caps (const GstCLTensorShape *shape)
{
  static const gchar *const formats[][2] = {
    [GST_CL_CHANNELS_RGB] = { "RGBP", "RGB" },
    [GST_CL_CHANNELS_BGR] = { "BGRP", "BGR" },
    [GST_CL_CHANNELS_GRAY] = { "GRAY8", "GRAY8" },
  };

  return gst_caps_new_simple ("video/x-raw", "format", G_TYPE_STRING,
      formats[shape->channels][shape->layout], "width", G_TYPE_INT,
      (gint) shape->width, "height", G_TYPE_INT, (gint) shape->height, NULL);
}
