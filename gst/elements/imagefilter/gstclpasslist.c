/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclpasslist.h"

/* Larger windows gain little from being unrolled, and compile slowly. */
#define MAX_FIXED_TAPS 25
#define MAX_TAPS_IN_REGISTERS 5
/* With fewer taps, a field of 4:2:0 chroma would have fewer than nine, and no
 * longer span a whole chunk. */
#define MIN_TAPS_IN_CHUNKS 27
/* Between its two passes, a mean of 8-bit samples keeps eight more bits. */
#define INTERMEDIATE_SCALE 256

typedef struct
{
  const GstCLPassListParams *params;
  GstCLFilterCode code;
  GstCLPlaneFilter filters[GST_CL_MAX_SAMPLE_PLANES];
  /* The planes before this one are filtered, and the others are idle. */
  guint first_idle;
  /* The bit of the alpha lane that weights the colours, or 0. */
  guint alpha_mask;
  /* A later pass overwrites the alpha that the first pass wrote. */
  gboolean replaces_alpha;
  GArray *passes;
} PassList;

static void
pass_clear (gpointer data)
{
  GstCLPassListEntry *pass = data;

  for (guint i = 0; i < GST_CL_MAX_SAMPLE_PLANES; i++)
    gst_cl_plane_filter_clear (&pass->spec.filters[i]);
}

static GstCLPassSide
describe_side (const PassList *self, GstCLPassBuffer buffer)
{
  const GstCLSampleFormat *format = &self->params->sample_layout->format;

  if (buffer == GST_CL_PASS_BUFFER_INPUT || buffer == GST_CL_PASS_BUFFER_OUTPUT)
    return (GstCLPassSide){ .format = *format,
      .is_image =
          buffer == GST_CL_PASS_BUFFER_INPUT && self->params->sample_image };

  if (buffer == GST_CL_PASS_BUFFER_BETWEEN && !self->code.ranks)
    return (GstCLPassSide){ .format = *format, .aligned = TRUE };

  const guint intermediate_bits = format->bits == 8 ? 16 : 32;
  return (GstCLPassSide){
    .format = { .bits = self->code.ranks ? format->bits : intermediate_bits },
    .transposed = buffer == GST_CL_PASS_BUFFER_TRANSPOSED,
    .aligned = TRUE,
  };
}

/* Returns a pass that copies the planes from @first up to @end. Callers turn it
 * into other kinds. */
static GstCLPassListEntry
new_pass (const PassList *self, GstCLPassBuffer from, GstCLPassBuffer to,
    guint first, guint end)
{
  GstCLPassListEntry pass = {
    .spec = { .sample_layout = self->params->sample_layout,
        .first_plane = first,
        .n_planes = end - first,
        .kind = GST_CL_STENCIL_COPY,
        .ranks = TRUE,
        .from = describe_side (self, from),
        .to = describe_side (self, to) },
    .from = from,
    .to = to,
  };

  for (guint i = first; i < end; i++) {
    pass.spec.filters[i] = self->filters[i];
    pass.spec.filters[i].coefficients =
        g_array_copy (self->filters[i].coefficients);
  }
  return pass;
}

/* A kernel cannot index an array of images, so each image gets its own pass. */
static void
add_pass (PassList *self, GstCLPassListEntry pass)
{
  const guint first = pass.spec.first_plane;
  const guint count = pass.spec.n_planes;

  if (!pass.spec.from.is_image) {
    g_array_append_val (self->passes, pass);
    return;
  }
  for (guint plane = first; plane < first + count; plane++) {
    GstCLPassListEntry one = pass;

    one.spec.first_plane = plane;
    one.spec.n_planes = 1;
    for (guint i = first; i < first + count; i++) {
      if (i != plane)
        one.spec.filters[i].coefficients = NULL;
    }
    g_array_append_val (self->passes, one);
  }
}

/* Luma has the largest window. */
static guint
max_taps (const PassList *self)
{
  return MAX (self->filters[0].taps[0], self->filters[0].taps[1]);
}

static gboolean
is_separable (const PassList *self)
{
  return self->code.kind == GST_CL_FILTER_KIND_WEIGHTED ||
      self->code.kind == GST_CL_FILTER_KIND_UNWEIGHTED;
}

/* Whether the window's size is compiled into the kernel. */
static gboolean
is_fixed (const PassList *self)
{
  if (is_separable (self))
    return !self->params->sweeping && max_taps (self) <= MAX_FIXED_TAPS;
  /* Small windows are few, and gain the most from being compiled in. */
  return self->code.kind == GST_CL_FILTER_KIND_WINDOW &&
      (!self->params->sweeping || max_taps (self) <= 7);
}

/* Whether the window should slide in registers. When a quad is one pixel, or a
 * texel takes four registers, the halo of a 5-tap sum costs at least as much as
 * using local memory. */
