/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* How our elements recognise each other in the ALLOCATION query. */
#pragma once

#include "gst/cl/gstclcontext.h"

/* Tells upstream that an element of @context reads the buffers, in any layout.
 */
void gst_cl_allocation_meta_add (GstQuery *query, GstCLContext *context);

/* For an element that hands its input on to one that needs the default layout.
 */
void gst_cl_allocation_meta_forbid_padding (GstQuery *query);

void gst_cl_allocation_meta_remove (GstQuery *query, GType api);

gboolean gst_cl_allocation_meta_find (GstQuery *query);
gboolean gst_cl_allocation_meta_has_other_context (GstQuery *query,
    const GstCLContext *context);

/* Whether, by the answer to its @query, @pad may push frames with padded rows.
 */
gboolean gst_cl_allocation_meta_allows_padding (GstQuery *query, GstPad *pad);

/* Announces GstVideoCropMeta in the @query that has come to @pad, unless the
 * frames would pass a filter that may ignore it. */
void gst_cl_allocation_meta_offer_crop (GstQuery *query, GstPad *pad);
