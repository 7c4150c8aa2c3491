#include "gstclstencilop.h"

#include "kernels/gstclsources.h"

#define SAMPLES_PER_QUAD 4
/* Larger windows gain little from being unrolled, and compile slowly. */
#define MOST_FIXED_TAPS_ALONG 25
#define MOST_FIXED_TAPS_IN_WINDOW 49
/* For tiles in global memory: enough of them to fill a large GPU. */
#define SPILL_BUDGET ((guint64) 64 << 20)
/* Kernels count samples and rows in an int, halo and tile included. */
#define LARGEST_SIDE (1 << 30)

typedef struct
{
  GstCLStencilShape shape;
  GstCLKernel *kernel;
  cl_mem coefficients;
  /* Both NULL when sampling buffers. */
  GstCLKernel *to_image;
  /* One for each field, since their heights may differ. */
  cl_mem images[2];
} Pass;

typedef struct
{
  GstCLOp op;
  GstCLFilter filter;
  guint n_fields;
  gboolean sweeping;
  Pass passes[GST_VIDEO_MAX_PLANES];
  cl_mem spill;
  guint64 spill_size;
} StencilOp;

/* One field of a plane, or all of a progressive one. */
typedef struct
{
  GstCLPlane source;
  GstCLPlane target;
  cl_int2 size;
} Field;

static guint
field_height (const StencilOp *self, guint plane, guint field)
{
  const guint height = self->op.input.layout.planes[plane].height;

  return (height + self->n_fields - 1 - field) / self->n_fields;
}

static GstCLPlane
field_of (const StencilOp *self, GstCLPlane plane, guint field)
{
  plane.offset += field * plane.stride;
  plane.stride *= self->n_fields;
  return plane;
}

static GstCLGrid
grid_of (const GstCLKernel *kernel, const Field *field, guint64 taps)
{
  const GstCLPlan *plan = &kernel->plan;
  const guint64 tile_samples = (guint64) plan->tile_width * SAMPLES_PER_QUAD;

  return (GstCLGrid){
    .groups = { gst_cl_div_up (field->size.s[0], tile_samples),
        gst_cl_div_up (field->size.s[1], plan->tile_height), 1 },
    .group_cost = tile_samples * plan->tile_height * taps * 4,
  };
}

#define SOURCE_ARGUMENTS(field) \
  GST_CL_ARGUMENT (cl_mem, (field)->source.buffer), \
      GST_CL_ARGUMENT (cl_long, (cl_long) (field)->source.offset), \
      GST_CL_ARGUMENT (cl_int, (cl_int) (field)->source.stride), \
  { \
    sizeof (cl_int2), &(field)->size \
  }

static gboolean
fill_image (const Pass *pass, GstCLCommands *commands, const Field *field,
    cl_mem image, GError **error)
{
  if (field->source.host == NULL) {
    const GstCLArgument arguments[] = { SOURCE_ARGUMENTS (field),
      GST_CL_ARGUMENT (cl_mem, image) };
    const GstCLGrid grid = grid_of (pass->to_image, field, 1);

    return gst_cl_kernel_launch (pass->to_image, commands, arguments,
        G_N_ELEMENTS (arguments), &grid, error);
  }

  const size_t origin[3] = { 0 };
  const size_t region[3] = { gst_cl_div_up (field->size.s[0], SAMPLES_PER_QUAD),
    field->size.s[1], 1 };
  cl_event event = NULL;
  const cl_int status =
      clEnqueueWriteImage (commands->queue, image, CL_FALSE, origin, region,
          field->source.stride, 0, field->source.host + field->source.offset,
          GST_CL_WAIT_LIST (commands), &event);

  commands->counters->bytes_uploaded +=
      region[0] * SAMPLES_PER_QUAD * region[1];
  return gst_cl_commands_record (commands, status, event, "upload an image",
      error);
}

