# SPDX-License-Identifier: LGPL-2.1-or-later
subdir('check')
subdir('trust')
subdir('vendors')
subdir('files')
subdir('fuzz')
subdir('pipelines')
subdir('benchmarks')
