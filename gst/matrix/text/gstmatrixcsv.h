/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Writes matrices as text, independently of the locale. */
#pragma once

#include "gst/matrix/gstmatrix.h"

/* Returns CSV whose numbers read back to the same bits. The matrices of a batch
 * follow one another as further rows. */
GBytes *gst_matrix_write_csv (const GstMatrixInfo *info, gconstpointer data);
