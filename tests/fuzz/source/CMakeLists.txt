kf_fuzzers(kf_c kf_kconfig)
