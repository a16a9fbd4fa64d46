kf_library(kf_attempt kf_crash kf_symbols)
