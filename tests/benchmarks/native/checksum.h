/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reads all of a frame. One core reads more slowly than PCIe delivers,
 * so several threads may share the work. */
#pragma once

#include <glib.h>

guint64 checksum (const guint8 *data, gsize size, guint n_threads);
