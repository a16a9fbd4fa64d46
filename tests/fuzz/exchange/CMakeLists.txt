kf_fuzzers(kf_exchange)
