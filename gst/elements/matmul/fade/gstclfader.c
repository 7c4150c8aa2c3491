/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The window is a queue of pieces, each with one set of weights. From sample to
 * sample only the newest grows and the oldest shrinks, so a sample has three
 * terms at most: those two, and the sum of all between them.
 *
 * Nothing is ever subtracted from a sum. So errors do not build up, and a huge
 * number or a NaN is gone once it has left the window. */

#include "gstclfader.h"

/* Beyond either bound, neighbouring pieces are merged into their mean. */
#define MAX_PIECES 64
#define MAX_BYTES ((gsize) 64 << 20)
/* The oldest, the newest, and one between them. */
#define MIN_PIECES 3

/* Each change of the window makes a new set of weights, so during a fade there
 * are at least this many samples between two. */
#define RESIZE_INTERVAL 1024

typedef struct
{
  GBytes *weights;
  guint length;
  /* Of its samples' alphas. */
  gdouble sum;
  /* While all samples have the same @alpha, @alphas is NULL. Once the piece
   * @is_leaving, each entry is the sum from that sample to the last. */
  gdouble alpha;
  GArray *alphas;
  gboolean is_leaving;
} Piece;

struct _GstCLFader
{
  guint n_outputs;
  /* What the last sample wanted. */
  GBytes *weights;
  gdouble alpha;

  /* The samples until the result is steady. The rest counts only till then. */
  guint remaining;
  guint window;
  guint until_resize;
  /* The oldest is first, and their lengths add up to @window. */
  GQueue pieces;
  /* The term of all pieces but the first and the last, or NULL if not known. */
  GBytes *middle;
};

static void
piece_free (gpointer data)
{
  Piece *piece = data;

  g_bytes_unref (piece->weights);
  g_clear_pointer (&piece->alphas, g_array_unref);
  g_free (piece);
}

static Piece *
piece_new (GBytes *weights, gdouble alpha, guint length)
{
  const Piece piece = { .weights = g_bytes_ref (weights),
    .length = length,
    .sum = alpha * length,
    .alpha = alpha };

  return g_memdup2 (&piece, sizeof piece);
}

static void
piece_grow (Piece *piece, gdouble alpha)
{
  if (piece->alphas == NULL && alpha == piece->alpha) {
    piece->sum = alpha * ++piece->length;
    return;
  }
  if (piece->alphas == NULL) {
    piece->alphas = g_array_new (FALSE, FALSE, sizeof alpha);
    for (guint i = 0; i < piece->length; i++)
      g_array_append_val (piece->alphas, piece->alpha);
  }
  g_array_append_val (piece->alphas, alpha);
  piece->sum += alpha;
  piece->length++;
}

/* Removes the first sample of a piece that has more, and grows no longer. */
static void
piece_shrink (Piece *piece)
{
  if (piece->alphas == NULL) {
    piece->sum = piece->alpha * --piece->length;
    return;
  }

  gdouble *sums = &g_array_index (piece->alphas, gdouble, 0);
  if (!piece->is_leaving) {
    for (guint i = piece->length - 1; i > 0; i--)
      sums[i - 1] += sums[i];
  }
  piece->is_leaving = TRUE;
  piece->sum = sums[piece->alphas->len - --piece->length];
}

static void
clear_window (GstCLFader *self)
{
  g_queue_clear_full (&self->pieces, piece_free);
  g_clear_pointer (&self->middle, g_bytes_unref);
}

GstCLFader *
gst_cl_fader_new (GBytes *weights, gdouble alpha, guint n_outputs)
{
  const GstCLFader fader = { .n_outputs = n_outputs,
    .weights = g_bytes_ref (weights),
    .alpha = alpha };

  return g_memdup2 (&fader, sizeof fader);
}

void
gst_cl_fader_free (GstCLFader *fader)
{
  clear_window (fader);
  g_bytes_unref (fader->weights);
  g_free (fader);
}

gboolean
gst_cl_fader_is_steady (const GstCLFader *fader)
{
  return fader->remaining == 0;
}

/* Returns the sum over all samples of the pieces from @first up to @end, with
 * their alphas, divided by @divisor. */
static GBytes *
add_pieces (const GstCLFader *self, const GList *first, const GList *end,
    guint divisor)
{
  const gsize count = g_bytes_get_size (self->weights) / sizeof (gdouble);
  const gsize bias = count - self->n_outputs;
  gdouble *sums = g_new0 (gdouble, count);

  for (const GList *link = first; link != end; link = link->next) {
    const Piece *piece = link->data;
    const gdouble *weights = g_bytes_get_data (piece->weights, NULL);
    const gdouble gain = piece->sum / divisor;
    const gdouble share = (gdouble) piece->length / divisor;

    for (gsize i = 0; i < bias; i++)
      sums[i] += gain * weights[i];
    for (gsize i = bias; i < count; i++)
      sums[i] += share * weights[i];
  }
  return g_bytes_new_take (sums, count * sizeof (gdouble));
}

