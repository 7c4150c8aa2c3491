# SPDX-License-Identifier: LGPL-2.1-or-later
check_deps = [gst_check_dep, gst_base_dep, gst_video_dep, analytics_dep, m_dep]
gmodule_dep = dependency('gmodule-2.0')
support_include = include_directories('support')
support = declare_dependency(
  link_with: static_library('support',
    'support/detected.c',
    'support/filtered.c',
    'support/filterreference.c',
    'support/frames.c',
    'support/offers.c',
    'support/permuted.c',
    'support/products.c',
    'support/regionreference.c',
    'support/rig.c',
    'support/scalars.c',
    'support/stamped.c',
    dependencies: check_deps),
  include_directories: support_include,
  dependencies: check_deps)

converted = declare_dependency(
  link_with: static_library('converted',
    'convert/colorreference.c',
    'convert/converted.c',
    'convert/convertreference.c',
    'convert/ruler.c',
    dependencies: support),
  include_directories: include_directories('convert'),
  # A case gives only the members that it needs.
  compile_args: '-Wno-missing-field-initializers')

preprocessed = declare_dependency(
  link_with: static_library('preprocessed',
    'preprocess/preprocessed.c',
    'preprocess/preprocessreference.c',
    dependencies: [support, converted]),
  include_directories: include_directories('preprocess'),
  dependencies: converted)

mixed = declare_dependency(
  link_with: static_library('mixed', 'matmul/mixed.c',
    dependencies: [support, controller_dep]),
  include_directories: include_directories('matmul'),
  dependencies: controller_dep,
  compile_args: '-Wno-missing-field-initializers')
scripted = declare_dependency(sources: ['side/source.c', 'side/streams.c'])

matted = declare_dependency(
  link_with: static_library('matted', 'imagefilter/matted.c', dependencies: support),
  include_directories: include_directories('imagefilter'),
  dependencies: support)

shim = declare_dependency(sources: 'faults/shim.c',
  include_directories: include_directories('faults'),
  dependencies: [opencl_dep, gmodule_dep])

glib_sync = get_option('b_sanitize') == 'thread' ? files('support/glibsync.c') : []

# The locale tests need one with a decimal comma, which few systems have ready.
localedef = find_program('localedef', required: false)
locale = []
has_locale = localedef.found() and import('fs').exists('/usr/share/i18n/locales/de_DE')
if has_locale
  locale = custom_target(output: 'de_DE.UTF-8',
    command: [localedef, '-i', 'de_DE', '-f', 'UTF-8', '@OUTPUT@'])
endif

test_env = {
  'GST_PLUGIN_PATH': plugin_dir,
  'GST_REGISTRY': meson.current_build_dir() / 'registry.bin',
  'LOCPATH': meson.current_build_dir(),
  # Else a second run would not test the compiler, nor count its programs.
  'GST_CL_CACHE_SIZE': '0',
}

# The second also runs a discrete GPU's copies, on any device.
families = {'cpu': 'family=cpu', 'gpu': 'family=gpu,unified-memory=0'}

# Long suites start first. And one family goes before the other: side by side,
# both would compile the programs that they share.
long_priority = 2
family_priorities = {'gpu': 1, 'cpu': 0, 'host': 0}

# A device suite gets the caller's GST_CL_LIMITS on top of its family's.
family_envs = {'host': environment(test_env + {'GST_CL_LIMITS': ''})}
foreach family, limits : families
  env = environment(test_env)
  env.prepend('GST_CL_LIMITS', limits, separator: ',')
  family_envs += {family: env}
endforeach

