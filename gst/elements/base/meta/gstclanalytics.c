/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclanalytics.h"

#if HAVE_ANALYTICS

#define GST_USE_UNSTABLE_API
#include <gst/analytics/analytics.h>
#include <math.h>
#include <string.h>

#include "gstclsegmentation.h"

/* Rotated boxes and segmentation masks came together. */
#define HAVE_SEGMENTS GST_CHECK_VERSION (1, 26, 0)

/* An object detection. The box is rotated about its centre. */
typedef struct
{
  GQuark type;
  GstCLRectangle box;
  gfloat radians;
  gfloat confidence;
} Object;

static Object
read_object (GstAnalyticsMtd *mtd)
{
  Object object = { .type = gst_analytics_od_mtd_get_obj_type (mtd) };
  gint x, y, width, height;

#if HAVE_SEGMENTS
  gst_analytics_od_mtd_get_oriented_location (mtd, &x, &y, &width, &height,
      &object.radians, &object.confidence);
#else
  gst_analytics_od_mtd_get_location (mtd, &x, &y, &width, &height,
      &object.confidence);
#endif
  object.box = (GstCLRectangle){ { x, y }, { width, height } };
  return object;
}

static gboolean
is_malformed (const Object *object)
{
  return object->box.length[0] < 0 || object->box.length[1] < 0 ||
      !isfinite (object->radians);
}

static GstCLRectangle
bounding_box (const Object *object)
{
  const gdouble along = fabs (cos ((gdouble) object->radians));
  const gdouble across = fabs (sin ((gdouble) object->radians));
  const GstCLRectangle *box = &object->box;
  GstCLRectangle bounds;

  for (guint axis = 0; axis < 2; axis++) {
    bounds.length[axis] =
        along * box->length[axis] + across * box->length[!axis];
    bounds.start[axis] =
        box->start[axis] + (box->length[axis] - bounds.length[axis]) / 2;
  }
  return bounds;
}

static gint
to_int (gdouble whole)
{
  return (gint) CLAMP (whole, G_MININT, G_MAXINT);
}

#if HAVE_SEGMENTS
static GstBuffer *
get_mask (GstAnalyticsMtd *mtd, GstCLRectangle *place)
{
  gint x = 0, y = 0;
  guint width = 0, height = 0;
  GstBuffer *mask =
      gst_analytics_segmentation_mtd_get_mask (mtd, &x, &y, &width, &height);

  *place = (GstCLRectangle){ { x, y }, { width, height } };
  return mask;
}

static gboolean
are_related (const GstAnalyticsMtd *a, const GstAnalyticsMtd *b)
{
  return (gst_analytics_relation_meta_get_relation (a->meta, a->id, b->id) |
             gst_analytics_relation_meta_get_relation (a->meta, b->id,
                 a->id)) != GST_ANALYTICS_REL_TYPE_NONE;
}

/* Returns NULL if the shape is uncertain: if @object has several masks, or if
 * the mask's only region has the id 0, which otherwise means background. */
static GArray *
read_segment (const GstAnalyticsMtd *object, const GstCLRectangle *box)
{
  GstAnalyticsMtd candidate;
  GstAnalyticsMtd found;
  GstCLRectangle place;
  gpointer state = NULL;
  guint n_found = 0;

  while (gst_analytics_relation_meta_iterate (object->meta, &state,
      gst_analytics_segmentation_mtd_get_mtd_type (), &candidate)) {
    if (are_related (object, &candidate)) {
      found = candidate;
      n_found++;
    }
  }
  if (n_found != 1 ||
      (gst_analytics_segmentation_mtd_get_region_count (&found) == 1 &&
          gst_analytics_segmentation_mtd_get_region_id (&found, 0) == 0))
    return NULL;

  g_autoptr (GstBuffer) mask = get_mask (&found, &place);
  return gst_cl_segmentation_from_mask (mask, &place, box);
}

/* GStreamer's own transform refuses to rotate or flip a mask. It also has no
 * getter for the type of segmentation, which is therefore always "instance". */
