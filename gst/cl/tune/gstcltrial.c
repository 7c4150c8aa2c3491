/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstcltrial.h"

#include <string.h>

#define MAX_MEMORY ((guint64) 1 << 30)
/* The host sees a buffer in pieces of this size. */
#define CHUNK_SIZE ((gsize) 1 << 20)
/* A stream's frames do not stay in the cache from one job to the next. So runs
 * take turns on several buffers, which cover this much if they can. */
#define FOOTPRINT ((guint64) 256 << 20)
#define MAX_SETS 4
/* What an output holds before a check, so that unwritten samples show. */
#define POISON 0xa5

typedef struct
{
  GstCLLayout layout;
  GstCLNumberType type;
  cl_mem buffers[MAX_SETS];
} Side;

struct _GstCLTrial
{
  GstCLContext *context;
  cl_command_queue queue;
  GstCLStats *discarded_stats;
  gboolean (*may_go_on) (gpointer data);
  gpointer data;

  Side input;
  Side output;
  guint n_sets;
  guint next_set;
  cl_mem reference;
  gboolean has_reference;
  /* An input for each loader, in the order of their chain. */
  GPtrArray *loaded;
  guint8 *chunks[2];
};

gboolean
gst_cl_trial_has_room (const GstCLOp *op)
{
  guint64 size = op->input.layout.size + (guint64) 2 * op->output.layout.size;

  /* The default plan, the best one and a candidate each keep a copy. */
  for (const GstCLOp *loader = op->loader; loader != NULL;
       loader = loader->loader)
    size += (guint64) 4 * loader->input.layout.size;
  return size <= MAX_MEMORY;
}

static gboolean
write_chunk (GstCLTrial *self, cl_mem buffer, gsize offset, gsize size,
    GError **error)
{
  return gst_cl_check (clEnqueueWriteBuffer (self->queue, buffer, CL_TRUE,
                           offset, size, self->chunks[0], 0, NULL, NULL),
      "upload", error);
}

/* Allocates @count of @buffers, with the same test data. */
static gboolean
make_inputs (GstCLTrial *self, cl_mem *buffers, guint count,
    const GstCLLayout *layout, const GstCLNumberType *type, guint64 seed,
    GError **error)
{
  for (guint i = 0; i < count; i++) {
    buffers[i] = gst_cl_context_new_buffer (self->context, layout->size, error);
    if (buffers[i] == NULL)
      return FALSE;
  }

  for (gsize offset = 0; offset < layout->size; offset += CHUNK_SIZE) {
    const gsize size = MIN (CHUNK_SIZE, layout->size - offset);

    gst_cl_test_data_fill (self->chunks[0], size, type, seed + offset);
    gst_cl_test_data_set_alpha (self->chunks[0], offset, size, layout);
    for (guint i = 0; i < count; i++) {
      if (!write_chunk (self, buffers[i], offset, size, error))
        return FALSE;
    }
  }
  return TRUE;
}

static gboolean
poison (GstCLTrial *self, cl_mem output, GError **error)
{
  const gsize size = self->output.layout.size;

  memset (self->chunks[0], POISON, MIN (CHUNK_SIZE, size));
  for (gsize offset = 0; offset < size; offset += CHUNK_SIZE) {
    if (!write_chunk (self, output, offset, MIN (CHUNK_SIZE, size - offset),
            error))
      return FALSE;
  }
  return TRUE;
}

/* Writing to it makes the driver allocate it now, and not in a timed run. */
static gboolean
make_output (GstCLTrial *self, cl_mem *buffer, GError **error)
{
  *buffer = gst_cl_context_new_buffer (self->context, self->output.layout.size,
      error);
  return *buffer != NULL && poison (self, *buffer, error);
}

static gboolean
make_buffers (GstCLTrial *self, const GstCLOp *op, GError **error)
{
  if (!make_inputs (self, self->input.buffers, self->n_sets,
          &self->input.layout, &self->input.type, 0, error) ||
      !make_output (self, &self->reference, error))
    return FALSE;
  for (guint i = 0; i < self->n_sets; i++) {
    if (!make_output (self, &self->output.buffers[i], error))
      return FALSE;
  }

  for (const GstCLOp *loader = op->loader; loader != NULL;
       loader = loader->loader) {
    const GstCLLayout *layout = &loader->input.layout;
    const GstCLNumberType type = gst_cl_number_type_of_layout (layout);
    cl_mem buffer = NULL;
    const gboolean is_made = make_inputs (self, &buffer, 1, layout, &type,
        1 + self->loaded->len, error);

    if (buffer != NULL)
      g_ptr_array_add (self->loaded, buffer);
    if (!is_made)
      return FALSE;
  }
  return TRUE;
}

