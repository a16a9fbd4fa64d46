kf_library(kf_compose kflow_plugin_lib kf_crash PkgConfig::gmime)
