kf_fuzzers(kf_machine)
