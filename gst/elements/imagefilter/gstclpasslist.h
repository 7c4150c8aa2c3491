/* Which passes compute a filter on a picture, and between which memories. Pure.
 */
#pragma once

#include "gstclstencilpass.h"

G_BEGIN_DECLS

typedef enum
{
  GST_CL_PLACE_INPUT,
  GST_CL_PLACE_OUTPUT,
  /* The operation's own: between two filters, and between two axes. */
  GST_CL_PLACE_BETWEEN,
  GST_CL_PLACE_TURNED,
  GST_CL_N_PLACES,
} GstCLPlace;

typedef struct
{
  GstCLPassSpec spec;
  GstCLPlace from;
  GstCLPlace to;

  /* Its result is read or kept anywhere, whatever the regions. */
  gboolean needed_everywhere;
} GstCLStep;

typedef struct
{
  const GstCLPicture *picture;
  const GstCLFilterSettings *settings;
  GstCLFamily family;
  gboolean sample_image;
  /* The window's size is changing, and is not to be compiled in. */
  gboolean sweeping;
  /* NULL for the whole frame. */
  const GstCLSelection *selection;
} GstCLRecipeParams;

/* Returns the GstCLSteps in their order. */
GArray *gst_cl_recipe_new (const GstCLRecipeParams *params);

G_END_DECLS
