/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A ruler is an RGBA frame whose pixels hold their own x and y, in red and
 * green. Scaled without blending, it shows where each pixel came from. */
#pragma once

#include "detected.h"

#define WIDTH 96
#define HEIGHT 64
#define RAW "video/x-raw,"
#define SQUARE ",pixel-aspect-ratio=1/1"
#define NEAREST "clconvertscale name=c method=nearest-neighbour "

#define BLACK 0x000000ff
#define WHOLE ((Area){ 0, 0, WIDTH, HEIGHT })

GstBuffer *new_ruler (gint width, gint height);

/* @line takes rulers of WIDTH x HEIGHT, and its sink the @allowed caps. */
Rig *ruler_rig_new (const gchar *line, const gchar *allowed);
GstBuffer *process_ruler (Rig *rig);

void assert_size (Rig *rig, gint width, gint height);

/* Fails unless @output has @source of a ruler in @target, and @border, which is
 * RGBA, around it. Takes @output. */
void assert_shows (Rig *rig, GstBuffer *output, Area source, Area target,
    guint32 border);

/* Puts a ruler through, and expects @source of it, as it is. */
void check_crop (Rig *rig, Area source);
