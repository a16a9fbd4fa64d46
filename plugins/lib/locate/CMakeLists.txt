kf_library(kf_locate kf_c kf_search)