static guint
length_with_next (const GList *link)
{
  return ((Piece *) link->data)->length + ((Piece *) link->next->data)->length;
}

/* Merges the shortest two neighbours in the middle. The mean over the window
 * stays as it is, and differs from the exact one only while they leave. */
static void
merge_pieces (GstCLFader *self)
{
  GList *best = self->pieces.head->next;

  for (GList *link = best; link->next != self->pieces.tail; link = link->next) {
    if (length_with_next (link) < length_with_next (best))
      best = link;
  }

  const guint length = length_with_next (best);
  g_autoptr (GBytes) mean = add_pieces (self, best, best->next->next, length);
  piece_free (best->next->data);
  g_queue_delete_link (&self->pieces, best->next);
  piece_free (best->data);
  best->data = piece_new (mean, 1, length);
}

/* Moves the window on by one sample. */
static void
slide (GstCLFader *self)
{
  GQueue *pieces = &self->pieces;
  Piece *oldest = g_queue_peek_head (pieces);
  Piece *newest = g_queue_peek_tail (pieces);
  const gboolean grows = newest != oldest && newest->weights == self->weights;

  if (!grows || oldest->length == 1)
    g_clear_pointer (&self->middle, g_bytes_unref);
  if (oldest->length == 1)
    piece_free (g_queue_pop_head (pieces));
  else
    piece_shrink (oldest);

  if (grows) {
    piece_grow (newest, self->alpha);
    return;
  }
  g_queue_push_tail (pieces, piece_new (self->weights, self->alpha, 1));
  if (pieces->length > CLAMP (MAX_BYTES / g_bytes_get_size (self->weights),
                           MIN_PIECES, MAX_PIECES))
    merge_pieces (self);
}

static void
add_sample (GstCLFader *self, GstCLSchedule *schedule)
{
  const GQueue *pieces = &self->pieces;
  const Piece *ends[] = { pieces->head->data, pieces->tail->data };
  GBytes *terms[GST_CL_MAX_TERMS];
  gdouble factors[GST_CL_MAX_TERMS][2] = { { 0 } };
  guint n_terms = 0;

  /* If only alpha changes, both ends are one term. */
  for (guint i = 0; i < MIN (pieces->length, 2); i++) {
    if (i == 0 || ends[i]->weights != terms[0])
      terms[n_terms++] = ends[i]->weights;
    factors[n_terms - 1][0] += ends[i]->sum / self->window;
    factors[n_terms - 1][1] += (gdouble) ends[i]->length / self->window;
  }
  if (pieces->length > 2) {
    if (self->middle == NULL)
      self->middle =
          add_pieces (self, pieces->head->next, pieces->tail, self->window);
    factors[n_terms][0] = factors[n_terms][1] = 1;
    terms[n_terms++] = self->middle;
  }
  gst_cl_schedule_add_fading (schedule, terms, (const gdouble *) factors,
      n_terms);
}

static void
fill_window (GstCLFader *self, GBytes *weights, gdouble alpha, guint window)
{
  clear_window (self);
  g_queue_push_tail (&self->pieces, piece_new (weights, alpha, window));
  self->window = window;
}

static void
retarget (GstCLFader *self, const GstCLFadeTarget *target)
{
  if (self->remaining == 0) {
    fill_window (self, self->weights, self->alpha, target->window);
    self->until_resize = 0;
  } else if (target->window != self->window && self->until_resize == 0) {
    /* The fades under way start again from where they have come. */
    g_autoptr (GBytes) reached =
        add_pieces (self, self->pieces.head, NULL, self->window);

    fill_window (self, reached, 1, target->window);
    self->until_resize = RESIZE_INTERVAL;
  }

  g_bytes_ref (target->weights);
  g_bytes_unref (self->weights);
  self->weights = target->weights;
  self->alpha = target->alpha;
  self->remaining = self->window - 1 + target->hold;
}

void
gst_cl_fader_advance (GstCLFader *fader, const GstCLFadeTarget *target,
    guint length, GstCLSchedule *schedule)
{
  if (target->weights != fader->weights || target->alpha != fader->alpha)
    retarget (fader, target);

  for (; length > 0 && fader->remaining > 0; length--, fader->remaining--) {
    slide (fader);
    add_sample (fader, schedule);
    fader->until_resize -= fader->until_resize > 0;
  }
  if (fader->remaining == 0)
    clear_window (fader);
  if (length > 0)
    gst_cl_schedule_add_steady (schedule, fader->weights, fader->alpha, length);
}
