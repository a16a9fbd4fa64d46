kf_fuzzers(kf_batch)
