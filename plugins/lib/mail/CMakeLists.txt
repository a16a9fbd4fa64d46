kf_library(kf_email kflow_plugin_lib kf_crash kf_mbox PkgConfig::archive)