static gboolean
move_mask (const GstCLGeometry *geometry, GstAnalyticsMtd *mtd,
    GstAnalyticsMtd *moved)
{
  const gsize n_regions = gst_analytics_segmentation_mtd_get_region_count (mtd);
  g_autofree guint *ids = g_new0 (guint, n_regions + 1);
  GstCLRectangle place;
  g_autoptr (GstBuffer) mask = get_mask (mtd, &place);
  GstBuffer *permuted =
      gst_cl_segmentation_permute_mask (mask, &geometry->permutation);

  for (gsize i = 0; i < n_regions; i++)
    ids[i] = gst_analytics_segmentation_mtd_get_region_id (mtd, i);
  place = gst_cl_geometry_move (geometry, place);
  return permuted != NULL &&
      gst_analytics_relation_meta_add_segmentation_mtd (moved->meta, permuted,
          GST_SEGMENTATION_TYPE_INSTANCE, n_regions, ids,
          to_int (place.start[0]), to_int (place.start[1]),
          (guint) place.length[0], (guint) place.length[1], moved);
}
#endif

gboolean
gst_cl_analytics_read (GstMeta *meta, GArray *detections,
    gboolean with_segments)
{
  gpointer state = NULL;
  GstAnalyticsMtd mtd;

  while (gst_analytics_relation_meta_iterate ((GstAnalyticsRelationMeta *) meta,
      &state, gst_analytics_od_mtd_get_mtd_type (), &mtd)) {
    const Object object = read_object (&mtd);
    GstCLDetection detection = { object.type, is_malformed (&object),
      .area.box = bounding_box (&object), .id = (gint) mtd.id };

#if HAVE_SEGMENTS
    if (with_segments)
      detection.area.segment = read_segment (&mtd, &detection.area.box);
#endif
    g_array_append_val (detections, detection);
  }
  return TRUE;
}

/* A rotated box cannot be clipped, and a malformed one must stay malformed. */
static gboolean
move_object (const GstCLGeometry *geometry, GstAnalyticsMtd *mtd,
    GstAnalyticsMtd *moved)
{
  const GstCLPermutation *permutation = &geometry->permutation;
  Object object = read_object (mtd);

  /* Unequal scales would shear a rotated box, which the meta cannot express. */
  if (object.radians != 0 && !is_malformed (&object) &&
      geometry->scale[0] != geometry->scale[1]) {
    object.box = bounding_box (&object);
    object.radians = 0;
  }

  const GstCLRectangle box = object.radians != 0 || is_malformed (&object)
      ? gst_cl_geometry_move (geometry, object.box)
      : gst_cl_geometry_move_clipped (geometry, object.box);
  const gboolean mirrors = gst_cl_permutation_swaps_axes (permutation) ^
      permutation->reversed[0] ^ permutation->reversed[1];
  const gfloat radians G_GNUC_UNUSED =
      mirrors ? 0 - object.radians : object.radians;

#if HAVE_SEGMENTS
  return gst_analytics_relation_meta_add_oriented_od_mtd (moved->meta,
      object.type, to_int (box.start[0]), to_int (box.start[1]),
      to_int (box.length[0]), to_int (box.length[1]), radians,
      object.confidence, moved);
#else
  return gst_analytics_relation_meta_add_od_mtd (moved->meta, object.type,
      to_int (box.start[0]), to_int (box.start[1]), to_int (box.length[0]),
      to_int (box.length[1]), object.confidence, moved);
#endif
}

static gboolean
copy_entry (GstAnalyticsMtd *mtd, const GstAnalyticsMtdImpl *impl,
    GstAnalyticsMtd *copy)
{
  const gsize size = gst_analytics_mtd_get_size (mtd);
  gpointer data =
      gst_analytics_relation_meta_add_mtd (copy->meta, impl, size, copy);

  if (data != NULL)
    memcpy (data, gst_analytics_relation_meta_get_mtd_data (mtd->meta, mtd->id),
        size);
  return data != NULL;
}

