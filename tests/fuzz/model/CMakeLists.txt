kf_fuzzers(kf_model)
