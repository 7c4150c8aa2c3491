subdir('check')
subdir('trust')
subdir('pipelines')
subdir('benchmarks')
