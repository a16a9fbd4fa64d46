kf_library(kf_arch kflow_plugin_lib)
