/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The file of a -location property. */
#pragma once

#include "gst/matrix/gstmatrix.h"

/* Reads a plain file, .npy or text, that holds one matrix. Anything else could
 * hold up a state change for ever, and could not be read again. */
GstMatrix *gst_matrix_load (const gchar *path, GError **error);