static gboolean
filter_field (StencilOp *self, const Pass *pass, GstCLCommands *commands,
    const Field *field, GError **error)
{
  const GstCLStencilShape *shape = &pass->shape;
  const GstCLPlan *plan = &pass->kernel->plan;
  const cl_int2 taps = { { (cl_int) shape->taps_x, (cl_int) shape->taps_y } };
  const GstCLArgument local_tile = { plan->local_memory, NULL };
  const GstCLArgument global_tiles = { sizeof (cl_mem), &self->spill };
  const GstCLArgument arguments[] = {
    SOURCE_ARGUMENTS (field),
    GST_CL_ARGUMENT (cl_mem, field->target.buffer),
    GST_CL_ARGUMENT (cl_long, (cl_long) field->target.offset),
    GST_CL_ARGUMENT (cl_int, (cl_int) field->target.stride),
    GST_CL_ARGUMENT (cl_mem, pass->coefficients),
    { sizeof taps, &taps },
    plan->spill_memory != 0 ? global_tiles : local_tile,
    GST_CL_ARGUMENT (cl_uint, plan->spill_memory / sizeof (cl_float4)),
  };
  /* A copy has no window and no tile. */
  const guint n_arguments =
      G_N_ELEMENTS (arguments) - (shape->kind == GST_CL_STENCIL_COPY ? 3 : 0);
  GstCLGrid grid = grid_of (pass->kernel, field,
      shape->kind == GST_CL_STENCIL_SEPARABLE ? shape->taps_x + shape->taps_y
                                              : shape->taps_x * shape->taps_y);

  if (plan->spill_memory != 0)
    grid.max_groups = self->spill_size / plan->spill_memory;
  return gst_cl_kernel_launch (pass->kernel, commands, arguments, n_arguments,
      &grid, error);
}

static gboolean
enqueue (GstCLOp *op, GstCLCommands *commands, const GstCLPlane *input,
    const GstCLPlane *output, GError **error)
{
  StencilOp *self = (StencilOp *) op;

  for (guint plane = 0; plane < op->input.layout.n_planes; plane++) {
    const Pass *pass = &self->passes[plane];

    for (guint i = 0; i < self->n_fields && field_height (self, plane, i) > 0;
         i++) {
      Field field = {
        .source = field_of (self, input[plane], i),
        .target = field_of (self, output[plane], i),
        .size = { { (cl_int) pass->shape.width,
            (cl_int) field_height (self, plane, i) } },
      };

      if (pass->images[i] != NULL) {
        if (!fill_image (pass, commands, &field, pass->images[i], error))
          return FALSE;
        field.source = (GstCLPlane){ .buffer = pass->images[i] };
      }
      if (!filter_field (self, pass, commands, &field, error))
        return FALSE;
    }
  }
  return TRUE;
}

static void
stencil_op_free (GstCLOp *op)
{
  StencilOp *self = (StencilOp *) op;

  for (guint i = 0; i < GST_VIDEO_MAX_PLANES; i++) {
    Pass *pass = &self->passes[i];

    g_clear_pointer (&pass->kernel, gst_cl_kernel_free);
    g_clear_pointer (&pass->to_image, gst_cl_kernel_free);
    g_clear_pointer (&pass->coefficients, clReleaseMemObject);
    g_clear_pointer (&pass->images[0], clReleaseMemObject);
    g_clear_pointer (&pass->images[1], clReleaseMemObject);
  }
  g_clear_pointer (&self->spill, clReleaseMemObject);
  g_free (self);
}

static gboolean
has_fixed_window (const StencilOp *self, const GstCLStencilShape *shape)
{
  if (shape->kind == GST_CL_STENCIL_SEPARABLE)
    return !self->sweeping &&
        MAX (shape->taps_x, shape->taps_y) <= MOST_FIXED_TAPS_ALONG;
  return shape->taps_x * shape->taps_y <= MOST_FIXED_TAPS_IN_WINDOW;
}

static GstCLKernel *
new_kernel (StencilOp *self, const GstCLTarget *target,
    const GstCLStencilShape *shape, const GstCLPlaneFilter *filter,
    gboolean sample_image, GError **error)
{
  const gboolean fixed = has_fixed_window (self, shape);
  const GstCLTiling tiling =
      gst_cl_stencil_tiling (shape, &target->context->device.limits);
  g_autofree gchar *options = g_strdup_printf (
      "-DCHANNELS=%u -DSAMPLE_IMAGE=%d -DKEEP=%u -DTAPS_X=%u -DTAPS_Y=%u",
      shape->channels, sample_image, filter->keep, fixed ? shape->taps_x : 0,
      fixed ? shape->taps_y : 0);
  const GstCLProgramParts parts = {
    .before = { gst_cl_source_common, gst_cl_source_sampling },
    .after = filter->source,
    .options = options,
  };

  return gst_cl_op_new_kernel (&self->op, target, &tiling, &parts, error);
}

