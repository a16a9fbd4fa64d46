kf_fuzzers(kf_flow)
