/**
 * SECTION:element-climagefilter
 * @title: climagefilter
 *
 * Blurs, sharpens, denoises, pixelates, finds edges or applies a mask of your
 * own, on an OpenCL device, to whole frames or to regions of them. YUV is
 * filtered as it is, without conversion to RGB.
 *
 * ## Example launch lines
 * |[
 * gst-launch-1.0 videotestsrc ! climagefilter sigma=3 ! autovideosink
 * gst-launch-1.0 videotestsrc ! climagefilter filter=pixelate \
 *     regions=80,60,160,120 ! autovideosink
 * ]|
 */

#include "gstclelements.h"
#include "gstclfilterproperties.h"
#include "gstcltransform.h"

#define FORMATS \
  "{ RGBA, BGRA, ARGB, ABGR, RGBx, BGRx, xRGB, xBGR, I420, NV12, GRAY8, " \
  "YV12, NV21, Y42B, Y444, AYUV, YUY2, UYVY, RGB, BGR, P010_10LE, I420_10LE, " \
  "I422_10LE, Y444_10LE, ARGB64, RGBA64_LE, GRAY16_LE, GRAY16_BE }"

#define GST_TYPE_CL_IMAGE_FILTER (gst_cl_image_filter_get_type ())
G_DECLARE_FINAL_TYPE (GstCLImageFilter, gst_cl_image_filter, GST,
    CL_IMAGE_FILTER, GstCLTransform)

/* The properties at one moment. */
typedef struct
{
  GstCLFilterValues values;
  GstMatrix *mask;
  GstMatrix *regions;
} Snapshot;