static gboolean
call_transform (const GstCLGeometry *geometry, const GstAnalyticsMtdImpl *impl,
    GstAnalyticsMtd *copy, GstBuffer *input, GstBuffer *output)
{
  if (gst_cl_geometry_is_identity (geometry))
    return impl->mtd_meta_transform (output, copy, input,
        g_quark_from_static_string ("gst-copy"),
        &(GstMetaTransformCopy){ .size = -1 });

#if GST_CHECK_VERSION(1, 28, 0)
  GstCLGeometryMatrix matrix;

  gst_cl_geometry_matrix_init (&matrix, geometry);
  return impl->mtd_meta_transform (output, copy, input,
      gst_video_meta_transform_matrix_get_quark (), &matrix.transform);
#else
  return FALSE;
#endif
}

/* Transforms classifications, tracks and unknown kinds of entry. An entry
 * cannot be removed once added, so one whose transform may fail is first tried
 * in a scratch meta, under a type that frees nothing. */
static gboolean
move_other (const GstCLGeometry *geometry, GstAnalyticsMtd *mtd,
    GstAnalyticsMtd *moved, GstBuffer *input, GstBuffer *output)
{
  static const GstAnalyticsMtdImpl bytes = { .name = "bytes" };
  const GstAnalyticsMtdImpl *impl =
      GSIZE_TO_POINTER (gst_analytics_mtd_get_mtd_type (mtd));

  /* An element upstream has failed to transform this entry. */
  if (impl == NULL)
    return FALSE;
  if (impl->mtd_meta_transform == NULL)
    return copy_entry (mtd, impl, moved);

  g_autoptr (GstBuffer) scratch = gst_buffer_new ();
  GstAnalyticsMtd trial = { .meta = gst_buffer_add_analytics_relation_meta (
                                scratch) };
  return copy_entry (mtd, &bytes, &trial) &&
      call_transform (geometry, impl, &trial, input, output) &&
      copy_entry (&trial, impl, moved);
}

static gboolean
move_entry (const GstCLGeometry *geometry, GstAnalyticsMtd *mtd,
    GstAnalyticsMtd *moved, GstBuffer *input, GstBuffer *output)
{
  const GstAnalyticsMtdType type = gst_analytics_mtd_get_mtd_type (mtd);

  if (type == gst_analytics_od_mtd_get_mtd_type ())
    return move_object (geometry, mtd, moved);
#if HAVE_SEGMENTS
  if (type == gst_analytics_segmentation_mtd_get_mtd_type ())
    return move_mask (geometry, mtd, moved);
#endif
  return move_other (geometry, mtd, moved, input, output);
}

/* An entry's id in the input and in the output. */
typedef struct
{
  guint before;
  guint after;
} Ids;

static void
copy_relations (GstAnalyticsRelationMeta *from, GstAnalyticsRelationMeta *to,
    const Ids *ids, guint count)
{
  for (guint a = 0; a < count; a++) {
    for (guint b = 0; b < count; b++) {
      const GstAnalyticsRelTypes relation =
          gst_analytics_relation_meta_get_relation (from, ids[a].before,
              ids[b].before);

      if (relation != GST_ANALYTICS_REL_TYPE_NONE)
        gst_analytics_relation_meta_set_relation (to, relation, ids[a].after,
            ids[b].after);
    }
  }
}

gboolean
gst_cl_analytics_move (const GstCLGeometry *geometry, GstMeta *meta,
    GstBuffer *input, GstBuffer *output)
{
  GstAnalyticsRelationMeta *from = (GstAnalyticsRelationMeta *) meta;
  /* A pooled buffer keeps its relation meta, emptied. */
  GstAnalyticsRelationMeta *to =
      gst_buffer_get_analytics_relation_meta (output);
  g_autoptr (GArray) ids = g_array_new (FALSE, FALSE, sizeof (Ids));
  gpointer state = NULL;
  GstAnalyticsMtd mtd;

  if (to == NULL)
    to = gst_buffer_add_analytics_relation_meta (output);
  while (gst_analytics_relation_meta_iterate (from, &state,
      GST_ANALYTICS_MTD_TYPE_ANY, &mtd)) {
    GstAnalyticsMtd moved = { .meta = to };

    if (move_entry (geometry, &mtd, &moved, input, output))
      g_array_append_vals (ids, &(Ids){ mtd.id, moved.id }, 1);
  }
  copy_relations (from, to, (const Ids *) ids->data, ids->len);
  return TRUE;
}

#endif
