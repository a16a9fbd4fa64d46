kf_library(kf_make kf_kconfig kf_tree)