static void
snapshot_clear (Snapshot *snapshot)
{
  g_clear_pointer (&snapshot->mask, gst_matrix_unref);
  g_clear_pointer (&snapshot->regions, gst_matrix_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Snapshot, snapshot_clear)

struct _GstCLImageFilter
{
  GstCLTransform parent;
  GstCLFilterProperties properties;

  /* For the streaming thread: the last that worked. */
  Snapshot good;
  /* The frame at hand, and its GstCLRectangles, which the operation reads. */
  GstBuffer *frame;
  GArray *rectangles;

  /* Atomic. The latest buffer's flag, for streams that mix both kinds. */
  gint frame_is_interlaced;
};

#define gst_cl_image_filter_parent_class parent_class
G_DEFINE_FINAL_TYPE (GstCLImageFilter, gst_cl_image_filter,
    GST_TYPE_CL_TRANSFORM)
GST_ELEMENT_REGISTER_DEFINE (climagefilter, "climagefilter", GST_RANK_NONE,
    GST_TYPE_CL_IMAGE_FILTER)

static gboolean
take_snapshot (GstCLImageFilter *self, Snapshot *snapshot, GError **error)
{
  snapshot->values = gst_cl_filter_properties_get_values (&self->properties);
  return gst_cl_matrix_property_load (&self->properties.mask, &snapshot->mask,
             error) &&
      gst_cl_matrix_property_load (&self->properties.regions,
          &snapshot->regions, error);
}

/* They point into the snapshot's mask. */
static GstCLFilterSettings
settings_of (const Snapshot *snapshot)
{
  GstCLFilterSettings settings = snapshot->values.settings;

  if (snapshot->mask != NULL) {
    settings.mask = snapshot->mask->data;
    settings.mask_width = snapshot->mask->info.dimensions[0];
    settings.mask_height = snapshot->mask->info.dimensions[1];
  }
  return settings;
}

static gboolean
follows_metas (const GstCLFilterValues *values)
{
  return values->roi_type != NULL && values->roi_type[0] != '\0';
}

static gboolean
describe_video (GstCLImageFilter *self, const GstCaps *caps,
    GstCLStencilParams *params, GError **error)
{
  GstVideoInfo info;

  if (!gst_cl_video_info_from_caps (&info, caps, error))
    return FALSE;
  params->range = info.colorimetry.range;
  params->fields =
      info.interlace_mode == GST_VIDEO_INTERLACE_MODE_INTERLEAVED ||
      (info.interlace_mode == GST_VIDEO_INTERLACE_MODE_MIXED &&
          g_atomic_int_get (&self->frame_is_interlaced));
  return TRUE;
}

static gboolean
new_op_for (GstCLImageFilter *self, const Snapshot *snapshot,
    const GstCLOpRequest *request, GstCLOp **op, GError **error)
{
  const GstCLFilterValues *values = &snapshot->values;
  const GstCLFilterSettings settings = settings_of (snapshot);
  const GstCLSelection selection = { self->rectangles, values->region_margin,
    values->invert_regions };
  GstCLLayout layout;
  GstCLStencilParams params = {
    .layout = &layout,
    .settings = &settings,
    .sampling = values->sampling,
    .selection =
        snapshot->regions != NULL || follows_metas (values) ? &selection : NULL,
    .previous = request->previous,
  };

  if (!gst_cl_filter_check (&settings, error) ||
      !gst_cl_layout_from_caps (&layout, request->caps, error) ||
      (!gst_matrix_caps_is_matrix (request->caps) &&
          !describe_video (self, request->caps, &params, error)))
    return FALSE;
  if (gst_cl_filter_is_identity (&settings) && !request->must_run)
    return TRUE;

  *op = gst_cl_stencil_op_new (&request->target, &params, error);
  return *op != NULL;
}

static void
add_rectangle (GArray *rectangles, gdouble x, gdouble y, gdouble width,
    gdouble height)
{
  const GstCLRectangle rectangle = { { x, y }, { width, height } };

  g_array_append_val (rectangles, rectangle);
}

/* Those of the property first, and then the metas in their order. */
static gboolean
collect_rectangles (GstCLImageFilter *self, GstBuffer *frame, GError **error)
{
  const GstMatrix *listed = self->good.regions;
  const gchar *type = self->good.values.roi_type;
  const GstVideoRegionOfInterestMeta *meta;
  gpointer state = NULL;

  g_array_set_size (self->rectangles, 0);
  for (gsize i = 0; listed != NULL && i < listed->info.dimensions[1]; i++) {
    const gdouble *row = (const gdouble *) listed->data + 4 * i;

    add_rectangle (self->rectangles, row[0], row[1], row[2], row[3]);
  }

  while (follows_metas (&self->good.values) &&
      (meta = (gconstpointer) gst_buffer_iterate_meta_filtered (frame, &state,
           GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE)) != NULL) {
    /* Detectors store a corner left of or above the frame as it wraps. */
    if (g_str_equal (type, "*") ||
        g_strcmp0 (type, g_quark_to_string (meta->roi_type)) == 0)
      add_rectangle (self->rectangles, (gint32) meta->x, (gint32) meta->y,
          meta->w, meta->h);

    /* To leave some out would show what was to be hidden. */
    if (self->rectangles->len > GST_CL_MAX_REGIONS) {
      g_set_error (error, GST_CL_ERROR, GST_CL_ERROR_DATA,
          "With its metas of roi-type=%s, a frame has more regions than the "
          "limit of %d. Have the detector report fewer, or name a narrower "
          "type.",
          type, GST_CL_MAX_REGIONS);
      return FALSE;
    }
  }
  return TRUE;
}

static GstMatrix *
ref_if_any (GstMatrix *matrix)
{
  return matrix != NULL ? gst_matrix_ref (matrix) : NULL;
}

/* The filter of one, on the regions of the other. */
static Snapshot
combine (const Snapshot *filter, const Snapshot *regions)
{
  Snapshot both = { regions->values, ref_if_any (filter->mask),
    ref_if_any (regions->regions) };

  both.values.settings = filter->values.settings;
  both.values.sampling = filter->values.sampling;
  return both;
}

/* Makes @chosen the properties, unless they have moved on from @wanted. */
static void
settle (GstCLImageFilter *self, const Snapshot *wanted, const Snapshot *chosen)
{
  GstCLFilterProperties *properties = &self->properties;

  GST_OBJECT_LOCK (self);
  if (properties->values.serial == wanted->values.serial)
    properties->values = chosen->values;
  GST_OBJECT_UNLOCK (self);
  gst_cl_matrix_property_judge (&properties->mask, wanted->mask,
      chosen->mask == wanted->mask);
  gst_cl_matrix_property_judge (&properties->regions, wanted->regions,
      chosen->regions == wanted->regions);

  snapshot_clear (&self->good);
  self->good = combine (chosen, chosen);
}

/* Changes are judged together when a buffer needs them, so that sigma and
 * radius, say, can be set in either order. If they are what fails, those to the
 * filter are taken back, or those to the regions, or both. */
static gboolean
new_op_or_last_good (GstCLImageFilter *self, const Snapshot *wanted,
    const GstCLOpRequest *request, GstCLOp **op, GError **error)
{
  g_autoptr (GError) refusal = NULL;

  for (guint attempt = 0; attempt < 4; attempt++) {
    g_auto (Snapshot) chosen = combine (attempt % 2 == 0 ? wanted : &self->good,
        attempt < 2 ? wanted : &self->good);

    if (new_op_for (self, &chosen, request, op,
            attempt == 0 ? &refusal : NULL)) {
      settle (self, wanted, &chosen);
      if (refusal != NULL)
        GST_CL_POST_REFUSAL (self, refusal);
      return TRUE;
    }
    if (wanted->values.serial == self->good.values.serial &&
        wanted->mask == self->good.mask &&
        wanted->regions == self->good.regions)
      break;
  }
  g_propagate_error (error, g_steal_pointer (&refusal));
  return FALSE;
}

static gboolean
gst_cl_image_filter_new_op (GstElement *element, const GstCLOpRequest *request,
    GstCLOp **op, GError **error)
{
  GstCLImageFilter *self = GST_CL_IMAGE_FILTER (element);
  g_auto (Snapshot) wanted = { 0 };

  if (!take_snapshot (self, &wanted, error))
    return FALSE;
  if (request->is_query)
    return new_op_for (self, &wanted, request, op, error);
  if (!new_op_or_last_good (self, &wanted, request, op, error))
    return FALSE;
  /* A refused launch brings a new operation in the middle of a frame. */
  if (self->frame == NULL || collect_rectangles (self, self->frame, error))
    return TRUE;
  g_clear_pointer (op, gst_cl_op_free);
  return FALSE;
}

static void
gst_cl_image_filter_before_transform (GstBaseTransform *base, GstBuffer *buffer)
{
  GstCLImageFilter *self = GST_CL_IMAGE_FILTER (base);
  const gboolean interlaced =
      GST_BUFFER_FLAG_IS_SET (buffer, GST_VIDEO_BUFFER_FLAG_INTERLACED);

  if (g_atomic_int_compare_and_exchange (&self->frame_is_interlaced,
          !interlaced, interlaced))
    gst_cl_runner_mark_changed (&self->parent.runner);
}

static GstFlowReturn
gst_cl_image_filter_transform (GstBaseTransform *base, GstBuffer *input,
    GstBuffer *output)
{
  GstCLImageFilter *self = GST_CL_IMAGE_FILTER (base);
  g_autoptr (GError) error = NULL;

  if (!collect_rectangles (self, input, &error)) {
    GST_CL_POST_ERROR (self, error);
    return GST_FLOW_ERROR;
  }

  self->frame = input;
  const GstFlowReturn flow =
      GST_BASE_TRANSFORM_CLASS (parent_class)->transform (base, input, output);
  self->frame = NULL;
  return flow;
}

static gboolean
gst_cl_image_filter_start (GstBaseTransform *base)
{
  GstCLImageFilter *self = GST_CL_IMAGE_FILTER (base);
  g_auto (Snapshot) first = { 0 };
  g_autoptr (GError) error = NULL;
  const gboolean loaded = take_snapshot (self, &first, &error);
  const GstCLFilterSettings settings = settings_of (&first);

  if (!loaded || !gst_cl_filter_check (&settings, &error)) {
    GST_CL_POST_ERROR (base, error);
    return FALSE;
  }
  settle (self, &first, &first);
  return GST_BASE_TRANSFORM_CLASS (parent_class)->start (base);
}

static gboolean
gst_cl_image_filter_stop (GstBaseTransform *base)
{
  GstCLImageFilter *self = GST_CL_IMAGE_FILTER (base);

  gst_cl_matrix_property_unload (&self->properties.mask);
  snapshot_clear (&self->good);
  return GST_BASE_TRANSFORM_CLASS (parent_class)->stop (base);
}

static void
gst_cl_image_filter_set_property (GObject *object, guint id,
    const GValue *value, GParamSpec *pspec)
{
  gst_cl_filter_properties_set (&GST_CL_IMAGE_FILTER (object)->properties, id,
      value);
}

static void
gst_cl_image_filter_get_property (GObject *object, guint id, GValue *value,
    GParamSpec *pspec)
{
  gst_cl_filter_properties_get (&GST_CL_IMAGE_FILTER (object)->properties, id,
      value);
}

static void
gst_cl_image_filter_finalize (GObject *object)
{
  GstCLImageFilter *self = GST_CL_IMAGE_FILTER (object);

  gst_cl_filter_properties_clear (&self->properties);
  g_array_unref (self->rectangles);
  G_OBJECT_CLASS (parent_class)->finalize (object);
}

static void
gst_cl_image_filter_class_init (GstCLImageFilterClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GstBaseTransformClass *base_class = GST_BASE_TRANSFORM_CLASS (klass);
  GstCLTransformClass *transform_class = GST_CL_TRANSFORM_CLASS (klass);

  object_class->set_property = gst_cl_image_filter_set_property;
  object_class->get_property = gst_cl_image_filter_get_property;
  object_class->finalize = gst_cl_image_filter_finalize;
  gst_cl_filter_properties_install (object_class);

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass),
      "OpenCL image filter", "Filter/Effect/Video",
      "Blurs, sharpens, denoises, pixelates, finds edges or applies a mask",
      GST_CL_AUTHORS);
  gst_cl_transform_class_add_pads (transform_class,
      GST_CL_VIDEO_CAPS (FORMATS) "; " GST_CL_MATRIX_CAPS ("float32"));

  base_class->start = gst_cl_image_filter_start;
  base_class->stop = gst_cl_image_filter_stop;
  base_class->before_transform = gst_cl_image_filter_before_transform;
  base_class->transform = gst_cl_image_filter_transform;
  transform_class->new_op = gst_cl_image_filter_new_op;
  transform_class->keeps_geometry = TRUE;
}

static void
gst_cl_image_filter_init (GstCLImageFilter *self)
{
  gst_cl_filter_properties_init (&self->properties, &self->parent.runner);
  self->rectangles = g_array_new (FALSE, FALSE, sizeof (GstCLRectangle));
}
