kf_fuzzers(kf_series)
