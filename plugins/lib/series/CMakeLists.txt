kf_library(kf_series kflow_plugin_lib kf_email)
