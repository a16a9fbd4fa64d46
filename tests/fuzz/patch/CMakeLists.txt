kf_fuzzers(kf_patch)
target_sources(fuzz-patch PRIVATE mime.c)
