/* How our elements recognise each other in the ALLOCATION query. */
#pragma once

#include "gst/cl/gstclcontext.h"

G_BEGIN_DECLS

/* Tells upstream that an element of @context reads the buffers, in any layout.
 */
void gst_cl_announcement_add (GstQuery *query, GstCLContext *context);

/* For an element that hands its input on to one that needs the default layout.
 */
void gst_cl_announcement_forbid_padding (GstQuery *query);

gboolean gst_cl_announcement_is_in (GstQuery *query);
gboolean gst_cl_announcement_names_other (GstQuery *query,
    const GstCLContext *context);

/* Whether, by the answer to its @query, @pad may push frames with padded rows.
 */
gboolean gst_cl_announcement_allows_padding (GstQuery *query, GstPad *pad);

G_END_DECLS
