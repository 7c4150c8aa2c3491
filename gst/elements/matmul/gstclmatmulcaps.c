/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclmatmulcaps.h"

#include "gst/matrix/gstmatrix.h"

#define TYPICAL_AUDIO_FRAMES 1024
#define MAX_DEFAULT_LAYOUT 8
#define COLORS 3

static gboolean
is_audio (const GstStructure *structure)
{
  return gst_structure_has_name (structure, "audio/x-raw");
}

static gboolean
read_tensors (GstCLMatmulProblem *problem, const GstCaps *caps, GError **error)
{
  GstMatrixInfo *a = &problem->product;

  if (!gst_matrix_info_from_caps (a, caps, error))
    return FALSE;
  gst_cl_layout_from_matrix_info (&problem->params.input, a);
  problem->params.type = a->type;
  return TRUE;
}

/* GstAudioInfo would refuse many channels without a mask. */
static gboolean
read_audio (GstCLMatmulProblem *problem, const GstStructure *structure,
    GError **error)
{
  const gchar *name = gst_structure_get_string (structure, "format");
  gint channels = 0;

  if (name == NULL ||
      !gst_structure_get_int (structure, "channels", &channels)) {
    g_set_error_literal (error, GST_CL_ERROR, GST_CL_ERROR_DATA,
        "The audio caps lack a format or a number of channels. Set both.");
    return FALSE;
  }

  const GstAudioFormatInfo *format =
      gst_audio_format_get_info (gst_audio_format_from_string (name));
  if (GST_AUDIO_FORMAT_INFO_IS_INTEGER (format))
    problem->params.type =
        format->width == 16 ? GST_MATRIX_TYPE_INT16 : GST_MATRIX_TYPE_INT32;
  else if (format->width == 64)
    problem->params.type = GST_MATRIX_TYPE_FLOAT64;
  problem->params.any_rows = TRUE;
  gst_cl_layout_init_matrix (&problem->params.input, channels,
      TYPICAL_AUDIO_FRAMES, 1, format->width / 8);
  return TRUE;
}

gsize
gst_cl_matmul_get_frame_size (const GstCaps *caps)
{
  const GstStructure *structure = gst_caps_get_structure (caps, 0);
  GstCLMatmulProblem problem = { 0 };

  return is_audio (structure) && read_audio (&problem, structure, NULL)
      ? problem.params.input.planes[0].stride
      : 0;
}

static gboolean
read_a (GstCLMatmulProblem *problem, const GstCaps *caps, GError **error)
{
  const GstStructure *structure = gst_caps_get_structure (caps, 0);

  if (gst_matrix_caps_is_matrix (caps))
    return read_tensors (problem, caps, error);
  problem->media =
      is_audio (structure) ? GST_CL_MEDIA_AUDIO : GST_CL_MEDIA_VIDEO;
  return is_audio (structure)
      ? read_audio (problem, structure, error)
      : gst_cl_layout_from_caps (&problem->params.input, caps, error);
}

static gboolean
refuse_shapes (const GstCLMatmulProblem *problem, const GstMatrixInfo *b,
    const gchar *advice, GError **error)
{
  g_autofree gchar *b_shape = gst_matrix_info_describe_shape (b);
  g_autofree gchar *a_shape = problem->media == GST_CL_MEDIA_TENSORS
      ? gst_matrix_info_describe_shape (&problem->product)
      : problem->media == GST_CL_MEDIA_AUDIO
      ? g_strdup_printf ("%u-channel audio", problem->params.input.width)
      : g_strdup ("video of 3 colors");

  g_set_error (error, GST_MATRIX_ERROR, GST_MATRIX_ERROR_FORMAT,
      "A is %s and B is %s, which do not multiply: %s.", a_shape, b_shape,
      advice);
  return FALSE;
}

static guint
depth_of (const GstCLMatmulProblem *problem)
{
  return problem->params.transpose_a ? problem->params.input.height
                                     : problem->params.input.width;
}

/* Finds n, where @b is as it is stored. */
static gboolean
fit_matrices (GstCLMatmulProblem *problem, const GstMatrixInfo *b,
    GError **error)
{
  GstCLMatmulParams *params = &problem->params;
  const guint k = depth_of (problem);

  params->n = b->dimensions[params->transpose_b];
  if (problem->media == GST_CL_MEDIA_VIDEO)
    return (b->dimensions[0] == COLORS && b->dimensions[1] == COLORS) ||
        refuse_shapes (problem, b, "B must be 3x3", error);
  if (b->dimensions[!params->transpose_b] == k)
    return TRUE;

  g_autofree gchar *advice =
      g_strdup_printf ("B needs %u %s%s, one for each %s%s", k,
          params->transpose_b ? "column" : "row", k > 1 ? "s" : "",
          problem->media == GST_CL_MEDIA_AUDIO ? "channel"
              : params->transpose_a ? "row of A, as that is transposed"
                                    : "column of A",
          params->n == k ? ". It would fit with transpose-b changed" : "");
  return refuse_shapes (problem, b, advice, error);
}

