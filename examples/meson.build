# SPDX-License-Identifier: LGPL-2.1-or-later
app_dep = dependency('gstreamer-app-1.0', version: gst_version)

examples = [
  executable('focus', 'focus.c', dependencies: controller_dep),
  executable('multiply', 'multiply.c', dependencies: app_dep),
  executable('share', 'share.c', dependencies: [app_dep, cl_public_dep]),
]
