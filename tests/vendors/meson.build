# SPDX-License-Identifier: LGPL-2.1-or-later
executable('plans', 'plans.c',
  include_directories: support_include,
  dependencies: [gst_dep, opencl_dep, gmodule_dep],
  export_dynamic: true)
