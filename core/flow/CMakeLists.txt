kf_library(kf_flow kf_base kflow_plugin_api PkgConfig::yaml)
