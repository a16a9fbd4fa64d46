kf_library(kf_ere kflow_plugin_lib PkgConfig::pcre2)
