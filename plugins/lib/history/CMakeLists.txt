kf_library(kf_history kflow_plugin_lib kf_email PkgConfig::git2)
