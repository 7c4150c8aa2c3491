/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclpicture.h"

#include "gstclkernelformats.h"
#include "gstclpictureop.h"
#include "gstclplaneimage.h"

GstCLPicture *
gst_cl_picture_new (GstPad *pad)
{
  GstCLPicture *self = g_rc_box_new0 (GstCLPicture);

  self->pad = gst_object_ref (pad);
  return self;
}

GstCLPicture *
gst_cl_picture_ref (GstCLPicture *picture)
{
  return g_rc_box_acquire (picture);
}

void
gst_cl_picture_unload (GstCLPicture *picture)
{
  gst_cl_loader_clear (&picture->loader);
  g_clear_pointer (&picture->op, gst_cl_op_free);
}

static void
picture_clear (gpointer data)
{
  GstCLPicture *self = data;

  gst_cl_picture_unload (self);
  gst_cl_picture_set_sample (self, NULL);
  gst_object_unref (self->pad);
}

void
gst_cl_picture_unref (gpointer picture)
{
  g_rc_box_release_full (picture, picture_clear);
}

void
gst_cl_picture_set_sample (GstCLPicture *picture, GstSample *sample)
{
  if (gst_mini_object_replace ((GstMiniObject **) &picture->sample,
          GST_MINI_OBJECT_CAST (sample)))
    g_clear_pointer (&picture->converted, gst_sample_unref);
}

/* Returns @sample in the format and colorimetry of @model, at its own size. */
static GstSample *
convert (GstSample *sample, const GstCaps *model, GError **error)
{
  GstVideoInfo given;
  GstVideoInfo main_info;
  GstVideoInfo wanted;
  GstVideoFrame from;
  GstVideoFrame to;

  if (!gst_cl_video_info_from_caps (&given, gst_sample_get_caps (sample),
          error) ||
      !gst_cl_video_info_from_caps (&main_info, model, error))
    return NULL;

  wanted = given;
  wanted.finfo = main_info.finfo;
  wanted.colorimetry = main_info.colorimetry;
  wanted.chroma_site = main_info.chroma_site;
  g_autoptr (GstCaps) caps = gst_video_info_to_caps (&wanted);
  if (!gst_cl_video_info_from_caps (&wanted, caps, error))
    return NULL;
  if (!gst_video_frame_map (&from, &given, gst_sample_get_buffer (sample),
          GST_MAP_READ)) {
    gst_cl_fail_to_map (error);
    return NULL;
  }

  g_autoptr (GstBuffer) buffer =
      gst_buffer_new_allocate (NULL, wanted.size, NULL);
  GstVideoConverter *converter =
      gst_video_converter_new (&given, &wanted, NULL);
  const gboolean is_mapped = gst_video_frame_map (&to, &wanted, buffer,
      GST_MAP_WRITE | GST_VIDEO_FRAME_MAP_FLAG_NO_REF);
  if (is_mapped) {
    gst_video_converter_frame (converter, &from, &to);
    gst_video_frame_unmap (&to);
  } else {
    gst_cl_fail_to_map (error);
  }
  gst_video_converter_free (converter);
  gst_video_frame_unmap (&from);
  return is_mapped ? gst_sample_new (buffer, caps, NULL, NULL) : NULL;
}

static GstVideoFormat
format_of (GstSample *sample)
{
  return gst_video_format_from_string (gst_structure_get_string (
      gst_caps_get_structure (gst_sample_get_caps (sample), 0), "format"));
}

/* The two sources negotiate in threads of their own, so one may have chosen
 * before the other's format was known, and a still cannot be sent again. If
 * they could have agreed, what was sent is converted. */
static gboolean
reconcile (GstCLPicture *self, GstCLBaseTransform *element, GError **error)
{
  const GstCLFormat *input = &element->input;

  if (!gst_cl_peer_offers_same_planes (self->pad, input->caps) &&
      !gst_cl_peer_offers_same_planes (GST_BASE_TRANSFORM_SINK_PAD (element),
          gst_sample_get_caps (self->sample))) {
    g_set_error (error, GST_CL_ERROR, GST_CL_ERROR_DATA,
        "The picture is %s, which has other planes than the %s on sink. Put "
        "clconvertscale or videoconvert before this pad.",
        gst_video_format_to_string (format_of (self->sample)),
        gst_video_format_to_string (input->layout.format));
    return FALSE;
  }

  if (!self->has_asked)
    gst_pad_push_event (self->pad, gst_event_new_reconfigure ());
  self->has_asked = TRUE;
  g_clear_pointer (&self->converted, gst_sample_unref);
  self->converted = convert (self->sample, input->caps, error);
  return self->converted != NULL;
}

/* Returns the picture with the planes of the main input, borrowed. */
static GstSample *
get_matching_sample (GstCLPicture *self, GstCLBaseTransform *element,
    GError **error)
{
  const GstVideoFormat format = element->input.layout.format;

  if (gst_cl_formats_have_same_planes (format_of (self->sample), format)) {
    self->has_asked = FALSE;
    return self->sample;
  }
  return (self->converted != NULL && format_of (self->converted) == format) ||
          reconcile (self, element, error)
      ? self->converted
      : NULL;
}

static gboolean
load (GstCLPicture *self, GstCLBaseTransform *element,
    const GstCLTileConstraints *constraints, GError **error)
{
  const GstCLPlanParams params = { .context = element->context,
    .stats = element->stats,
    .constraints = *constraints };
  GstSample *sample = get_matching_sample (self, element, error);
  GstCLLayout layout;

  if (sample == NULL ||
      !gst_cl_layout_from_caps (&layout, gst_sample_get_caps (sample), error))
    return FALSE;

  if (self->op != NULL && !gst_cl_plane_images_suit (&self->op->input, &layout))
    g_clear_pointer (&self->op, gst_cl_op_free);
  if (self->op == NULL)
    self->op = gst_cl_picture_op_new (&params, &layout, error);
  if (self->op == NULL)
    return FALSE;

  /* Interlacing alone can move the planes of a frame. */
  self->op->input.layout = layout;
  return gst_cl_loader_load (&self->loader, self->op, sample,
      element->job_queue, error);
}

gboolean
gst_cl_picture_load (GstCLPicture *picture, GstCLBaseTransform *element,
    const GstCLTileConstraints *constraints, GError **error)
{
  if (load (picture, element, constraints, error))
    return TRUE;
  g_prefix_error (error, "%s: ", GST_PAD_NAME (picture->pad));
  return FALSE;
}
