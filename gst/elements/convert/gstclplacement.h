/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The entries that clpreprocess makes of one frame, and GstCLPlacementMeta,
 * which tells the application of them. docs/preprocess.md has its fields. */
#pragma once

#include "gstclpreprocesssettings.h"

typedef struct
{
  /* For each entry, its GstCLPlacement and the region that it comes from. */
  GArray *placements;
  GArray *origins;
  /* With those that were left out. */
  guint n_regions;
  guint frame_size[2];
} GstCLEntries;

void gst_cl_entries_init (GstCLEntries *entries);
void gst_cl_entries_clear (GstCLEntries *entries);

/* Replaces the entries with those of @frame, which has @layout. @warning is set
 * if some of its detections cannot be used. Fails if there are too many. */
gboolean gst_cl_entries_find (GstCLEntries *entries, GstBuffer *frame,
    const GstCLLayout *layout, const GstCLPreprocessSettings *settings,
    const GstCLFitting *fitting, GError **warning, GError **error);

void gst_cl_placement_meta_register (void);

/* Describes @count entries from @first on, in place of any earlier such meta.
 */
void gst_cl_placement_meta_add (GstBuffer *tensor, const GstCLEntries *entries,
    guint first, guint count);
