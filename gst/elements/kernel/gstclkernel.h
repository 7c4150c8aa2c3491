/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the files of the clkernel element share. */
#pragma once

#include "gst/elements/base/gstclbasetransform.h"
#include "gstcluserop.h"

/* The output's width and height. 0 stands for that of the input. */
typedef struct
{
  guint sides[2];
} GstCLKernelSize;

G_DECLARE_FINAL_TYPE (GstCLKernel, gst_cl_kernel, GST, CL_KERNEL,
    GstCLBaseTransform)

struct _GstCLKernel
{
  GstCLBaseTransform parent;

  /* Guarded by the object lock. With a location, the source is the file's
   * content, and may be NULL until that has been read. */
  GstCLUserProgram wanted;
  gchar *location;
  GstCLKernelSize wanted_size;
  /* The size that the caps follow. */
  GstCLKernelSize size;

  /* The rest is for the streaming thread. First the last program and size that
   * worked, and why those are not what the properties say. */
  GstCLUserProgram good;
  GError *refusal;
  GstCLKernelSize good_size;
  GError *size_refusal;
  /* Those of the operation, which the pictures' loaders follow. */
  GstCLTileConstraints constraints;

  /* A GstCLPicture for each side pad, and whether all have a partner. */
  GPtrArray *offered;
  gboolean is_complete;
  /* The pictures that the kernel reads, or NULL before the first frame. They
   * differ from @offered while the pads and the kernel do not match. */
  GPtrArray *used;
  /* Borrowed from @offered: a pad that has ended without a picture. */
  GstPad *empty_pad;
  /* The pad for which frames were first dropped, or NULL. */
  gchar *late_pad_name;
};

/* gstclkernelproperties.c */

void gst_cl_kernel_install_properties (GObjectClass *object_class);
GstCLUserProgram gst_cl_kernel_copy_wanted (GstCLKernel *self);
/* Reads the file, if there is one, and fails if there is no source. Text that
 * has not changed keeps its program, unless @rebuild is set. */
gboolean gst_cl_kernel_load_source (GstCLKernel *self, gboolean rebuild,
    GError **error);
gboolean gst_cl_kernel_fail_without_source (GError **error);
/* Frees what the compiler has made of the source. */
void gst_cl_kernel_release_program (GstCLKernel *self);

/* gstclkernelprogram.c: which program runs. */

gboolean gst_cl_kernel_new_op (GstCLBaseTransform *base,
    const GstCLOpRequest *request, GstCLOp **op, GError **error);

/* gstclkernelsize.c: the output's size. */

GstCaps *gst_cl_kernel_map_caps (GstCLBaseTransform *base,
    GstPadDirection direction, const GstCaps *caps);
/* Takes @output, and returns those with the pixel aspect ratio of @input, or
 * else with the nearest. */
GstCaps *gst_cl_kernel_choose_aspect_ratio (const GstCaps *input,
    GstCaps *output);
gboolean gst_cl_kernel_choose_size (GstCLBaseTransform *base, GstCaps *caps,
    GError **error);
gboolean gst_cl_kernel_commit_size (GstCLBaseTransform *base);

/* gstclkernelpictures.c: which pictures the kernel gets. */

gboolean gst_cl_kernel_check_side_input (GstCLBaseTransform *base,
    GstCaps *caps, GstBuffer *buffer, GError **error);
/* Before the first frame, waits for side pads that are still to be linked.
 * Returns FALSE if the element is flushed meanwhile. */
gboolean gst_cl_kernel_await_pads (GstCLKernel *self);
gboolean gst_cl_kernel_set_side_inputs (GstCLBaseTransform *base,
    const GstCLSideInput *inputs, guint n_inputs);
/* If the pads have just the pictures that @op takes, it gets those from now on.
 */
void gst_cl_kernel_take_offered (GstCLKernel *self, const GstCLOp *op);
gboolean gst_cl_kernel_load_pictures (GstCLKernel *self, GstCLOp *op,
    GError **error);
void gst_cl_kernel_unload_pictures (GstCLKernel *self);
/* At EOS. Posts an error and fails if every frame was dropped. */
gboolean gst_cl_kernel_check_end (GstCLKernel *self);
void gst_cl_kernel_forget_pictures (GstCLKernel *self);
