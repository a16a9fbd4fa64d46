kf_fuzzers(kf_trajectory)
