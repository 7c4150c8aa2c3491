/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "permuted.h"

static guint
rank_of (Shape shape)
{
  guint rank = 0;

  while (shape.sizes[rank] != 0)
    rank++;
  return rank;
}

static gsize
count_of (Shape shape)
{
  gsize count = 1;

  for (guint i = 0; shape.sizes[i] != 0; i++)
    count *= shape.sizes[i];
  return count;
}

static gsize
size_of (const gchar *type)
{
  return g_ascii_strtoull (strpbrk (type, "1368"), NULL, 10) / 8;
}

/* As caps spell it when nobody asks for more. */
static gchar *
dimensions_of (Shape shape)
{
  const guint rank = rank_of (shape);
  GString *text = g_string_new (NULL);
  guint first = 0;

  while (rank - first > 2 && shape.sizes[first] == 1)
    first++;
  for (guint i = rank; i > first; i--)
    g_string_append_printf (text, i < rank ? ":%u" : "%u", shape.sizes[i - 1]);
  return g_string_free (text, FALSE);
}

void
set_tensor_caps (Rig *rig, const gchar *type, Shape shape)
{
  g_autofree gchar *dimensions = dimensions_of (shape);
  g_autofree gchar *caps =
      g_strdup_printf (TENSOR_CAPS ("%s", "%s"), type, dimensions);

  gst_harness_set_src_caps_str (rig->harness, caps);
}

/* Element i of the output must be element @sources[i] of the input. */
static void
check_elements (Rig *rig, const gchar *type, Shape shape, Shape result,
    const gsize *sources, const gchar *what)
{
  const gsize size = size_of (type);
  g_autofree gchar *dimensions = dimensions_of (result);
  g_autoptr (GstBuffer) input = random_buffer (count_of (shape) * size);
  GstMapInfo from;
  GstMapInfo to;

  set_tensor_caps (rig, type, shape);
  g_autoptr (GstBuffer) output = rig_process (rig, gst_buffer_ref (input));
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (rig->harness->sinkpad);
  assert_equals_string (gst_structure_get_string (gst_caps_get_structure (caps,
                                                      0),
                            "dimensions"),
      dimensions);

  fail_unless (gst_buffer_map (input, &from, GST_MAP_READ));
  fail_unless (gst_buffer_map (output, &to, GST_MAP_READ));
  assert_equals_uint64 (to.size, from.size);
  for (gsize i = 0; i < to.size / size; i++) {
    if (memcmp (to.data + i * size, from.data + sources[i] * size, size) != 0)
      ck_abort_msg ("%s, %s to %s: element %zu differs", type, what, dimensions,
          i);
  }
  gst_buffer_unmap (output, &to);
  gst_buffer_unmap (input, &from);
}

void
check_axes (Rig *rig, const gchar *type, Shape shape, const gchar *axes)
{
  const guint rank = rank_of (shape);
  const guint kept = rank - (strlen (axes) + 1) / 2;
  const gsize count = count_of (shape);
  g_autofree gsize *sources = g_new0 (gsize, count);
  Shape result = shape;
  gsize repeat = 1;

  for (guint i = rank; i-- > 0;) {
    const guint axis = i < kept ? i : kept + axes[(gsize) 2 * (i - kept)] - '0';
    gsize stride = 1;

    for (guint j = axis + 1; j < rank; j++)
      stride *= shape.sizes[j];
    result.sizes[i] = shape.sizes[axis];
    for (gsize j = 0; j < count; j++)
      sources[j] += j / repeat % result.sizes[i] * stride;
    repeat *= result.sizes[i];
  }

  g_object_set (rig->element, "axes", axes, NULL);
  check_elements (rig, type, shape, result, sources, axes);
}

void
check_direction (Rig *rig, const gchar *type, Shape shape,
    GstVideoOrientationMethod direction)
{
  const guint rank = rank_of (shape);
  const guint rows = shape.sizes[rank - 2];
  const guint columns = shape.sizes[rank - 1];
  const gsize area = (gsize) rows * columns;
  const gsize count = count_of (shape);
  g_autofree gsize *sources = g_new0 (gsize, count);
  g_autofree gchar *what = g_strdup_printf ("direction %d", direction);
  Shape result = shape;

  if (swaps_axes (direction)) {
    result.sizes[rank - 2] = columns;
    result.sizes[rank - 1] = rows;
  }
  gsize *next = sources;
  for (guint row = 0; row < result.sizes[rank - 2]; row++) {
    for (guint column = 0; column < result.sizes[rank - 1]; column++) {
      guint x = column;
      guint y = row;

      source_of (direction, columns, rows, &x, &y);
      *next++ = (gsize) y * columns + x;
    }
  }
  for (gsize i = area; i < count; i++)
    sources[i] = sources[i - area] + area;

  g_object_set (rig->element, "axes", NULL, "video-direction", direction, NULL);
  check_elements (rig, type, shape, result, sources, what);
}