static gboolean
fit_batches (GstCLMatmulProblem *problem, const GstMatrixInfo *b,
    GError **error)
{
  problem->params.b_is_batch = gst_matrix_info_get_batch (b) > 1;
  if (!problem->params.b_is_batch)
    return TRUE;
  if (problem->media != GST_CL_MEDIA_TENSORS)
    return refuse_shapes (problem, b, "B must be a single matrix", error);

  for (guint i = 2; i < GST_MATRIX_MAX_RANK; i++) {
    if (b->dimensions[i] != problem->product.dimensions[i])
      return refuse_shapes (problem, b,
          "B must be a single matrix, or a batch of the same shape as A's",
          error);
  }
  return TRUE;
}

static gboolean
check_bias (const GstCLMatmulProblem *problem,
    const GstCLMatmulSettings *settings, GError **error)
{
  const guint n = problem->params.n;
  const gsize count = settings->bias != NULL
      ? gst_matrix_info_get_count (&settings->bias->info)
      : n;

  if (count != n)
    g_set_error (error, GST_CL_ERROR, GST_CL_ERROR_SETTINGS,
        "bias has %" G_GSIZE_FORMAT " numbers, but the product has %u outputs. "
        "Give one for each, or none.",
        count, n);
  return count == n;
}

/* These two are applied to the sums, which are float32 at least. */
static gboolean
check_scaling (const GstCLMatmulProblem *problem,
    const GstCLMatmulSettings *settings, GError **error)
{
  static const gchar advice[] = "Use a smaller one, or give A a wider type.";
  const GstMatrixType type = problem->params.type == GST_MATRIX_TYPE_FLOAT64
      ? GST_MATRIX_TYPE_FLOAT64
      : GST_MATRIX_TYPE_FLOAT32;
  const GstMatrix *bias = settings->bias;
  GstMatrixInfo one;

  gst_matrix_info_init (&one, GST_MATRIX_TYPE_FLOAT64, 1, 1);
  return gst_matrix_check_range (&one, &settings->alpha, type, 1, 0, "alpha",
             advice, error) &&
      (bias == NULL ||
          gst_matrix_check_range (&bias->info, bias->data, type, 1, 0, "bias",
              advice, error));
}

/* A stream's row counts as a vector too, but only where no row would fit. */
static gboolean
is_column (const GstCLMatmulProblem *problem, const GstCLMatrixB *b)
{
  if (!b->is_streamed)
    return b->info.stated_rank == 1;
  return !problem->params.transpose_b &&
      gst_matrix_info_get_count (&b->info) == b->info.dimensions[0] &&
      b->info.dimensions[0] == depth_of (problem);
}

gboolean
gst_cl_matmul_problem_init (GstCLMatmulProblem *problem, const GstCaps *a_caps,
    const GstCLMatrixB *b, const GstCLMatmulSettings *settings, GError **error)
{
  GstCLMatmulParams *params = &problem->params;
  GstMatrixInfo stored = b->info;

  *problem = (GstCLMatmulProblem){ .params.type = GST_MATRIX_TYPE_FLOAT32,
    .params.precision = settings->precision };
  if (!read_a (problem, a_caps, error))
    return FALSE;

  const gboolean is_tensors = problem->media == GST_CL_MEDIA_TENSORS;
  if (settings->transpose_a && !is_tensors) {
    g_set_error_literal (error, GST_CL_ERROR, GST_CL_ERROR_SETTINGS,
        "transpose-a is set, but only tensors can be transposed. Unset it, or "
        "put matrixparse before clmatmul.");
    return FALSE;
  }

  /* Audio and video have a row for each output. Tensors take a vector, which
   * is held as a row, as a column. */
  params->transpose_a = settings->transpose_a;
  params->transpose_b = settings->transpose_b == is_tensors;
  if (is_tensors && is_column (problem, b))
    gst_matrix_info_init (&stored, stored.type, 1, stored.dimensions[0]);
  if (!fit_matrices (problem, &stored, error) ||
      !fit_batches (problem, &stored, error) ||
      !check_bias (problem, settings, error) ||
      !check_scaling (problem, settings, error))
    return FALSE;
  if (!is_tensors)
    return TRUE;

  if (params->transpose_a)
    problem->product.dimensions[1] = problem->product.dimensions[0];
  problem->product.dimensions[0] = params->n;
  return gst_matrix_info_check_size (&problem->product, error);
}

