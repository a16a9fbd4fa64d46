kf_library(kf_web kflow_plugin_lib kf_email kf_history)
