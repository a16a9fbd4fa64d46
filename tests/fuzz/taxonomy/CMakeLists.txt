kf_fuzzers(kf_taxonomy)
