kf_library(kf_model kf_base PkgConfig::curl)
