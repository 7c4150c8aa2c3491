# SPDX-License-Identifier: LGPL-2.1-or-later
pipeline_env = test_env + {
  'BUILD_ROOT': meson.project_build_root(),
  'EXAMPLES': meson.project_build_root() / 'examples',
  # The suites in a folder share this one's helpers.
  'PYTHONPATH': meson.current_source_dir(),
}
if cl_has_gir
  pipeline_env += {'GI_TYPELIB_PATH': meson.project_build_root() / 'gst/cl'}
endif

# Each suite with its file, and whether it runs on both families.
pipeline_suites = {
  'pipelines': ['test_pipelines.py', true],
  'matmullines': ['test_matmul.py', true],
  'kernellines': ['test_kernel.py', true],
  'devices': ['test_devices.py', true],
  'examples': ['test_examples.py', true],
  'queryplan': ['test_queryplan.py', true],
  'matrixlines': ['test_matrices.py', false],
  'nnstreamer': ['test_nnstreamer.py', true],
  'convertlines': ['test_convertscale.py', false],
  'preprocesslines': ['networks/test_preprocess.py', false],
  'classify': ['networks/test_classify.py', false],
  'sidefiles': ['side/test_sidefiles.py', false],
  'mattelines': ['side/test_mattes.py', false],
  'faces': ['test_faces.py', false],
  'stocklines': ['test_neighbours.py', false],
  'cache': ['test_cache.py', false],
  'install': ['test_install.py', false],
  'lines': ['test_lines.py', false],
  'inspect': ['test_inspect.py', false],
  'settings': ['test_settings.py', false],
  'sweep': ['test_sweep.py', false],
  'troubleshooting': ['test_troubleshooting.py', false],
}

foreach name, suite : pipeline_suites
  is_long = name in ['pipelines', 'install', 'cache', 'sweep', 'faces']

  foreach family, limits : suite[1] ? families : {'host': ''}
    env = environment(pipeline_env)
    if suite[1]
      env.prepend('GST_CL_LIMITS', limits, separator: ',')
    else
      env.set('GST_CL_LIMITS', '')
    endif
    test(name, test_python,
      args: run_unittest + files(suite[0]),
      suite: [family, name in quick[family] ? 'quick' : [],
        name in repeated[family] ? 'repeated' : []],
      env: env,
      depends: [plugin, examples, cl_gir, locale],
      priority: family_priorities[family] + (is_long ? long_priority : 0),
      timeout: 900)
  endforeach
endforeach
