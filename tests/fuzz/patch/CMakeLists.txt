kf_fuzzers(kf_patch)
