/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclpasslist.h"

#include "filters/gstclmaskdigits.h"
#include "filters/gstclmoments.h"

/* Between its two passes, a mean of 8-bit samples keeps eight more bits. */
#define INTERMEDIATE_SCALE 256

typedef struct
{
  const GstCLSampleLayout *sample_layout;
  const GstCLFilterSettings *settings;
  const GstCLSelection *selection;
  gboolean sample_image;
  GstCLFilterCode code;
  /* The same for all passes that filter. */
  GstCLAlgorithm algorithm;
  GstCLPlaneFilter filters[GST_CL_MAX_SAMPLE_PLANES];
  /* The planes before this one are filtered, and the others are idle. */
  guint first_idle;
  /* The filter is a blur under a matte, which its own pass applies. */
  gboolean is_matted_blur;
  /* The bit of the alpha lane that weights the colours, or 0. */
  guint alpha_mask;
  /* A later pass overwrites the alpha that the first pass wrote. */
  gboolean replaces_alpha;
  GArray *passes;
} PassList;

static GstCLPassSide
describe_side (const PassList *self, GstCLPassBuffer buffer)
{
  GstCLPassSide side = {
    .buffer = buffer,
    .format = self->sample_layout->format,
    .transposed = buffer == GST_CL_PASS_BUFFER_TRANSPOSED,
    .aligned = buffer == GST_CL_PASS_BUFFER_BETWEEN ||
        buffer == GST_CL_PASS_BUFFER_TRANSPOSED,
    .is_image = buffer == GST_CL_PASS_BUFFER_INPUT && self->sample_image,
  };

  if (side.aligned && self->code.ranks)
    side.format = (GstCLSampleFormat){ .bits = side.format.bits };
  else if (side.transposed)
    side.format =
        (GstCLSampleFormat){ .bits = side.format.bits == 8 ? 16 : 32 };
  return side;
}

/* Returns a pass that copies the planes from @first up to @end. Callers turn it
 * into other kinds. */
static GstCLStencilPass
new_pass (const PassList *self, GstCLPassBuffer from, GstCLPassBuffer to,
    guint first, guint end)
{
  GstCLStencilPass pass = {
    .sample_layout = self->sample_layout,
    .first_plane = first,
    .end_plane = end,
    .kind = GST_CL_STENCIL_COPY,
    .ranks = TRUE,
    .from = describe_side (self, from),
    .to = describe_side (self, to),
  };

  for (guint i = first; i < end; i++) {
    pass.filters[i] = self->filters[i];
    pass.filters[i].coefficients = g_array_copy (self->filters[i].coefficients);
  }
  return pass;
}

/* A kernel cannot index an array of images, so each image gets its own pass. */
static void
add_pass (PassList *self, GstCLStencilPass pass)
{
  const guint end = pass.end_plane;

  for (; pass.first_plane < end; pass.first_plane = pass.end_plane) {
    pass.end_plane = pass.from.is_image ? pass.first_plane + 1 : end;
    g_array_append_val (self->passes, pass);
  }
}

static void
choose_algorithm (PassList *self, const GstCLAlgorithmOptions *options)
{
  const GstCLFilterWork work = { self->sample_layout, &self->code,
    self->filters, self->first_idle, self->is_matted_blur };

  self->algorithm = gst_cl_algorithm_choose (&work, options);

  const GstCLStencilKind kind = self->algorithm.kind;
  if (kind == GST_CL_STENCIL_COLUMNS && self->code.columns_source != NULL)
    self->code.sources[0] = self->code.columns_source;
  /* These algorithms are the whole filter. */
  if (kind == GST_CL_STENCIL_BIT_PLANES || kind == GST_CL_STENCIL_TENSOR_CORES)
    self->code.sources[0] = NULL;
  for (guint i = 0; kind == GST_CL_STENCIL_TENSOR_CORES && i < self->first_idle;
       i++)
    gst_cl_mask_turn_into_digits (&self->filters[i]);
}

