/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclmoments.h"

#include <math.h>

#define CHUNK GST_CL_MOMENT_CHUNK
/* A mean of smaller weights would be imprecise between the two launches: see
 * kernels/stencil/alpha.cl. */
#define LEAST_WEIGHT 1e-5

typedef struct
{
  GstCLMomentWindow window;
  /* The sum of the Gaussian over the window. */
  gdouble total;
  gdouble places[GST_CL_MAX_NODES];
  /* The Lagrange polynomial of each node, at each sample of a chunk. */
  gdouble basis[CHUNK][GST_CL_MAX_NODES];
} Interpolation;

/* How the interpolated weights of one output's middle part compare with the
 * true ones. */
typedef struct
{
  gdouble true_sum;
  gdouble sum;
  gdouble error_sum;
  gdouble worst_ratio;
} Fit;

static gdouble
weight_at (const Interpolation *self, gdouble tap)
{
  const gdouble sigmas =
      (tap - (self->window.taps - 1) / 2.0) / self->window.sigma;

  return exp (-0.5 * sigmas * sigmas) / self->total;
}

static gdouble
weight_between (const Interpolation *self, guint chunk, guint moment,
    guint node)
{
  return weight_at (self,
      chunk * CHUNK + self->places[moment] - self->places[node]);
}

static Interpolation
interpolate (const GstCLMomentWindow *window)
{
  Interpolation self = { .window = *window, .total = 1 };
  gdouble total = 0;

  for (guint tap = 0; tap < window->taps; tap++)
    total += weight_at (&self, tap);
  self.total = total;

  for (guint node = 0; node < window->nodes; node++)
    self.places[node] =
        (CHUNK - 1) / 2.0 * (1 - cos (G_PI * (node + 0.5) / window->nodes));
  for (guint i = 0; i < CHUNK; i++) {
    for (guint node = 0; node < window->nodes; node++) {
      self.basis[i][node] = 1;
      for (guint other = 0; other < window->nodes; other++) {
        if (other != node)
          self.basis[i][node] *= (i - self.places[other]) /
              (self.places[node] - self.places[other]);
      }
    }
  }
  return self;
}

static gdouble
dot (const gdouble *a, const gdouble *b, guint count)
{
  gdouble sum = 0;

  for (guint i = 0; i < count; i++)
    sum += a[i] * b[i];
  return sum;
}

static void
fit_chunk (const Interpolation *self, guint chunk, Fit fits[CHUNK])
{
  const guint nodes = self->window.nodes;
  const guint samples = MIN (CHUNK, self->window.taps - chunk * CHUNK);
  gdouble between[GST_CL_MAX_NODES][GST_CL_MAX_NODES];
  gdouble exact[2 * CHUNK];

  for (guint i = 0; i < nodes * nodes; i++)
    between[i / nodes][i % nodes] =
        weight_between (self, chunk, i % nodes, i / nodes);
  for (guint i = 0; i < 2 * CHUNK; i++)
    exact[i] = weight_at (self, (chunk - 1) * CHUNK + i);

  for (guint sample = 0; sample < samples; sample++) {
    gdouble at_nodes[GST_CL_MAX_NODES];

    for (guint node = 0; node < nodes; node++)
      at_nodes[node] = dot (between[node], self->basis[sample], nodes);
    for (guint output = 0; output < CHUNK; output++) {
      const gdouble wanted = exact[CHUNK + sample - output];
      const gdouble weight = dot (at_nodes, self->basis[output], nodes);
      Fit *fit = &fits[output];

      fit->true_sum += wanted;
      fit->sum += weight;
      fit->error_sum += fabs (weight - wanted);
      fit->worst_ratio =
          fmax (fit->worst_ratio, fabs (weight - wanted) / wanted);
    }
  }
}

static void
fit_window (const Interpolation *self, Fit fits[CHUNK])
{
  for (guint chunk = 1; chunk <= self->window.taps / CHUNK; chunk++)
    fit_chunk (self, chunk, fits);
}

gboolean
gst_cl_moments_are_accurate (const GstCLMomentWindow *window, guint bits,
    gboolean is_weighted)
{
  /* Weights that are off by e, in sum or each relative to itself, move a mean
   * by at most e times half the range. */
  const gdouble tolerance = 0.25 / ((1U << bits) - 1);
  const Interpolation self = interpolate (window);
  Fit fits[CHUNK] = { 0 };

  if (window->taps <= CHUNK ||
      (is_weighted && weight_at (&self, 0) < LEAST_WEIGHT))
    return FALSE;

  fit_window (&self, fits);
  for (guint i = 0; i < CHUNK; i++) {
    const Fit *fit = &fits[i];
    const gdouble rescaling = fabs (fit->true_sum / fit->sum - 1);
    const gdouble error = is_weighted ? fit->worst_ratio : fit->error_sum;

    if (!(error + rescaling <= tolerance))
      return FALSE;
  }
  return TRUE;
}

static void
append (GArray *tables, gdouble value)
{
  const gfloat entry = (gfloat) value;

  g_array_append_val (tables, entry);
}

void
gst_cl_moments_append_tables (const GstCLMomentWindow *window, GArray *tables)
{
  const Interpolation self = interpolate (window);
  const guint nodes = window->nodes;
  Fit fits[CHUNK] = { 0 };

  fit_window (&self, fits);
  for (guint tap = 0; tap < CHUNK; tap++)
    append (tables, weight_at (&self, tap));
  for (guint i = 0; i < CHUNK * nodes; i++)
    append (tables, self.basis[i / nodes][i % nodes]);
  /* Each output's weights are rescaled to sum to 1, so flat areas stay flat. */
  for (guint i = 0; i < CHUNK * nodes; i++)
    append (tables,
        self.basis[i / nodes][i % nodes] * fits[i / nodes].true_sum /
            fits[i / nodes].sum);
  for (guint chunk = 1; chunk <= window->taps / CHUNK; chunk++) {
    for (guint i = 0; i < nodes * nodes; i++)
      append (tables, weight_between (&self, chunk, i / nodes, i % nodes));
  }
}
