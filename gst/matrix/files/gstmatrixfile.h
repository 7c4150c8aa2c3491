/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Loads the matrix file that a *-location property names. */
#pragma once

#include "gst/matrix/gstmatrix.h"

/* Reads a regular file, .npy or text, that holds one matrix. Pipes and devices
 * are refused: they could block a state change for ever, and cannot be read
 * twice. */
GstMatrix *gst_matrix_load (const gchar *path, GError **error);
