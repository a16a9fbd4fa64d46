kf_fuzzers(kf_email kf_history)
