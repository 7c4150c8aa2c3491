# SPDX-License-Identifier: LGPL-2.1-or-later
benchmark_bridge = shared_module('bridge', 'native/bridge.c', 'native/convert.c',
  'native/images.c', 'native/link.c',
  dependencies: ops_dep,
  build_by_default: false)

benchmark_pipeline = executable('pipeline', 'native/pipeline.c', 'native/checksum.c',
  'native/framesource.c',
  dependencies: gst_base_dep,
  build_by_default: false)

benchmark_resident = executable('resident', 'native/resident.c', 'native/framesource.c',
  dependencies: gst_base_dep,
  build_by_default: false)

benchmark_rounds = executable('rounds', 'native/rounds.c',
  dependencies: gst_base_dep,
  build_by_default: false)

alias_target('benchmarks', benchmark_bridge, benchmark_pipeline, benchmark_resident,
  benchmark_rounds, plugin)
