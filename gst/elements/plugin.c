#include "gstclelements.h"

/* No OpenCL is called here, so the plugin loads without a driver. */
static gboolean
plugin_init (GstPlugin *plugin)
{
  return GST_ELEMENT_REGISTER (climagefilter, plugin) &&
      GST_ELEMENT_REGISTER (clmatmul, plugin) &&
      GST_ELEMENT_REGISTER (cltranspose, plugin) &&
      GST_ELEMENT_REGISTER (matrixenc, plugin) &&
      GST_ELEMENT_REGISTER (matrixparse, plugin);
}

GST_PLUGIN_DEFINE (GST_VERSION_MAJOR, GST_VERSION_MINOR, opencl,
    "Transposes, matrix products and image filters on OpenCL devices",
    plugin_init, VERSION, "LGPL", PACKAGE, "Unknown package origin")
