# SPDX-License-Identifier: LGPL-2.1-or-later
test_python = find_program('./python')
run_unittest = files('run_unittest.py')

# What tests/run runs without arguments: every element on both kernel families,
# the library, files, launch lines and faults. Most of its time goes to PoCL's
# compiler, so measure a change to it with an empty POCL_CACHE_DIR.
quick = {
  'cpu': ['autorotate', 'convertbasics', 'convertcaps', 'detections', 'examples',
    'filteralpha', 'filtershapes', 'hiding', 'matmul', 'matmullines',
    'matmulpairing', 'preprocessbasics', 'sideinputs', 'sideseeking',
    'transfers', 'transpose', 'userkernel'],
  'gpu': ['bands', 'convertbasics', 'element', 'filteralpha', 'filtershapes',
    'flow', 'kernelpictures', 'library', 'matmul', 'matmulmedia', 'matmulramp',
    'matmulreuse', 'memory', 'neighbours', 'preprocessbasics', 'recovery',
    'tensortypes', 'transfers', 'transposestream', 'userkernel'],
  'host': ['anydevice', 'device', 'inspect', 'lines', 'matrix', 'matrixelements',
    'matrixlines', 'matrixseeking', 'numpyfiles', 'planner', 'textfiles',
    'troubleshooting'],
}

# What CI leaves out. Each also runs on the other family, or on this one under
# the sanitizers, and is about something else than a family's kernels.
repeated = {
  'cpu': ['element', 'faults', 'partners', 'queryplan', 'sidestalls'],
  'gpu': ['autorotate', 'convertcaps', 'convertmetas', 'devices', 'eachfault',
    'examples', 'kernellines', 'life', 'matmullines', 'matmulpairing',
    'neighbours', 'pipelines', 'recovery', 'sidelife', 'sidelive', 'sideseeking',
    'tensorrules'],
  'host': [],
}

subdir('check')
subdir('trust')
subdir('vendors')
subdir('files')
subdir('fuzz')
subdir('pipelines')
subdir('benchmarks')

test('tools', test_python,
  args: run_unittest + files('test_tools.py'),
  suite: 'host')
