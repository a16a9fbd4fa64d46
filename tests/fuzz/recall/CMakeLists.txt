kf_fuzzers(recall_texts)
