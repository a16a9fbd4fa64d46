kf_library(kf_kbuild kf_c kf_kconfig kf_make kf_search kf_tree PkgConfig::xxhash)
