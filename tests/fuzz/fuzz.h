/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the fuzz targets share. Each aborts when an invariant does not hold. */
#pragma once

#include <gst/gst.h>
#include <stdint.h>
#include <string.h>

int LLVMFuzzerInitialize (int *argc, char ***argv);
int LLVMFuzzerTestOneInput (const uint8_t *data, size_t size);

/* Whether a call has @succeeded, it must have set @error if and only if not, to
 * a short sentence that can go on the bus. */
void assert_error_matches_result (gboolean succeeded, const GError *error);

/* Reads all of [@start, @end), less blanks around it, as decimal digits. */
gboolean read_whole_number (const gchar *start, const gchar *end,
    guint64 *number);