/* With integer audio, B is float32 at least. */
GstMatrixType
gst_cl_matmul_problem_get_b_type (const GstCLMatmulProblem *problem)
{
  return problem->params.type < GST_MATRIX_TYPE_FLOAT16
      ? GST_MATRIX_TYPE_FLOAT32
      : problem->params.type;
}

static guint64
choose_channel_mask (const GstCLMatmulProblem *problem, const GstCaps *a_caps)
{
  const guint channels = problem->params.n;
  guint64 mask = 0;

  if (channels == problem->params.input.width) {
    /* Two channels without a mask are stereo, and more are unpositioned. */
    if (gst_structure_get (gst_caps_get_structure (a_caps, 0), "channel-mask",
            GST_TYPE_BITMASK, &mask, NULL) ||
        channels > 2)
      return mask;
  }
  return channels <= MAX_DEFAULT_LAYOUT
      ? gst_audio_channel_get_fallback_mask ((gint) channels)
      : 0;
}

GstCaps *
gst_cl_matmul_problem_negotiate (const GstCLMatmulProblem *problem,
    const GstCaps *a_caps, GstPad *srcpad, GError **error)
{
  g_autoptr (GstCaps) product = problem->media == GST_CL_MEDIA_TENSORS
      ? gst_matrix_info_to_caps (&problem->product,
            gst_structure_get_value (gst_caps_get_structure (a_caps, 0),
                "framerate"))
      : gst_caps_copy (a_caps);

  if (problem->media == GST_CL_MEDIA_AUDIO) {
    gst_caps_set_simple (product, "channels", G_TYPE_INT,
        (gint) problem->params.n, NULL);
    gst_structure_remove_field (gst_caps_get_structure (product, 0),
        "channel-mask");
  }

  g_autoptr (GstCaps) offer = gst_cl_caps_in_both_memories (product);
  GstCaps *caps = gst_matrix_caps_negotiate (srcpad, offer, error);
  if (caps == NULL || problem->media != GST_CL_MEDIA_AUDIO ||
      gst_structure_has_field (gst_caps_get_structure (caps, 0),
          "channel-mask"))
    return caps;

  const guint64 mask = choose_channel_mask (problem, a_caps);
  if (mask != 0 || problem->params.n > 1) {
    caps = gst_caps_make_writable (caps);
    gst_caps_set_simple (caps, "channel-mask", GST_TYPE_BITMASK, mask, NULL);
  }
  return caps;
}

static GstCaps *
map_caps (const GstCaps *caps, GstCLMatmulNeeds needs, GstCaps *filter)
{
  static GstStaticCaps all = GST_STATIC_CAPS (GST_CL_MATMUL_CAPS);
  static GstStaticCaps narrow =
      GST_STATIC_CAPS (GST_CL_MATMUL_CAPS_WITHOUT_FLOAT64);
  const guint channels = needs.channels;
  g_autoptr (GstCaps) template =
      gst_static_caps_get (needs.lacks_float64 ? &narrow : &all);
  g_autoptr (GstCaps) known =
      gst_caps_make_writable (gst_caps_intersect_full ((GstCaps *) caps,
          template, GST_CAPS_INTERSECT_FIRST));

  for (guint i = 0; i < gst_caps_get_size (known); i++) {
    GstStructure *structure = gst_caps_get_structure (known, i);

    gst_structure_remove_fields (structure, "dimensions", "channel-mask", NULL);
    if (is_audio (structure) && channels > 0 && channels <= G_MAXINT)
      gst_structure_set (structure, "channels", G_TYPE_INT, (gint) channels,
          NULL);
    else if (is_audio (structure))
      gst_structure_set (structure, "channels", GST_TYPE_INT_RANGE, 1, G_MAXINT,
          NULL);
  }

  g_autoptr (GstCaps) mapped = gst_cl_caps_in_both_memories (known);
  return filter != NULL
      ? gst_caps_intersect_full (filter, mapped, GST_CAPS_INTERSECT_FIRST)
      : g_steal_pointer (&mapped);
}

GstCaps *
gst_cl_matmul_caps_with_any_b (const GstCaps *caps, GstCLMatmulNeeds needs,
    GstCaps *filter)
{
  GstCaps *fitting = map_caps (caps, needs, filter);

  if (filter != NULL && !gst_caps_is_empty (fitting))
    return fitting;
  /* Caps that cannot meet the needs are let through, so that an error can say
   * why. */
  return gst_caps_merge (fitting,
      map_caps (caps, (GstCLMatmulNeeds){ 0 }, filter));
}
