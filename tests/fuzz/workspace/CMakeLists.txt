kf_fuzzers(kf_tree_diff)