static gboolean
suits_registers (const PassList *self)
{
  const GstCLPassListParams *params = self->params;
  const gboolean halo_is_costly = is_separable (self) &&
      (params->sample_image ||
          (params->sample_layout->planes[0].channels == 4 &&
              !self->code.ranks));

  return params->family == GST_CL_FAMILY_GPU && is_fixed (self) &&
      max_taps (self) <= (halo_is_costly ? 3 : MAX_TAPS_IN_REGISTERS);
}

static GstCLStencilKind
choose_kind (const PassList *self)
{
  if (self->code.kind == GST_CL_FILTER_KIND_BLOCKS)
    return GST_CL_STENCIL_BLOCKS;
  if (self->code.kind == GST_CL_FILTER_KIND_UNWEIGHTED &&
      max_taps (self) >= MIN_TAPS_IN_CHUNKS)
    return GST_CL_STENCIL_CHUNKS;
  if (suits_registers (self))
    return GST_CL_STENCIL_SLIDING;
  return is_separable (self) ? GST_CL_STENCIL_SEPARABLE : GST_CL_STENCIL_WINDOW;
}

/* @later is the number of filters that follow this one. */
static GstCLPassListEntry
new_filter_pass (const PassList *self, const gchar *source, guint later,
    GstCLPassBuffer from, GstCLPassBuffer to, guint end)
{
  const GstCLBorder border = self->params->settings->border;
  GstCLPassListEntry pass = new_pass (self, from, to, 0, end);

  pass.spec.kind = choose_kind (self);
  pass.spec.sources[0] = source;
  pass.spec.sources[1] = self->code.shape_source;
  pass.spec.is_shaped = self->code.is_shaped;
  pass.spec.uses_alpha = self->alpha_mask != 0;
  pass.spec.is_separable = is_separable (self);
  pass.spec.ranks = self->code.ranks;
  pass.spec.fixed = is_fixed (self);
  if (pass.spec.kind != GST_CL_STENCIL_BLOCKS)
    pass.spec.border = border;
  pass.needed_everywhere =
      to != GST_CL_PASS_BUFFER_OUTPUT && border == GST_CL_BORDER_WRAP;

  for (guint i = 0; i < end; i++) {
    for (guint axis = 0; axis < 2; axis++)
      pass.spec.margins[i][axis ^ pass.spec.from.transposed] =
          self->filters[i].taps[axis] / 2 * later;
  }
  return pass;
}

/* Reduces a chunked pass to one axis, which runs down its source's columns. */
static void
keep_one_axis (const PassList *self, GstCLPassSpec *spec)
{
  const gboolean is_second = spec->from.transposed;
  const GstCLPassSide *between = is_second ? &spec->from : &spec->to;
  const gfloat sample_scale =
      !spec->ranks && between->format.bits == 16 ? INTERMEDIATE_SCALE : 1;

  for (guint i = 0; i < spec->n_planes; i++) {
    GstCLPlaneFilter *filter = &spec->filters[i];
    gfloat *coefficients = &g_array_index (filter->coefficients, gfloat, 0);

    if (is_second)
      filter->taps[1] = filter->taps[0];
    else
      spec->margins[i][0] += filter->taps[0] / 2;
    filter->taps[0] = 1;

    filter->keep &= ~self->alpha_mask;

    for (guint lane = 0; lane < 4; lane++) {
      /* kernels/stencil/alpha.cl scales the alpha lane itself. */
      const gfloat scale = self->alpha_mask >> lane & 1 ? 1 : sample_scale;

      coefficients[GST_CL_COEFFICIENT_BLACK + lane] *= is_second ? scale : 1;
      coefficients[GST_CL_COEFFICIENT_GAIN + lane] =
          (is_second ? 1 / scale : scale) / (gfloat) filter->taps[1];
    }
  }
}