static void
release_buffer (gpointer buffer)
{
  clReleaseMemObject (buffer);
}

GstCLTrial *
gst_cl_trial_new (GstCLContext *context, const GstCLOp *op,
    const GstCLNumberType *input, const GstCLNumberType *output,
    gboolean (*may_go_on) (gpointer data), gpointer data, GError **error)
{
  GstCLTrial *self = g_new0 (GstCLTrial, 1);
  const guint64 set_size = op->input.layout.size + op->output.layout.size;

  *self = (GstCLTrial){
    .context = context,
    .queue = gst_cl_context_new_queue (context, error),
    .discarded_stats = gst_cl_stats_new (),
    .may_go_on = may_go_on,
    .data = data,
    .input = { .layout = op->input.layout, .type = *input },
    .output = { .layout = op->output.layout, .type = *output },
    .n_sets = CLAMP (FOOTPRINT / set_size, 1, MAX_SETS),
    .loaded = g_ptr_array_new_with_free_func (release_buffer),
    .chunks = { g_malloc (CHUNK_SIZE), g_malloc (CHUNK_SIZE) },
  };
  if (self->queue == NULL || !make_buffers (self, op, error))
    g_clear_pointer (&self, gst_cl_trial_free);
  return self;
}

void
gst_cl_trial_free (GstCLTrial *self)
{
  for (guint i = 0; i < MAX_SETS; i++) {
    g_clear_pointer (&self->input.buffers[i], clReleaseMemObject);
    g_clear_pointer (&self->output.buffers[i], clReleaseMemObject);
  }
  g_clear_pointer (&self->reference, clReleaseMemObject);
  g_ptr_array_unref (self->loaded);
  g_clear_pointer (&self->queue, clReleaseCommandQueue);
  gst_cl_stats_unref (self->discarded_stats);
  g_free (self->chunks[0]);
  g_free (self->chunks[1]);
  g_free (self);
}

static void
get_planes (const GstCLLayout *layout, cl_mem buffer, GstCLPlane *planes)
{
  for (guint i = 0; i < layout->n_planes; i++)
    planes[i] = (GstCLPlane){
      .buffer = buffer,
      .offset = layout->planes[i].offset,
      .stride = layout->planes[i].stride,
    };
}

/* @output is NULL for a loader. */
static gboolean
enqueue (GstCLOp *op, GstCLCommands *commands, cl_mem input, cl_mem output,
    GError **error)
{
  GstCLPlane from[GST_VIDEO_MAX_PLANES] = { 0 };
  GstCLPlane to[GST_VIDEO_MAX_PLANES] = { 0 };

  get_planes (&op->input.layout, input, from);
  get_planes (&op->output.layout, output, to);
  return op->enqueue (op, commands, from, output != NULL ? to : NULL, error);
}

/* Waits for @commands, also if not all of them @were_enqueued. The driver's own
 * wait ends sooner after the last one than the fence's polling would. */
static gboolean
finish (GstCLTrial *self, GstCLCommands *commands, gboolean were_enqueued,
    gint64 *end, GError **error)
{
  const cl_int status = clFinish (self->queue);

  *end = g_get_monotonic_time ();
  return were_enqueued && gst_cl_check (status, "run a kernel", error) &&
      gst_cl_fence_wait (commands->fence, self->context, error);
}

/* Whether an operand has the place for each sample that @side has. */
static gboolean
suits (const Side *side, const GstCLLayout *layout)
{
  gboolean is_same = layout->size == side->layout.size &&
      layout->n_planes == side->layout.n_planes;

  for (guint i = 0; is_same && i < layout->n_planes; i++)
    is_same = layout->planes[i].stride == side->layout.planes[i].stride &&
        layout->planes[i].offset == side->layout.planes[i].offset;
  return is_same;
}

/* The application may change a property or a pad while plans are timed. */
static gboolean
has_buffers_for (const GstCLTrial *self, const GstCLOp *op)
{
  guint i = 0;

  for (const GstCLOp *loader = op->loader; loader != NULL;
       loader = loader->loader, i++) {
    size_t size = 0;

    if (i < self->loaded->len)
      clGetMemObjectInfo (self->loaded->pdata[i], CL_MEM_SIZE, sizeof size,
          &size, NULL);
    if (size < loader->input.layout.size)
      return FALSE;
  }
  return suits (&self->input, &op->input.layout) &&
      suits (&self->output, &op->output.layout);
}

