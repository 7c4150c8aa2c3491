/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finds the elements that a pad is linked to, where a query cannot tell. */
#pragma once

#include <gst/gst.h>

gboolean gst_cl_element_is_of_plugin (GstElement *element, const gchar *name);

/* Whether each element that @pad leads to, or NULL for a bare pad, @matches.
 * A filter that works in place, as facedetect does, forwards the query, and so
 * seems to be the element behind it. Only the links tell the two apart. Core
 * elements, such as queue and tee, never look at pixels, and are skipped. */
gboolean gst_cl_pad_leads_only_to (GstPad *pad,
    gboolean (*matches) (GstElement *element));

/* Whether data from one source reaches both of two sink pads, as behind a tee
 * or a demuxer. */
gboolean gst_cl_pads_share_a_source (GstPad *one, GstPad *other);
/* Whether seeks from the two reach one source. They do not go up a side input,
 * so its source does not count. */
gboolean gst_cl_pads_seek_together (GstPad *one, GstPad *other);
/* Whether an element that leads to @pad, and not to @other, is working on data
 * or waiting to pass it on. */
gboolean gst_cl_pad_has_busy_branch (GstPad *pad, GstPad *other);

/* Whether no data has reached the sink pad @pad, and a link on the way there is
 * missing, as before a decodebin has added its pad. */
gboolean gst_cl_pad_awaits_a_link (GstPad *pad);
