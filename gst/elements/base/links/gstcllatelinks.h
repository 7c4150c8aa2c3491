/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Waits for links that a launch line makes only once a decodebin or a demuxer
 * has added its pad. */
#pragma once

#include <gst/gst.h>

/* Blocks while @lacks_links holds for the element of @sinkpad, and such a link
 * may still come. Returns FALSE if that pad is flushed meanwhile. */
gboolean gst_cl_await_late_links (GstPad *sinkpad,
    gboolean (*lacks_links) (GstElement *element));
