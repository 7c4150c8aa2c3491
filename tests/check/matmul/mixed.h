/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Random audio through clmatmul while its weights change at random, and the
 * same in float64, straight from the definition. */
#pragma once

#include <gst/controller/controller.h>

#include "products.h"

typedef struct
{
  /* F32, F64, S16 or S32. */
  const gchar *format;
  guint inputs;
  guint outputs;
  gint rate;
  guint frames;
  GstClockTime ramp;
  /* How often sink_b gets a new B. Without any, B is the property. */
  guint n_streamed;
  /* How often one of the properties is set. */
  guint n_set;
  /* The points of a controller of alpha, which steps unless it @is_linear. */
  guint n_points;
  gboolean is_linear;
  /* Further properties and limits, or NULL. */
  const gchar *properties;
  const gchar *limits;
} Mix;

typedef struct _Script Script;

/* Draws the samples and the changes. */
Script *script_new (const Mix *mix, guint32 seed);
void script_free (Script *script);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Script, script_free)

/* Returns the output for buffers of random lengths up to @longest, or with 0
 * for as few as there can be. All but the first timestamp are up to @jitter
 * off. */
GBytes *script_play (const Script *script, guint longest, gint jitter);

void script_check (const Script *script, GBytes *output);

void set_audio_caps (Rig *rig, const gchar *format, gint rate, guint channels);

/* Sends a B of float64 to sink_b. */
void send_weights (Pair *pair, const gdouble *numbers, guint rows,
    guint columns, GstClockTime time);

/* Binds @source, which it takes, to @property, and returns it. */
GstTimedValueControlSource *bind_source (Rig *rig, const gchar *property,
    GstControlSource *source);
GstControlSource *interpolation_new (gboolean is_linear);
