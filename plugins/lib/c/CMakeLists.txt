kf_library(kf_c kflow_plugin_lib)
