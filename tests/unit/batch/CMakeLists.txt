kf_unit_tests(kf_batch)
