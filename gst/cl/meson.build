# SPDX-License-Identifier: LGPL-2.1-or-later
cl_deps = [gst_dep, gst_video_dep, opencl_dep]

cl_sources = files(
  'context/gstclcommands.c',
  'context/gstclcontext.c',
  'context/gstclerrorsink.c',
  'context/gstcleventpoller.c',
  'context/gstclfence.c',
  'device/gstcldevice.c',
  'device/gstcllimits.c',
  'device/gstclstatus.c',
  'jobs/gstclbandlayout.c',
  'jobs/gstclbands.c',
  'jobs/gstclbinding.c',
  'jobs/gstcljobqueue.c',
  'jobs/gstclloader.c',
  'jobs/gstclop.c',
  'jobs/gstcltiledkernel.c',
  'memory/gstclaccess.c',
  'memory/gstclbuffermap.c',
  'memory/gstclbufferpool.c',
  'memory/gstclchunkedtransfer.c',
  'memory/gstclconstantbuffer.c',
  'memory/gstclhostbuffer.c',
  'memory/gstcllayout.c',
  'memory/gstclmemory.c',
  'memory/gstclrowcopy.c',
  'memory/gstclscratch.c',
  'memory/gstclstorage.c',
  'program/gstcldiskcache.c',
  'program/gstclmeasurements.c',
  'program/gstclplanner.c',
  'program/gstclprogram.c',
  'tune/gstcltestdata.c',
  'tune/gstcltrial.c',
  'tune/gstcltuner.c')
cl_headers = files(
  'cl.h',
  'gstclbufferpool.h',
  'gstclcontext.h',
  'gstclerror.h',
  'gstclmemory.h',
  'gstclprelude.h')

# It also exports its private functions, for the plugin. Their headers, which
# are those in the subfolders, are not installed.
cl_lib = shared_library('gstcl-1.0', cl_sources,
  version: '0.1.0',
  c_args: '-fvisibility=default',
  include_directories: root_include,
  dependencies: cl_deps,
  install: true)
install_headers(cl_headers, subdir: 'gstreamer-1.0/gst/cl')

import('pkgconfig').generate(cl_lib,
  name: 'gstreamer-cl-1.0',
  description: 'OpenCL contexts and memory for GStreamer',
  subdirs: 'gstreamer-1.0',
  requires: [gst_dep, opencl_dep])

cl_gir = []
gir_scanner = find_program('g-ir-scanner', required: get_option('introspection'))
gir_dep = dependency('gobject-introspection-1.0',
  required: get_option('introspection'))
gst_gir = gst_dep.get_variable('girdir', default_value: '') / 'Gst-1.0.gir'
can_introspect = (gir_scanner.found() and gir_dep.found() and
  not meson.is_cross_build() and get_option('b_sanitize') == 'none' and
  import('fs').exists(gst_gir))
cl_has_gir = get_option('introspection').require(can_introspect).allowed()
if cl_has_gir
  cl_gir = import('gnome').generate_gir(cl_lib,
    sources: cl_headers,
    namespace: 'GstCL',
    nsversion: '1.0',
    identifier_prefix: 'GstCL',
    symbol_prefix: 'gst_cl',
    export_packages: 'gstreamer-cl-1.0',
    header: 'gst/cl/cl.h',
    includes: 'Gst-1.0',
    include_directories: root_include,
    dependencies: cl_deps,
    # The scanner cannot parse the intrinsics that OpenCL's headers would include.
    extra_args: ['--quiet', '-DCL_TARGET_OPENCL_VERSION=120', '-U__MMX__',
      '-U__SSE__', '-U__SSE2__'],
    fatal_warnings: get_option('werror'),
    install: true)
endif

cl_public_dep = declare_dependency(link_with: cl_lib,
  include_directories: root_include,
  dependencies: [gst_dep, opencl_dep])
meson.override_dependency('gstreamer-cl-1.0', cl_public_dep)

cl_dep = declare_dependency(dependencies: [cl_public_dep, gst_video_dep])
