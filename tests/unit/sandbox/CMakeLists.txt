kf_unit_tests(kf_sandbox)
add_dependencies(sandbox-test-jail kflow-jail)
