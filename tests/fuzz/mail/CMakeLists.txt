kf_fuzzers(kf_compose)