static void
add_filter (PassList *self, const gchar *source, guint later,
    GstCLPassBuffer from, GstCLPassBuffer to, guint end)
{
  if (choose_kind (self) != GST_CL_STENCIL_CHUNKS) {
    add_pass (self, new_filter_pass (self, source, later, from, to, end));
    return;
  }

  const GstCLPassBuffer buffers[] = { from, GST_CL_PASS_BUFFER_TRANSPOSED, to };
  for (guint i = 0; i < 2; i++) {
    GstCLPassListEntry pass =
        new_filter_pass (self, source, later, buffers[i], buffers[i + 1], end);

    keep_one_axis (self, &pass.spec);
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
  GstCLPassListEntry pass =
      new_pass (self, from, GST_CL_PASS_BUFFER_OUTPUT, 0, 1);

  pass.spec.kind = GST_CL_STENCIL_COPY_ALPHA;
  pass.spec.uses_alpha = TRUE;
  pass.spec.filters[0].taps[0] = pass.spec.filters[0].taps[1] = 1;
  self->replaces_alpha = TRUE;
  add_pass (self, pass);
}

/* A filter has one alpha lane, which holds the colours' weight. In two cases
 * the output's alpha differs from that, and needs extra passes: when a black
 * border must fade it, and when it must be kept through both chunked passes. */
static void
add_alpha (PassList *self)
{
  const GstCLFilterSettings *settings = self->params->settings;

  if (settings->border == GST_CL_BORDER_BLACK &&
      settings->components == GST_CL_COMPONENTS_ALL &&
      choose_kind (self) != GST_CL_STENCIL_BLOCKS) {
    self->filters[0].keep = 0xf & ~self->alpha_mask;
    self->alpha_mask = 0;
    add_filter (self, self->code.sources[0], 0, GST_CL_PASS_BUFFER_INPUT,
        GST_CL_PASS_BUFFER_BETWEEN, 1);
    copy_alpha (self, GST_CL_PASS_BUFFER_BETWEEN);
  } else if (choose_kind (self) == GST_CL_STENCIL_CHUNKS &&
      (self->filters[0].keep & self->alpha_mask) != 0) {
    copy_alpha (self, GST_CL_PASS_BUFFER_INPUT);
  }
}

/* Returns the first plane that still has to be copied or filled. */
static guint
add_filters (PassList *self)
{
  const gchar *const *sources = self->code.sources;
  const GstCLStencilKind kind = choose_kind (self);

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
  const guint end = self->params->sample_image ||
          kind == GST_CL_STENCIL_CHUNKS || kind == GST_CL_STENCIL_BLOCKS
      ? self->first_idle
      : self->params->sample_layout->n_planes;
  add_filter (self, sources[0], 0, GST_CL_PASS_BUFFER_INPUT,
      GST_CL_PASS_BUFFER_OUTPUT, end);
  if (self->alpha_mask != 0)
    add_alpha (self);
  return end;
}

static void
limit_to_regions (const PassList *self, GstCLPassListEntry *pass)
{
  pass->spec.restores = TRUE;
  pass->spec.invert_regions = self->params->selection->invert;
}

/* Whether the first pass can limit itself to the regions: it must read the
 * input buffer and write the output, and leave only plane copies to others. */
static gboolean
can_limit_first_pass (const PassList *self)
{
  const GstCLPassListEntry *pass =
      &g_array_index (self->passes, GstCLPassListEntry, 0);

  return pass->to == GST_CL_PASS_BUFFER_OUTPUT && !pass->spec.from.is_image &&
      !self->replaces_alpha &&
      !gst_cl_selection_needs_blending (self->params->selection) &&
      pass->spec.kind != GST_CL_STENCIL_COPY &&
      !(pass->spec.kind == GST_CL_STENCIL_BLOCKS &&
          self->params->selection->invert);
}

/* Adds a last pass that restores the input outside the regions. */
static void
add_restore (PassList *self)
{
  const GstCLSelection *selection = self->params->selection;
  const guint n_planes = self->params->sample_layout->n_planes;
  GstCLPassListEntry pass = new_pass (self, GST_CL_PASS_BUFFER_INPUT,
      GST_CL_PASS_BUFFER_OUTPUT, 0, n_planes);

  limit_to_regions (self, &pass);
  if (gst_cl_selection_needs_blending (selection)) {
    pass.spec.kind = GST_CL_STENCIL_BLEND;
    pass.spec.uses_alpha = TRUE;
  }
  for (guint i = 0; i < n_planes; i++) {
    GArray *coefficients = pass.spec.filters[i].coefficients;

    g_array_index (coefficients, gfloat, GST_CL_COEFFICIENT_GAIN) =
        (gfloat) selection->feather;
    pass.spec.filters[i] =
        (GstCLPlaneFilter){ .taps = { 1, 1 }, .coefficients = coefficients };
  }
  add_pass (self, pass);
}

GArray *
gst_cl_pass_list_new (const GstCLPassListParams *params)
{
  const guint n_planes = params->sample_layout->n_planes;
  const gint alpha_lane =
      gst_cl_sample_layout_alpha_lane (params->sample_layout);
  PassList self = {
    .params = params,
    .code = gst_cl_filter_get_code (params->settings),
    .passes = g_array_new (FALSE, FALSE, sizeof (GstCLPassListEntry)),
  };

  if (self.code.averages && alpha_lane >= 0)
    self.alpha_mask = 1U << alpha_lane;
  g_array_set_clear_func (self.passes, pass_clear);
  for (guint i = 0; i < n_planes; i++) {
    gst_cl_plane_filter_init (&self.filters[i], params->settings,
        params->sample_layout, i);
    self.first_idle += !gst_cl_plane_filter_is_idle (&self.filters[i]);
  }

  const guint done = add_filters (&self);
  if (done < n_planes) {
    GstCLPassListEntry idle = new_pass (&self, GST_CL_PASS_BUFFER_INPUT,
        GST_CL_PASS_BUFFER_OUTPUT, done, n_planes);

    idle.needed_everywhere =
        params->selection != NULL && done > 0 && can_limit_first_pass (&self);
    add_pass (&self, idle);
  }
  if (params->selection != NULL && can_limit_first_pass (&self))
    limit_to_regions (&self,
        &g_array_index (self.passes, GstCLPassListEntry, 0));
  else if (params->selection != NULL)
    add_restore (&self);

  for (guint i = 0; i < n_planes; i++)
    gst_cl_plane_filter_clear (&self.filters[i]);
  return self.passes;
}
