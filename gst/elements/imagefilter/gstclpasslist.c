/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclpasslist.h"

/* Larger windows gain little from being unrolled, and compile slowly. */
#define MOST_FIXED_TAPS_ALONG 25
#define MOST_TAPS_IN_REGISTERS 5
/* A field of 4:2:0 chroma then has nine, which is still a whole chunk. */
#define LEAST_TAPS_IN_CHUNKS 27
/* Between its axes, a mean of bytes keeps eight more bits. */
#define FINER_CODES 256

typedef struct
{
  const GstCLPassListParams *params;
  GstCLFilterCode code;
  GstCLPlaneFilter filters[GST_CL_MAX_SAMPLE_PLANES];
  /* The planes before this one are filtered, and the others idle. */
  guint first_idle;
  /* The place of the alpha that weights the colours, as a bit, or 0. */
  guint weighting;
  /* The first step's alpha is replaced by a later one's. */
  gboolean replaces_alpha;
  GArray *steps;
} PassList;

static void
step_clear (gpointer data)
{
  GstCLPassListEntry *step = data;

  for (guint i = 0; i < GST_CL_MAX_SAMPLE_PLANES; i++)
    gst_cl_plane_filter_clear (&step->spec.filters[i]);
}

static GstCLPassSide
side_at (const PassList *self, GstCLPassBuffer place)
{
  const GstCLSampleFormat *coding = &self->params->sample_layout->coding;

  if (place == GST_CL_PASS_BUFFER_INPUT || place == GST_CL_PASS_BUFFER_OUTPUT)
    return (GstCLPassSide){ .coding = *coding,
      .is_image =
          place == GST_CL_PASS_BUFFER_INPUT && self->params->sample_image };

  if (place == GST_CL_PASS_BUFFER_BETWEEN && !self->code.ranks)
    return (GstCLPassSide){ .coding = *coding, .aligned = TRUE };

  const guint finer_bits = coding->bits == 8 ? 16 : 32;
  return (GstCLPassSide){
    .coding = { .bits = self->code.ranks ? coding->bits : finer_bits },
    .turned = place == GST_CL_PASS_BUFFER_TRANSPOSED,
    .aligned = TRUE,
  };
}

/* A copy of planes from @first up to @end, for the caller to make more of. */
static GstCLPassListEntry
new_step (const PassList *self, GstCLPassBuffer from, GstCLPassBuffer to,
    guint first, guint end)
{
  GstCLPassListEntry step = {
    .spec = { .sample_layout = self->params->sample_layout,
        .first_plane = first,
        .n_planes = end - first,
        .kind = GST_CL_STENCIL_COPY,
        .ranks = TRUE,
        .from = side_at (self, from),
        .to = side_at (self, to) },
    .from = from,
    .to = to,
  };

  for (guint i = first; i < end; i++) {
    step.spec.filters[i] = self->filters[i];
    step.spec.filters[i].coefficients =
        g_array_copy (self->filters[i].coefficients);
  }
  return step;
}

/* A kernel cannot choose among images, so each gets a pass of its own. */
static void
add_step (PassList *self, GstCLPassListEntry step)
{
  const guint first = step.spec.first_plane;
  const guint count = step.spec.n_planes;

  if (!step.spec.from.is_image) {
    g_array_append_val (self->steps, step);
    return;
  }
  for (guint plane = first; plane < first + count; plane++) {
    GstCLPassListEntry one = step;

    one.spec.first_plane = plane;
    one.spec.n_planes = 1;
    for (guint i = first; i < first + count; i++) {
      if (i != plane)
        one.spec.filters[i].coefficients = NULL;
    }
    g_array_append_val (self->steps, one);
  }
}

/* Luma has the largest window. */
static guint
most_taps (const PassList *self)
{
  return MAX (self->filters[0].taps[0], self->filters[0].taps[1]);
}

static gboolean
is_separable (const PassList *self)
{
  return self->code.form == GST_CL_FILTER_KIND_WEIGHTED ||
      self->code.form == GST_CL_FILTER_KIND_UNWEIGHTED;
}

static gboolean
is_fixed (const PassList *self)
{
  if (is_separable (self))
    return !self->params->sweeping && most_taps (self) <= MOST_FIXED_TAPS_ALONG;
  /* There are few small windows, and they gain the most. */
  return self->code.form == GST_CL_FILTER_KIND_WINDOW &&
      (!self->params->sweeping || most_taps (self) <= 7);
}

/* With a pixel to a quad, or four registers to a texel, the halo of a window of
 * five costs a sum as much as local memory does, or more. */
static gboolean
suits_registers (const PassList *self)
{
  const GstCLPassListParams *params = self->params;
  const gboolean halo_is_dear = is_separable (self) &&
      (params->sample_image ||
          (params->sample_layout->planes[0].channels == 4 &&
              !self->code.ranks));

  return params->family == GST_CL_FAMILY_GPU && is_fixed (self) &&
      most_taps (self) <= (halo_is_dear ? 3 : MOST_TAPS_IN_REGISTERS);
}

