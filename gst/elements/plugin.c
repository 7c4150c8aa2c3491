/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/cl/context/gstclcontext-private.h"

GST_DEVICE_PROVIDER_REGISTER_DECLARE (cldeviceprovider);
GST_ELEMENT_REGISTER_DECLARE (clconvertscale);
GST_ELEMENT_REGISTER_DECLARE (cldownload);
GST_ELEMENT_REGISTER_DECLARE (climagefilter);
GST_ELEMENT_REGISTER_DECLARE (clkernel);
GST_ELEMENT_REGISTER_DECLARE (clmatmul);
GST_ELEMENT_REGISTER_DECLARE (clpreprocess);
GST_ELEMENT_REGISTER_DECLARE (cltranspose);
GST_ELEMENT_REGISTER_DECLARE (clupload);
GST_ELEMENT_REGISTER_DECLARE (matrixenc);
GST_ELEMENT_REGISTER_DECLARE (matrixparse);

static gboolean
matches_library (void)
{
  const gchar *version = gst_cl_get_library_version ();
  const gboolean matches = g_str_equal (version, VERSION);

  if (!matches)
    g_warning ("The opencl plugin is version %s, but libgstcl-1.0 is %s. "
               "Install them together.",
        VERSION, version);
  return matches;
}

/* No OpenCL is called here, so the plugin loads without a driver. */
static gboolean
plugin_init (GstPlugin *plugin)
{
  return matches_library () &&
      GST_DEVICE_PROVIDER_REGISTER (cldeviceprovider, plugin) &&
      GST_ELEMENT_REGISTER (clconvertscale, plugin) &&
      GST_ELEMENT_REGISTER (cldownload, plugin) &&
      GST_ELEMENT_REGISTER (climagefilter, plugin) &&
      GST_ELEMENT_REGISTER (clkernel, plugin) &&
      GST_ELEMENT_REGISTER (clmatmul, plugin) &&
      GST_ELEMENT_REGISTER (clpreprocess, plugin) &&
      GST_ELEMENT_REGISTER (cltranspose, plugin) &&
      GST_ELEMENT_REGISTER (clupload, plugin) &&
      GST_ELEMENT_REGISTER (matrixenc, plugin) &&
      GST_ELEMENT_REGISTER (matrixparse, plugin);
}

GST_PLUGIN_DEFINE (GST_VERSION_MAJOR, GST_VERSION_MINOR, opencl,
    "Transposes, matrix products and image filters on OpenCL devices",
    plugin_init, VERSION, "LGPL", PACKAGE, "Unknown package origin")
