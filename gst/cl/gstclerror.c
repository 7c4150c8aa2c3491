/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclerror.h"

/* G_DEFINE_QUARK() caches the quark in a variable that threads race on. */
GQuark
gst_cl_error_quark (void)
{
  return g_quark_from_static_string ("gst_cl_error");
}
