kf_library(kf_trajectory kf_base PkgConfig::sqlite)
