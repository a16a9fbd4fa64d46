kf_fuzzers(kf_crash)
