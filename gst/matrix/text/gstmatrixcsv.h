/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Writes matrices as text. No locale matters. */
#pragma once

#include "gst/matrix/gstmatrix.h"

/* CSV, in digits that read back to the same bits. A batch is more rows. */
GBytes *gst_matrix_write_csv (const GstMatrixInfo *info, gconstpointer data);
