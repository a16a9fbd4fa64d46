kf_fuzzers(edit_lines)
