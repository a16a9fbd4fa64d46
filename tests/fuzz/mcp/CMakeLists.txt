kf_fuzzers(kf_mcp)
