subdir('check')
subdir('pipelines')
subdir('benchmarks')
