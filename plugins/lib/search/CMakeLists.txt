kf_library(kf_search kf_ere kf_tree PkgConfig::xxhash)