static gboolean
has_transparent_border (const PassList *self)
{
  return self->settings->border == GST_CL_BORDER_BLACK &&
      self->settings->components == GST_CL_COMPONENTS_ALL &&
      self->alpha_mask != 0 && self->algorithm.kind != GST_CL_STENCIL_BLOCKS;
}

/* @later is the number of filters that follow this one. */
static GstCLStencilPass
new_filter_pass (const PassList *self, const gchar *source, guint later,
    GstCLPassBuffer from, GstCLPassBuffer to, guint end)
{
  const GstCLBorder border = self->settings->border;
  GstCLStencilPass pass = new_pass (self, from, to, 0, end);

  pass.kind = self->algorithm.kind;
  pass.sources[0] = source;
  pass.sources[1] = self->code.shape_source;
  pass.is_shaped = self->code.is_shaped;
  pass.uses_alpha = self->alpha_mask != 0;
  pass.is_separable = self->algorithm.is_separable;
  pass.ranks = self->code.ranks;
  pass.fixed = self->algorithm.fixed;
  pass.nodes = self->algorithm.nodes;
  pass.compares = self->code.averages && !pass.is_separable;
  pass.uses_matte = self->is_matted_blur;
  pass.fades_alpha = self->is_matted_blur && has_transparent_border (self);
  if (pass.kind != GST_CL_STENCIL_BLOCKS)
    pass.border = border;
  pass.needed_everywhere =
      to != GST_CL_PASS_BUFFER_OUTPUT && border == GST_CL_BORDER_WRAP;

  for (guint i = 0; i < end; i++) {
    for (guint axis = 0; axis < 2; axis++)
      pass.margins[i][axis ^ pass.from.transposed] =
          self->filters[i].taps[axis] / 2 * later;
  }
  return pass;
}

/* Reduces a transposing pass to one axis, which runs down its source's columns.
 */
static void
keep_one_axis (const PassList *self, GstCLStencilPass *pass)
{
  const gboolean is_second = pass->from.transposed;
  const GstCLPassSide *between = is_second ? &pass->from : &pass->to;
  const gfloat sample_scale =
      !pass->ranks && between->format.bits == 16 ? INTERMEDIATE_SCALE : 1;

  for (guint i = 0; i < pass->end_plane; i++) {
    GstCLPlaneFilter *filter = &pass->filters[i];
    gfloat *coefficients = &g_array_index (filter->coefficients, gfloat, 0);

    if (is_second)
      filter->taps[1] = filter->taps[0];
    else
      pass->margins[i][0] += filter->taps[0] / 2;
    filter->taps[0] = 1;

    filter->keep &= ~self->alpha_mask;

    for (guint lane = 0; lane < 4; lane++) {
      /* kernels/stencil/alpha.cl scales the alpha lane itself. */
      const gfloat scale = self->alpha_mask >> lane & 1 ? 1 : sample_scale;

      coefficients[GST_CL_COEFFICIENT_BLACK + lane] *= is_second ? scale : 1;
      coefficients[GST_CL_COEFFICIENT_GAIN + lane] =
          (is_second ? 1 / scale : scale) /
          (gfloat) (pass->nodes != 0 ? 1 : filter->taps[1]);
    }
    if (pass->nodes != 0) {
      const GstCLMomentWindow window = { filter->sigma[!is_second],
        filter->taps[1], pass->nodes };

      g_array_set_size (filter->coefficients, GST_CL_COEFFICIENT_WEIGHTS);
      gst_cl_moments_append_tables (&window, filter->coefficients);
    }
  }
}

static void
add_filter (PassList *self, const gchar *source, guint later,
    GstCLPassBuffer from, GstCLPassBuffer to, guint end)
{
  if (!gst_cl_algorithm_transposes (&self->algorithm)) {
    add_pass (self, new_filter_pass (self, source, later, from, to, end));
    return;
  }

  const GstCLPassBuffer buffers[] = { from, GST_CL_PASS_BUFFER_TRANSPOSED, to };
  for (guint i = 0; i < 2; i++) {
    GstCLStencilPass pass =
        new_filter_pass (self, source, later, buffers[i], buffers[i + 1], end);

    keep_one_axis (self, &pass);
    add_pass (self, pass);
  }
}