gboolean
gst_cl_trial_prepare (GstCLTrial *self, GstCLOp *op, GError **error)
{
  g_auto (GstCLCommands) commands = { 0 };
  gboolean is_enqueued =
      gst_cl_check (has_buffers_for (self, op) ? CL_SUCCESS
                                               : CL_INVALID_BUFFER_SIZE,
          "reuse the test data", error);
  guint i = 0;
  gint64 end;

  gst_cl_commands_init (&commands, self->queue, self->discarded_stats);
  commands.may_go_on = self->may_go_on;
  commands.may_go_on_data = self->data;
  for (GstCLOp *loader = op->loader; is_enqueued && loader != NULL;
       loader = loader->loader)
    is_enqueued =
        enqueue (loader, &commands, self->loaded->pdata[i++], NULL, error);
  is_enqueued = is_enqueued &&
      enqueue (op, &commands, self->input.buffers[0], self->output.buffers[0],
          error);
  return finish (self, &commands, is_enqueued, &end, error);
}

/* With an @output, all runs write to that. */
static gboolean
run (GstCLTrial *self, GstCLOp *op, guint count, cl_mem output,
    gdouble *seconds, GError **error)
{
  const gint64 start = g_get_monotonic_time ();
  g_auto (GstCLCommands) commands = { 0 };
  gboolean is_enqueued = TRUE;
  gint64 end;

  gst_cl_commands_init (&commands, self->queue, self->discarded_stats);
  for (guint i = 0; is_enqueued && i < count; i++) {
    const guint set = self->next_set++ % self->n_sets;

    is_enqueued = enqueue (op, &commands, self->input.buffers[set],
        output != NULL ? output : self->output.buffers[set], error);
  }

  const gboolean has_run = finish (self, &commands, is_enqueued, &end, error);
  *seconds = (gdouble) MAX (end - start, 1) / G_USEC_PER_SEC / count;
  return has_run;
}

gboolean
gst_cl_trial_time (GstCLTrial *self, GstCLOp *op, guint count, gdouble *seconds,
    GError **error)
{
  return run (self, op, count, NULL, seconds, error);
}

/* Compares the samples of @plane that lie in the chunks, which have @size bytes
 * from @offset on. What a kernel leaves between rows does not count. */
static void
compare_plane (const GstCLTrial *self, const GstCLPlaneLayout *plane,
    gsize offset, gsize size, GstCLComparison *comparison)
{
  const gsize rows = plane->height * self->output.layout.batch;
  const gsize row_size = (gsize) plane->width * plane->element_size;
  /* Rows without gaps are taken as one. */
  const gsize joined = row_size == plane->stride ? rows : 1;
  const gsize stride = plane->stride * joined;

  for (gsize row = (MAX (offset, plane->offset) - plane->offset) / stride;
       row < rows / joined; row++) {
    const gsize start = plane->offset + row * stride;
    const gsize from = MAX (start, offset);
    const gsize to = MIN (start + row_size * joined, offset + size);

    if (start >= offset + size)
      break;
    if (from < to)
      gst_cl_comparison_add (comparison, self->chunks[0] + from - offset,
          self->chunks[1] + from - offset, to - from, &self->output.type);
  }
}

static gboolean
compare (GstCLTrial *self, cl_mem output, GstCLComparison *comparison,
    GError **error)
{
  const GstCLLayout *layout = &self->output.layout;
  const cl_mem buffers[] = { self->reference, output };

  for (gsize offset = 0; offset < layout->size; offset += CHUNK_SIZE) {
    const gsize size = MIN (CHUNK_SIZE, layout->size - offset);

    for (guint i = 0; i < G_N_ELEMENTS (buffers); i++) {
      if (!gst_cl_check (clEnqueueReadBuffer (self->queue, buffers[i], CL_TRUE,
                             offset, size, self->chunks[i], 0, NULL, NULL),
              "download", error))
        return FALSE;
    }
    for (guint i = 0; i < layout->n_planes; i++)
      compare_plane (self, &layout->planes[i], offset, size, comparison);
  }
  return TRUE;
}

gboolean
gst_cl_trial_check (GstCLTrial *self, GstCLOp *op, gdouble *seconds,
    gboolean *agrees, GError **error)
{
  cl_mem output = self->output.buffers[0];
  GstCLComparison comparison = { 0 };

  if (!self->has_reference) {
    self->has_reference = *agrees =
        run (self, op, 1, self->reference, seconds, error);
    return self->has_reference;
  }

  if (!poison (self, output, error) ||
      !run (self, op, 1, output, seconds, error) ||
      !compare (self, output, &comparison, error))
    return FALSE;
  *agrees = !comparison.differs ||
      (op->rounds &&
          gst_cl_comparison_is_rounding (&comparison, &self->output.type));
  return TRUE;
}
