kf_fuzzers(kf_plugin)