static GstCLStencilKind
kind_of (const PassList *self)
{
  if (self->code.form == GST_CL_FILTER_KIND_BLOCKS)
    return GST_CL_STENCIL_BLOCKS;
  if (self->code.form == GST_CL_FILTER_KIND_UNWEIGHTED &&
      most_taps (self) >= LEAST_TAPS_IN_CHUNKS)
    return GST_CL_STENCIL_CHUNKS;
  if (suits_registers (self))
    return GST_CL_STENCIL_SLIDING;
  return is_separable (self) ? GST_CL_STENCIL_SEPARABLE : GST_CL_STENCIL_WINDOW;
}

/* @later is how many more filters follow this one. */
static GstCLPassListEntry
new_filter_step (const PassList *self, const gchar *source, guint later,
    GstCLPassBuffer from, GstCLPassBuffer to, guint end)
{
  const GstCLBorder border = self->params->settings->border;
  GstCLPassListEntry step = new_step (self, from, to, 0, end);

  step.spec.kind = kind_of (self);
  step.spec.sources[0] = source;
  step.spec.sources[1] = self->code.shape_source;
  step.spec.is_shaped = self->code.is_shaped;
  step.spec.uses_alpha = self->weighting != 0;
  step.spec.is_separable = is_separable (self);
  step.spec.ranks = self->code.ranks;
  step.spec.fixed = is_fixed (self);
  if (step.spec.kind != GST_CL_STENCIL_BLOCKS)
    step.spec.border = border;
  step.needed_everywhere =
      to != GST_CL_PASS_BUFFER_OUTPUT && border == GST_CL_BORDER_WRAP;

  for (guint i = 0; i < end; i++) {
    for (guint axis = 0; axis < 2; axis++)
      step.spec.margins[i][axis ^ step.spec.from.turned] =
          self->filters[i].taps[axis] / 2 * later;
  }
  return step;
}

/* Leaves a step of chunks with the one axis that is its source's columns. */
static void
keep_one_axis (const PassList *self, GstCLPassSpec *spec)
{
  const gboolean is_second = spec->from.turned;
  const GstCLPassSide *between = is_second ? &spec->from : &spec->to;
  const gfloat finer =
      !spec->ranks && between->coding.bits == 16 ? FINER_CODES : 1;

  for (guint i = 0; i < spec->n_planes; i++) {
    GstCLPlaneFilter *filter = &spec->filters[i];
    gfloat *coefficients = &g_array_index (filter->coefficients, gfloat, 0);

    if (is_second)
      filter->taps[1] = filter->taps[0];
    else
      spec->margins[i][0] += filter->taps[0] / 2;
    filter->taps[0] = 1;

    filter->keep &= ~self->weighting;

    for (guint place = 0; place < 4; place++) {
      /* kernels/stencil/alpha.cl codes the weight. */
      const gfloat scale = self->weighting >> place & 1 ? 1 : finer;

      coefficients[GST_CL_COEFFICIENT_BLACK + place] *= is_second ? scale : 1;
      coefficients[GST_CL_COEFFICIENT_GAIN + place] =
          (is_second ? 1 / scale : scale) / (gfloat) filter->taps[1];
    }
  }
}

