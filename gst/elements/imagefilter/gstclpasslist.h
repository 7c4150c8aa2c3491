/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Lists the passes that compute a filter, and the buffers that each reads and
 * writes. Makes no OpenCL calls. */
#pragma once

#include "gstclalgorithm.h"
#include "gstclstencilpass.h"

/* Returns an array of GstCLStencilPass, not yet built, in the order in which
 * they run. */
GArray *gst_cl_pass_list_new (const GstCLSampleLayout *sample_layout,
    const GstCLFilterSettings *settings, const GstCLSelection *selection,
    const GstCLAlgorithmOptions *options);