static gboolean
check_image_limits (const GstCLStencilShape *shape, const GstCLLimits *limits,
    GError **error)
{
  const guint texels = gst_cl_div_up (shape->width, SAMPLES_PER_QUAD);

  if (!limits->images) {
    g_set_error (error, GST_CL_ERROR, GST_CL_ERROR_LIMIT,
        "sampling=image was asked for, but \"%s\" has no images. Use "
        "sampling=auto or sampling=buffer.",
        limits->name);
    return FALSE;
  }
  if (texels > limits->image_width || shape->height > limits->image_height) {
    g_set_error (error, GST_CL_ERROR, GST_CL_ERROR_LIMIT,
        "sampling=image needs an image of %ux%u, but the largest on \"%s\" is "
        "%" G_GUINT64_FORMAT "x%" G_GUINT64_FORMAT
        ". Use sampling=auto or sampling=buffer.",
        texels, shape->height, limits->name, limits->image_width,
        limits->image_height);
    return FALSE;
  }
  return TRUE;
}

static cl_mem
retained (cl_mem memory)
{
  clRetainMemObject (memory);
  return memory;
}

static gboolean
prepare_images (StencilOp *self, guint plane, const GstCLTarget *target,
    const StencilOp *previous, GError **error)
{
  static const cl_image_format format = { CL_RGBA, CL_UNORM_INT8 };
  static const GstCLPlaneFilter no_filter = { 0 };
  Pass *pass = &self->passes[plane];
  const GstCLStencilShape shape = {
    .kind = GST_CL_STENCIL_TO_IMAGE,
    .width = pass->shape.width,
    .height = pass->shape.height,
    .channels = pass->shape.channels,
  };

  for (guint i = 0; i < self->n_fields && field_height (self, plane, i) > 0;
       i++) {
    const cl_image_desc description = {
      .image_type = CL_MEM_OBJECT_IMAGE2D,
      .image_width = gst_cl_div_up (shape.width, SAMPLES_PER_QUAD),
      .image_height = field_height (self, plane, i),
    };
    cl_int status = CL_SUCCESS;

    if (previous != NULL && previous->passes[plane].images[i] != NULL &&
        previous->passes[plane].shape.width == shape.width &&
        field_height (previous, plane, i) == description.image_height)
      pass->images[i] = retained (previous->passes[plane].images[i]);
    else
      pass->images[i] = clCreateImage (target->context->handle,
          CL_MEM_READ_WRITE, &format, &description, NULL, &status);
    if (!gst_cl_check (status, "allocate an image", error))
      return FALSE;
  }

  pass->to_image = new_kernel (self, target, &shape, &no_filter, FALSE, error);
  return pass->to_image != NULL;
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (GstCLPlaneFilter, gst_cl_plane_filter_clear)

static gboolean
prepare_pass (StencilOp *self, guint plane, const GstCLTarget *target,
    const GstCLStencilParams *params, GError **error)
{
  const StencilOp *previous = (const StencilOp *) params->previous;
  const GstCLPlaneLayout *layout = &self->op.input.layout.planes[plane];
  const gboolean sample_image = self->op.reads_host;
  g_auto (GstCLPlaneFilter) filter = { 0 };
  Pass *pass = &self->passes[plane];

  gst_cl_plane_filter_init (&filter, params->settings, params->info, plane,
      params->fields);
  pass->shape = (GstCLStencilShape){
    .kind = filter.kind,
    .width = layout->width * layout->element_size,
    .height = field_height (self, plane, 0),
    .channels = layout->element_size,
    .taps_x = filter.taps_x,
    .taps_y = filter.taps_y,
  };
  if (plane == 0 && previous != NULL && previous->filter == self->filter)
    self->sweeping =
        previous->sweeping || previous->passes[0].shape.taps_x != filter.taps_x;

  if (sample_image &&
      !check_image_limits (&pass->shape, &target->context->device.limits,
          error))
    return FALSE;

  pass->kernel =
      new_kernel (self, target, &pass->shape, &filter, sample_image, error);
  if (pass->kernel == NULL)
    return FALSE;

  pass->coefficients = gst_cl_context_new_buffer (target->context,
      filter.coefficients->len * sizeof (gfloat), filter.coefficients->data,
      error);
  return pass->coefficients != NULL &&
      (!sample_image || prepare_images (self, plane, target, previous, error));
}

static gboolean
prepare_spill (StencilOp *self, const GstCLTarget *target,
    const StencilOp *previous, GError **error)
{
  const guint64 budget =
      MIN (SPILL_BUDGET, target->context->device.limits.max_alloc);

  for (guint i = 0; i < self->op.input.layout.n_planes; i++) {
    const Pass *pass = &self->passes[i];
    const guint64 tile = pass->kernel->plan.spill_memory;
    const Field whole = {
      .size = { { (cl_int) pass->shape.width, (cl_int) pass->shape.height } }
    };
    const GstCLGrid grid = grid_of (pass->kernel, &whole, 1);
    const guint64 all_tiles = tile * grid.groups[0] * grid.groups[1];

    self->spill_size =
        MAX (self->spill_size, MAX (MIN (all_tiles, budget), tile));
  }
  if (self->spill_size == 0)
    return TRUE;

  if (previous != NULL && previous->spill_size >= self->spill_size) {
    self->spill_size = previous->spill_size;
    self->spill = retained (previous->spill);
  } else {
    self->spill = gst_cl_context_new_buffer (target->context, self->spill_size,
        NULL, error);
  }
  return self->spill != NULL;
}

static gboolean
cut_into_bands (StencilOp *self, const GstCLStencilParams *params,
    const GstCLTarget *target, GError **error)
{
  GstCLCut *cut = &self->op.cut;
  GstCLCutAxis *axes = cut->axes;
  GstVideoInfo band = *params->info;

  gst_cl_layout_init_video (&cut->input, params->info);
  cut->output = cut->input;
  axes[0] = (GstCLCutAxis){ .size = cut->input.width, .source = 0 };
  axes[1] = (GstCLCutAxis){ .size = cut->input.height, .source = 1 };
  for (guint i = 0; i < cut->input.n_planes; i++) {
    const GstCLPlaneLayout *plane = &cut->input.planes[i];
    g_auto (GstCLPlaneFilter) filter = { 0 };

    gst_cl_plane_filter_init (&filter, params->settings, params->info, i,
        params->fields);
    axes[0].halo = MAX (axes[0].halo, filter.taps_x / 2 << plane->x_shift);
    axes[1].halo = MAX (axes[1].halo,
        filter.taps_y / 2 * self->n_fields << plane->y_shift);
  }
  if (!gst_cl_cut_fit (cut, &target->context->device.limits,
          target->request.in_bands, error))
    return FALSE;

  if (cut->n_bands > 1)
    gst_video_info_set_format (&band, cut->input.format, axes[0].length,
        axes[1].length);
  gst_cl_layout_init_video (&self->op.input.layout, &band);
  self->op.input.alignment = SAMPLES_PER_QUAD;
  self->op.output = self->op.input;
  return TRUE;
}

GstCLOp *
gst_cl_stencil_op_new (const GstCLTarget *target,
    const GstCLStencilParams *params, GError **error)
{
  StencilOp *self = g_new0 (StencilOp, 1);
  g_autoptr (GstCLOp) op = &self->op;

  /* Buffers are the faster wherever they were measured, even without the copy
   * into an image, so auto takes them. */
  op->reads_host = params->sampling == GST_CL_SAMPLING_IMAGE;
  op->sampling = op->reads_host ? "image" : "buffer";
  op->enqueue = enqueue;
  op->free = stencil_op_free;
  self->filter = params->settings->filter;
  self->n_fields = params->fields ? 2 : 1;

  if (!cut_into_bands (self, params, target, error))
    return NULL;
  if (op->input.layout.planes[0].stride >= LARGEST_SIDE ||
      op->input.layout.height >= LARGEST_SIDE) {
    g_set_error (error, GST_CL_ERROR, GST_CL_ERROR_LIMIT,
        "A frame of %dx%d cannot be filtered: it must have fewer than %d rows "
        "and bytes in a row.",
        params->info->width, params->info->height, LARGEST_SIDE);
    return NULL;
  }

  for (guint i = 0; i < op->input.layout.n_planes; i++) {
    if (!prepare_pass (self, i, target, params, error))
      return NULL;
  }
  if (!prepare_spill (self, target, (const StencilOp *) params->previous,
          error))
    return NULL;
  return g_steal_pointer (&op);
}
