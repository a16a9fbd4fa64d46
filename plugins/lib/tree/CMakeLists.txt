kf_library(kf_tree kflow_plugin_lib)