# Each suite with what it links to, and whether it runs on a device. Those that
# load the plugin know it only as a user does.
suites = {
  'library/planner': [[ops_dep], false],
  'library/anydevice': [[ops_dep, gmodule_dep], false],
  'base/geometry': [[ops_dep], false],
  'library/device': [[cl_dep], false],
  'matrix/matrix': [[matrix_dep], false],
  'matrix/matrixelements': [[], false],
  'matrix/matrixseeking': [[], false],
  'library/memory': [[cl_dep], true],
  'library/logging': [[], true],
  'transpose/transpose': [[], true],
  'transpose/tensors': [[], true],
  'base/tensorrules': [[], true],
  'transpose/tensortypes': [[], true],
  'transpose/autorotate': [[], true],
  'transpose/transposestream': [[], true],
  'convert/convertweights': [[ops_dep], false],
  'convert/convertcaps': [[], true],
  'convert/convertstream': [[converted, controller_dep], true],
  'convert/convertmetas': [[converted], true],
  'base/bands': [[], true],
  'base/huge': [[], true],
  'imagefilter/imagefilter': [[], true],
  'imagefilter/filteralpha': [[], true],
  'imagefilter/filtershapes': [[], true],
  'imagefilter/filterdigits': [[ops_dep], false],
  'imagefilter/filterkinds': [[], true],
  'imagefilter/filterlarge': [[], true],
  'imagefilter/filterrandom': [[matted], true],
  'imagefilter/filtermatte': [[matted], true],
  'imagefilter/mattestream': [[matted], true],
  'imagefilter/filterregions': [[controller_dep], true],
  'base/detections': [[], true],
  'imagefilter/hiding': [[], true],
  'convert/convertbasics': [[converted], true],
  'convert/convertformats': [[converted], true],
  'convert/convertscaling': [[converted], true],
  'convert/convertcolors': [[converted], true],
  'convert/convertlimits': [[converted], true],
  'convert/convertrandom': [[converted], true],
  'preprocess/preprocessbasics': [[preprocessed], true],
  'preprocess/preprocessvalues': [[preprocessed], true],
  'preprocess/preprocessregions': [[preprocessed], true],
  'preprocess/preprocessstream': [[preprocessed], true],
  'preprocess/preprocesslimits': [[preprocessed], true],
  'matmul/matmul': [[controller_dep], true],
  'matmul/matmulkernels': [[], true],
  'matmul/matmulmedia': [[gst_audio_dep], true],
  'matmul/matmulpairing': [[], true],
  'matmul/matmulramp': [[mixed], true],
  'matmul/matmulreuse': [[mixed, shim], true],
  'side/sideinputs': [[], true],
  'side/partners': [[scripted], true],
  'side/sideseeking': [[], true],
  'side/sidelive': [[], true],
  'side/sidestalls': [[], true],
  'base/element': [[controller_dep], true],
  'transfer/transfers': [[gst_audio_dep], true],
  'kernel/userkernel': [[], true],
  'kernel/kernelpictures': [[], true],
  'kernel/kernelformats': [[], true],
  'kernel/kernelsizes': [[], true],
  'library/library': [[cl_public_dep], true],
  'base/flow': [[opencl_dep, gmodule_dep], true],
  'faults/faults': [[preprocessed, opencl_dep, gmodule_dep], true],
  'faults/eachfault': [[shim, cl_public_dep], true],
  'faults/recovery': [[shim, cl_public_dep], true],
  'tuning/tuning': [[shim], true],
  'tuning/testdata': [[cl_dep], false],
  'base/life': [[], true],
  'side/sidelife': [[], true],
  'base/neighbours': [[], true],
  'faults/endurance': [[shim], true],
  'base/fieldcases': [[opencl_dep, gmodule_dep], false],
}

if analytics_dep.found() and analytics_dep.version().version_compare('>= 1.26')
  suites += {'base/analytics': [[], true]}
else
  reason = 'it needs the analytics library of GStreamer 1.26'
  foreach family : families.keys()
    test('analytics', find_program('sh'),
      args: ['-c', 'echo "SKIPPED all: @0@"; exit 77'.format(reason)],
      suite: family)
  endforeach
endif

foreach path, suite : suites
  name = path.split('/')[1]
  program = executable(name, path + '.c', glib_sync,
    c_args: '-DHAVE_COMMA_LOCALE=@0@'.format(has_locale.to_int()),
    dependencies: [support] + suite[0],
    # For those that stand in for a library's functions.
    export_dynamic: true)
  is_long = name.contains('filter') or name in ['convertformats',
    'convertscaling', 'matmulkernels', 'eachfault']

  foreach family : suite[1] ? families.keys() : ['host']
    test(name, program,
      suite: [family, name in quick[family] ? 'quick' : [],
        name in repeated[family] ? 'repeated' : []],
      env: family_envs[family],
      depends: [plugin, locale],
      priority: family_priorities[family] + (is_long ? long_priority : 0),
      timeout: 1800)
  endforeach

  if name == 'huge'
    test(name, program,
      suite: 'large',
      env: test_env + {'LARGE_TESTS': '1'},
      depends: plugin,
      is_parallel: false,
      timeout: 3600)
  endif
endforeach

reference = shared_module('filterreference', 'support/filterreference.c',
  c_args: '-fvisibility=default',
  dependencies: check_deps)
test('reference', test_python,
  args: run_unittest + files('imagefilter/test_reference.py'),
  suite: 'host',
  env: {'FILTER_REFERENCE': reference.full_path()},
  depends: reference)

# Each case is a process, in which PoCL would take a second to start compiling.
test('convertpeers', test_python,
  args: run_unittest + files('convert/test_peers.py'),
  suite: 'host',
  env: test_env + {'GST_CL_LIMITS': '', 'GST_CL_CACHE_SIZE': '10000000'},
  depends: plugin,
  timeout: 900)

add_test_setup('usual', is_default: true,
  exclude_suites: ['driver', 'large', 'simulated'])
