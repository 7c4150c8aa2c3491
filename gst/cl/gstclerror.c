#include "gstclerror.h"

G_DEFINE_QUARK (gst_cl_error, gst_cl_error)
