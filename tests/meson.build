subdir('benchmarks')