static void
reflect_shapes (PassList *self)
{
  for (guint i = 0; i < self->first_idle; i++) {
    GArray *coefficients = self->filters[i].coefficients;
    gfloat *low =
        &g_array_index (coefficients, gfloat, GST_CL_COEFFICIENT_WEIGHTS);
    gfloat *high = &g_array_index (coefficients, gfloat, coefficients->len - 1);

    for (; low < high; low++, high--) {
      const gfloat weight = *low;

      *low = *high;
      *high = weight;
    }
  }
}

static void
copy_alpha (PassList *self, GstCLPassBuffer from)
{
  GstCLStencilPass pass =
      new_pass (self, from, GST_CL_PASS_BUFFER_OUTPUT, 0, 1);

  pass.kind = GST_CL_STENCIL_COPY_ALPHA;
  pass.uses_alpha = TRUE;
  pass.filters[0].taps[0] = pass.filters[0].taps[1] = 1;
  self->replaces_alpha = TRUE;
  add_pass (self, pass);
}

/* A filter has one alpha lane, which holds the colours' weight. In two cases
 * the output's alpha differs from that, and needs extra passes: when a black
 * border must fade it, and when it must be kept through two transposing passes.
 */
static void
add_alpha (PassList *self)
{
  if (has_transparent_border (self)) {
    self->filters[0].keep = 0xf & ~self->alpha_mask;
    self->alpha_mask = 0;
    add_filter (self, self->code.sources[0], 0, GST_CL_PASS_BUFFER_INPUT,
        GST_CL_PASS_BUFFER_BETWEEN, 1);
    copy_alpha (self, GST_CL_PASS_BUFFER_BETWEEN);
  } else if (gst_cl_algorithm_transposes (&self->algorithm) &&
      (self->filters[0].keep & self->alpha_mask) != 0) {
    copy_alpha (self, GST_CL_PASS_BUFFER_INPUT);
  }
}

/* Returns the first plane that still has to be copied or filled. */
static guint
add_filters (PassList *self)
{
  const gchar *const *sources = self->code.sources;

  if (self->first_idle == 0)
    return 0;
  if (sources[1] != NULL) {
    add_filter (self, sources[0], 1, GST_CL_PASS_BUFFER_INPUT,
        GST_CL_PASS_BUFFER_BETWEEN, self->first_idle);
    if (self->code.is_shaped)
      reflect_shapes (self);
    add_filter (self, sources[1], 0, GST_CL_PASS_BUFFER_BETWEEN,
        GST_CL_PASS_BUFFER_OUTPUT, self->first_idle);
    return self->first_idle;
  }

  /* Idle planes share the filter's launch if its tiles suit them. */
  const guint end = self->sample_image || self->is_matted_blur ||
          gst_cl_algorithm_transposes (&self->algorithm) ||
          self->algorithm.kind == GST_CL_STENCIL_BLOCKS
      ? self->first_idle
      : self->sample_layout->n_planes;
  add_filter (self, sources[0], 0, GST_CL_PASS_BUFFER_INPUT,
      GST_CL_PASS_BUFFER_OUTPUT, end);
  if (self->alpha_mask != 0 && !self->is_matted_blur)
    add_alpha (self);
  return end;
}

/* Whether the first pass can limit itself to the regions: it must read the
 * input buffer and write the output, and leave only plane copies to others. */
static gboolean
can_limit_first_pass (const PassList *self)
{
  const GstCLStencilPass *pass =
      &g_array_index (self->passes, GstCLStencilPass, 0);

  return pass->to.buffer == GST_CL_PASS_BUFFER_OUTPUT && !pass->from.is_image &&
      !self->replaces_alpha &&
      !gst_cl_selection_needs_blending (self->selection) &&
      pass->kind != GST_CL_STENCIL_COPY &&
      !(pass->kind == GST_CL_STENCIL_BLOCKS && self->selection->invert);
}

