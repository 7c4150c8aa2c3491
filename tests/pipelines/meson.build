foreach name, file : {'pipelines': 'test_pipelines.py', 'matmullines': 'test_matmul.py'}
  foreach family, limits : families
    test(name, find_program('../python'),
      args: files(file),
      suite: family,
      env: test_env + {'GST_CL_LIMITS': limits},
      depends: plugin,
      timeout: 900)
  endforeach
endforeach
