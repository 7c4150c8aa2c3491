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

struct _GstCLImageFilter
{
  GstCLTransform parent;
  GstCLFilterProperties properties;

  /* For the streaming thread: the last values that worked, and the regions of
   * the property that the operation was made with. */
  GstCLFilterValues good;
  GstMatrix *listed;
  /* The GstCLRectangles of the frame at hand, which the operation reads. */
  GArray *rectangles;
  GstBuffer *frame;

  /* Atomic. The latest buffer's flag, for streams that mix both kinds. */
  gint frame_is_interlaced;
};

#define gst_cl_image_filter_parent_class parent_class
G_DEFINE_FINAL_TYPE (GstCLImageFilter, gst_cl_image_filter,
    GST_TYPE_CL_TRANSFORM)
GST_ELEMENT_REGISTER_DEFINE (climagefilter, "climagefilter", GST_RANK_NONE,
    GST_TYPE_CL_IMAGE_FILTER)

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

/* Adds the matrices to the values, and checks them all. */
static gboolean
complete_snapshot (GstCLImageFilter *self, Snapshot *snapshot, GError **error)
{
  GstCLFilterSettings *settings = &snapshot->values.settings;

  if (!gst_cl_matrix_property_load (&self->properties.mask, &snapshot->mask,
          error) ||
      !gst_cl_matrix_property_load (&self->properties.regions,
          &snapshot->regions, error))
    return FALSE;
  if (snapshot->mask != NULL) {
    settings->mask = snapshot->mask->data;
    settings->mask_width = snapshot->mask->info.dimensions[0];
    settings->mask_height = snapshot->mask->info.dimensions[1];
  }
  return gst_cl_filter_check (settings, error);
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
new_op_for (GstCLImageFilter *self, GstCLFilterValues values,
    const GstCLOpRequest *request, GstCLOp **op, GError **error)
{
  const GstCLSelection selection = { self->rectangles, values.region_margin,
    values.invert_regions };
  g_auto (Snapshot) snapshot = { .values = values };
  GstCLLayout layout;
  GstCLStencilParams params = {
    .layout = &layout,
    .settings = &snapshot.values.settings,
    .sampling = values.sampling,
    .previous = request->previous,
  };

  if (!complete_snapshot (self, &snapshot, error) ||
      !gst_cl_layout_from_caps (&layout, request->caps, error) ||
      (!gst_matrix_caps_is_matrix (request->caps) &&
          !describe_video (self, request->caps, &params, error)))
    return FALSE;
  if (gst_cl_filter_is_identity (params.settings) && !request->must_run)
    return TRUE;
  if (snapshot.regions != NULL || follows_metas (&values))
    params.selection = &selection;

  *op = gst_cl_stencil_op_new (&request->target, &params, error);
  if (*op != NULL && !request->is_query) {
    g_clear_pointer (&self->listed, gst_matrix_unref);
    self->listed = g_steal_pointer (&snapshot.regions);
  }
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
static void
collect_rectangles (GstCLImageFilter *self, GstBuffer *frame)
{
  const gchar *type = self->good.roi_type;
  const GstVideoRegionOfInterestMeta *meta;
  gpointer state = NULL;

  g_array_set_size (self->rectangles, 0);
  for (gsize i = 0;
       self->listed != NULL && i < self->listed->info.dimensions[1]; i++) {
    const gdouble *row = (const gdouble *) self->listed->data + 4 * i;

    add_rectangle (self->rectangles, row[0], row[1], row[2], row[3]);
  }

  while (follows_metas (&self->good) &&
      (meta = (gconstpointer) gst_buffer_iterate_meta_filtered (frame, &state,
           GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE)) != NULL) {
    /* Detectors store a corner left of or above the frame as it wraps. */
    if (g_str_equal (type, "*") ||
        g_strcmp0 (type, g_quark_to_string (meta->roi_type)) == 0)
      add_rectangle (self->rectangles, (gint32) meta->x, (gint32) meta->y,
          meta->w, meta->h);
  }
}

/* Changes are judged together when a buffer needs them, so that sigma and
 * radius, say, can be set in either order. If they are what fails, they are
 * taken back. */
static gboolean
new_op_or_last_good (GstCLImageFilter *self, const GstCLOpRequest *request,
    GstCLOp **op, GError **error)
{
  const GstCLFilterValues wanted =
      gst_cl_filter_properties_get_values (&self->properties);
  g_autoptr (GError) refusal = NULL;

  if (request->is_query || wanted.serial == self->good.serial)
    return new_op_for (self, wanted, request, op, error);
  if (new_op_for (self, wanted, request, op, &refusal)) {
    self->good = wanted;
    return TRUE;
  }
  if (!new_op_for (self, self->good, request, op, error))
    return FALSE;

  GST_OBJECT_LOCK (self);
  if (self->properties.values.serial == wanted.serial)
    self->properties.values = self->good;
  GST_OBJECT_UNLOCK (self);
  GST_CL_POST_REFUSAL (self, refusal);
  return TRUE;
}

static gboolean
gst_cl_image_filter_new_op (GstElement *element, const GstCLOpRequest *request,
    GstCLOp **op, GError **error)
{
  GstCLImageFilter *self = GST_CL_IMAGE_FILTER (element);

  if (!new_op_or_last_good (self, request, op, error))
    return FALSE;
  /* A refused launch brings a new operation in the middle of a frame. */
  if (!request->is_query && self->frame != NULL)
    collect_rectangles (self, self->frame);
  return TRUE;
}

/* The two sides may spell a tensor's dimensions differently. */
static GstCaps *
gst_cl_image_filter_map_caps (GstCLTransform *base, GstPadDirection direction,
    const GstCaps *caps)
{
  GstCaps *mapped = gst_caps_copy (caps);

  for (guint i = 0; i < gst_caps_get_size (mapped); i++)
    gst_matrix_structure_respell (gst_caps_get_structure (mapped, i), NULL, 0);
  return mapped;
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

  self->frame = input;
  collect_rectangles (self, input);
  const GstFlowReturn flow =
      GST_BASE_TRANSFORM_CLASS (parent_class)->transform (base, input, output);
  self->frame = NULL;
  return flow;
}

static gboolean
gst_cl_image_filter_start (GstBaseTransform *base)
{
  GstCLImageFilter *self = GST_CL_IMAGE_FILTER (base);
  g_autoptr (GError) error = NULL;

  self->good = gst_cl_filter_properties_get_values (&self->properties);
  g_auto (Snapshot) snapshot = { .values = self->good };
  if (complete_snapshot (self, &snapshot, &error))
    return GST_BASE_TRANSFORM_CLASS (parent_class)->start (base);
  GST_CL_POST_ERROR (base, error);
  return FALSE;
}

static gboolean
gst_cl_image_filter_stop (GstBaseTransform *base)
{
  GstCLImageFilter *self = GST_CL_IMAGE_FILTER (base);

  gst_cl_matrix_property_unload (&self->properties.mask);
  g_clear_pointer (&self->listed, gst_matrix_unref);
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
  transform_class->map_caps = gst_cl_image_filter_map_caps;
  transform_class->keeps_geometry = TRUE;
}

static void
gst_cl_image_filter_init (GstCLImageFilter *self)
{
  gst_cl_filter_properties_init (&self->properties, &self->parent.runner);
  self->rectangles = g_array_new (FALSE, FALSE, sizeof (GstCLRectangle));
}
