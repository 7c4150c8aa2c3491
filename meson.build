# SPDX-License-Identifier: LGPL-2.1-or-later
project('gst-opencl', 'c',
  version: '0.1.0',
  license: 'LGPL-2.1-or-later',
  meson_version: '>= 0.62',
  default_options: ['c_std=c11', 'warning_level=2', 'buildtype=debugoptimized'])

cc = meson.get_compiler('c')
python = find_program('python3')

gst_version = '>= 1.22'
gst_dep = dependency('gstreamer-1.0', version: gst_version)
gst_base_dep = dependency('gstreamer-base-1.0', version: gst_version)
gst_audio_dep = dependency('gstreamer-audio-1.0', version: gst_version)
gst_video_dep = dependency('gstreamer-video-1.0', version: gst_version)
analytics_dep = dependency('gstreamer-analytics-1.0', version: '>= 1.24',
  required: get_option('analytics'))
opencl_dep = dependency('OpenCL')
m_dep = cc.find_library('m', required: false)

add_project_arguments(
  '-DCL_TARGET_OPENCL_VERSION=120',
  '-D_GNU_SOURCE',
  '-DHAVE_ANALYTICS=@0@'.format(analytics_dep.found().to_int()),
  '-DPACKAGE="@0@"'.format(meson.project_name()),
  '-DVERSION="@0@"'.format(meson.project_version()),
  cc.get_supported_arguments(
    # GObject's virtual methods fix their parameters.
    '-Wno-unused-parameter',
    '-Wformat=2',
    '-Wmissing-prototypes',
    '-Wshadow',
    '-Wundef',
    '-Wvla',
    '-Wwrite-strings',
    '-fvisibility=hidden'),
  language: 'c')

root_include = include_directories('.')

subdir('gst/cl')
subdir('gst/matrix')
subdir('gst/elements')

gst_check_dep = dependency('gstreamer-check-1.0', version: gst_version,
  required: get_option('tests').disable_auto_if(meson.is_subproject()))
if gst_check_dep.found()
  controller_dep = dependency('gstreamer-controller-1.0')
  subdir('examples')
  subdir('tests')
endif
