foreach family, limits : families
  test('pipelines', find_program('../python'),
    args: files('test_pipelines.py'),
    suite: family,
    env: test_env + {'GST_CL_LIMITS': limits},
    depends: plugin,
    timeout: 900)
endforeach
