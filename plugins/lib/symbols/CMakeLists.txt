kf_library(kf_symbols kflow_plugin_lib PkgConfig::dw)
