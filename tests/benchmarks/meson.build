benchmark_bridge = shared_module('bridge', 'bridge.c', 'link.c',
  dependencies: ops_dep,
  build_by_default: false)

benchmark_pipeline = executable('pipeline', 'pipeline.c', 'checksum.c',
  'framesource.c',
  dependencies: gst_base_dep,
  build_by_default: false)

alias_target('benchmarks', benchmark_bridge, benchmark_pipeline, plugin)
