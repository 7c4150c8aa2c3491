/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Makes the driver finish compiling an operation. Some drivers, such as PoCL,
 * generate a kernel's machine code only when it is first launched. */
#pragma once

#include "gstclop.h"

/* Runs one band of @op on scratch memory, and waits for it. It uses its own
 * queue and counts in no statistics, so any thread may call it while a stream
 * runs. Data that @op keeps on the device is invalid afterwards. */
gboolean gst_cl_op_warm_up (GstCLOp *op, GstCLContext *context, GError **error);
