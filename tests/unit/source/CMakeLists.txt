kf_unit_tests(kf_c kf_kconfig)