static void
add_filter (PassList *self, const gchar *source, guint later,
    GstCLPassBuffer from, GstCLPassBuffer to, guint end)
{
  if (kind_of (self) != GST_CL_STENCIL_CHUNKS) {
    add_step (self, new_filter_step (self, source, later, from, to, end));
    return;
  }

  const GstCLPassBuffer places[] = { from, GST_CL_PASS_BUFFER_TRANSPOSED, to };
  for (guint i = 0; i < 2; i++) {
    GstCLPassListEntry step =
        new_filter_step (self, source, later, places[i], places[i + 1], end);

    keep_one_axis (self, &step.spec);
    add_step (self, step);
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
  GstCLPassListEntry step =
      new_step (self, from, GST_CL_PASS_BUFFER_OUTPUT, 0, 1);

  step.spec.kind = GST_CL_STENCIL_COPY_ALPHA;
  step.spec.uses_alpha = TRUE;
  step.spec.filters[0].taps[0] = step.spec.filters[0].taps[1] = 1;
  self->replaces_alpha = TRUE;
  add_step (self, step);
}

/* A filter has one alpha lane, which holds the colours' weight. In two cases
 * the result's alpha is something else, and takes passes of its own: a black
 * border is to fade it, or it is to be kept through both passes of chunks. */
static void
add_alpha (PassList *self)
{
  const GstCLFilterSettings *settings = self->params->settings;

  if (settings->border == GST_CL_BORDER_BLACK &&
      settings->components == GST_CL_COMPONENTS_ALL &&
      kind_of (self) != GST_CL_STENCIL_BLOCKS) {
    self->filters[0].keep = 0xf & ~self->weighting;
    self->weighting = 0;
    add_filter (self, self->code.sources[0], 0, GST_CL_PASS_BUFFER_INPUT,
        GST_CL_PASS_BUFFER_BETWEEN, 1);
    copy_alpha (self, GST_CL_PASS_BUFFER_BETWEEN);
  } else if (kind_of (self) == GST_CL_STENCIL_CHUNKS &&
      (self->filters[0].keep & self->weighting) != 0) {
    copy_alpha (self, GST_CL_PASS_BUFFER_INPUT);
  }
}

/* Returns the first plane that is left to copy or to fill. */
static guint
add_filters (PassList *self)
{
  const gchar *const *sources = self->code.sources;
  const GstCLStencilKind kind = kind_of (self);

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

  /* Idle planes share the launch, where its tiles suit them. */
  const guint end = self->params->sample_image ||
          kind == GST_CL_STENCIL_CHUNKS || kind == GST_CL_STENCIL_BLOCKS
      ? self->first_idle
      : self->params->sample_layout->n_planes;
  add_filter (self, sources[0], 0, GST_CL_PASS_BUFFER_INPUT,
      GST_CL_PASS_BUFFER_OUTPUT, end);
  if (self->weighting != 0)
    add_alpha (self);
  return end;
}

static void
confine (const PassList *self, GstCLPassListEntry *step)
{
  step->spec.restores = TRUE;
  step->spec.invert_regions = self->params->selection->invert;
}

/* Whether the first step reads the input's buffer and writes the output, and
 * all that it leaves to others is to copy planes. */
static gboolean
can_confine_itself (const PassList *self)
{
  const GstCLPassListEntry *step =
      &g_array_index (self->steps, GstCLPassListEntry, 0);

  return step->to == GST_CL_PASS_BUFFER_OUTPUT && !step->spec.from.is_image &&
      !self->replaces_alpha &&
      !gst_cl_selection_needs_blending (self->params->selection) &&
      step->spec.kind != GST_CL_STENCIL_COPY &&
      !(step->spec.kind == GST_CL_STENCIL_BLOCKS &&
          self->params->selection->invert);
}

static void
add_restore (PassList *self)
{
  const GstCLSelection *selection = self->params->selection;
  const guint n_planes = self->params->sample_layout->n_planes;
  GstCLPassListEntry step = new_step (self, GST_CL_PASS_BUFFER_INPUT,
      GST_CL_PASS_BUFFER_OUTPUT, 0, n_planes);

  confine (self, &step);
  if (gst_cl_selection_needs_blending (selection)) {
    step.spec.kind = GST_CL_STENCIL_BLEND;
    step.spec.uses_alpha = TRUE;
  }
  for (guint i = 0; i < n_planes; i++) {
    GArray *coefficients = step.spec.filters[i].coefficients;

    g_array_index (coefficients, gfloat, GST_CL_COEFFICIENT_GAIN) =
        (gfloat) selection->feather;
    step.spec.filters[i] =
        (GstCLPlaneFilter){ .taps = { 1, 1 }, .coefficients = coefficients };
  }
  add_step (self, step);
}

GArray *
gst_cl_pass_list_new (const GstCLPassListParams *params)
{
  const guint n_planes = params->sample_layout->n_planes;
  const gint alpha_place =
      gst_cl_sample_layout_alpha_place (params->sample_layout);
  PassList self = {
    .params = params,
    .code = gst_cl_filter_get_code (params->settings),
    .steps = g_array_new (FALSE, FALSE, sizeof (GstCLPassListEntry)),
  };

  if (self.code.averages && alpha_place >= 0)
    self.weighting = 1U << alpha_place;
  g_array_set_clear_func (self.steps, step_clear);
  for (guint i = 0; i < n_planes; i++) {
    gst_cl_plane_filter_init (&self.filters[i], params->settings,
        params->sample_layout, i);
    self.first_idle += !gst_cl_plane_filter_is_idle (&self.filters[i]);
  }

  const guint done = add_filters (&self);
  if (done < n_planes) {
    GstCLPassListEntry idle = new_step (&self, GST_CL_PASS_BUFFER_INPUT,
        GST_CL_PASS_BUFFER_OUTPUT, done, n_planes);

    idle.needed_everywhere =
        params->selection != NULL && done > 0 && can_confine_itself (&self);
    add_step (&self, idle);
  }
  if (params->selection != NULL && can_confine_itself (&self))
    confine (&self, &g_array_index (self.steps, GstCLPassListEntry, 0));
  else if (params->selection != NULL)
    add_restore (&self);

  for (guint i = 0; i < n_planes; i++)
    gst_cl_plane_filter_clear (&self.filters[i]);
  return self.steps;
}
