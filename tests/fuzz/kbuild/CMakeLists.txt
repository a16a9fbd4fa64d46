kf_fuzzers(kf_kbuild)
