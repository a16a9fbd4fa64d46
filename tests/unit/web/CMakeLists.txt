kf_unit_tests(kf_web)