/* Returns a pass that brings the input back into the output, in all samples of
 * the planes before @end. */
static GstCLStencilPass
new_last_pass (const PassList *self, guint end)
{
  GstCLStencilPass pass = new_pass (self, GST_CL_PASS_BUFFER_INPUT,
      GST_CL_PASS_BUFFER_OUTPUT, 0, end);

  for (guint i = 0; i < end; i++) {
    GArray *coefficients = pass.filters[i].coefficients;

    g_array_index (coefficients, gfloat, GST_CL_COEFFICIENT_GAIN) =
        (gfloat) self->selection->feather;
    pass.filters[i] =
        (GstCLPlaneFilter){ .taps = { 1, 1 }, .coefficients = coefficients };
  }
  return pass;
}

/* Adds a last pass that applies the matte to the planes that have changed. */
static void
add_mix (PassList *self)
{
  guint end = self->sample_layout->n_planes;

  while (end > 1 && self->filters[end - 1].keep == 0xf)
    end--;

  GstCLStencilPass pass = new_last_pass (self, end);
  pass.kind = GST_CL_STENCIL_MIX;
  pass.ranks = FALSE;
  pass.uses_alpha = pass.uses_matte = TRUE;
  add_pass (self, pass);
}

/* Adds a last pass that restores the input outside the regions. */
static void
add_restore (PassList *self)
{
  const GstCLSelection *selection = self->selection;
  GstCLStencilPass pass = new_last_pass (self, self->sample_layout->n_planes);

  pass.restores = TRUE;
  pass.invert_regions = selection->invert;
  if (gst_cl_selection_needs_blending (selection)) {
    pass.kind = GST_CL_STENCIL_BLEND;
    pass.uses_alpha = TRUE;
  }
  add_pass (self, pass);
}

GArray *
gst_cl_pass_list_new (const GstCLSampleLayout *sample_layout,
    const GstCLFilterSettings *settings, const GstCLSelection *selection,
    const GstCLAlgorithmOptions *options)
{
  const guint n_planes = sample_layout->n_planes;
  const gint alpha_lane = gst_cl_sample_layout_alpha_lane (sample_layout);
  const gboolean has_regions =
      selection->areas != NULL && !selection->has_matte;
  PassList self = {
    .sample_layout = sample_layout,
    .settings = settings,
    .selection = selection,
    .sample_image = options->sample_image,
    .code = gst_cl_filter_get_code (settings),
    .passes = g_array_new (FALSE, FALSE, sizeof (GstCLStencilPass)),
  };

  self.is_matted_blur = selection->has_matte && self.code.blurs;
  if (self.code.averages && alpha_lane >= 0)
    self.alpha_mask = 1U << alpha_lane;
  g_array_set_clear_func (self.passes,
      (GDestroyNotify) gst_cl_stencil_pass_clear);
  for (guint i = 0; i < n_planes; i++) {
    gst_cl_plane_filter_init (&self.filters[i], settings, sample_layout, i);
    self.first_idle += !gst_cl_plane_filter_is_idle (&self.filters[i]);
  }
  choose_algorithm (&self, options);

  const guint done = add_filters (&self);
  if (done < n_planes) {
    GstCLStencilPass idle = new_pass (&self, GST_CL_PASS_BUFFER_INPUT,
        GST_CL_PASS_BUFFER_OUTPUT, done, n_planes);

    idle.needed_everywhere =
        has_regions && done > 0 && can_limit_first_pass (&self);
    add_pass (&self, idle);
  }
  if (has_regions && can_limit_first_pass (&self)) {
    GstCLStencilPass *first = &g_array_index (self.passes, GstCLStencilPass, 0);

    first->restores = TRUE;
    first->invert_regions = selection->invert;
  } else if (has_regions) {
    add_restore (&self);
  } else if (selection->has_matte && !self.is_matted_blur) {
    add_mix (&self);
  }

  for (guint i = 0; i < n_planes; i++)
    gst_cl_plane_filter_clear (&self.filters[i]);
  return self.passes;
}
