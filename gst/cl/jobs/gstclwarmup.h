/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Has the driver finish compiling an operation. Some, such as PoCL, generate a
 * kernel's machine code only when it is first launched. */
#pragma once

#include "gstclop.h"

/* Runs one band of @op on scratch memory, and waits for it. That takes a queue
 * of its own and counts in no statistics, so any thread may do it beside a
 * stream. What @op keeps on the device is meaningless afterwards. */
gboolean gst_cl_op_warm_up (GstCLOp *op, GstCLContext *context, GError **error);
