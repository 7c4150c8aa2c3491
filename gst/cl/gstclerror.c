/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclerror.h"

/* G_DEFINE_QUARK() keeps its value where threads race for it. */
GQuark
gst_cl_error_quark (void)
{
  return g_quark_from_static_string ("gst_cl_error");
}
