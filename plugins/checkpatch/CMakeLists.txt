kf_plugin(kflow_plugin_lib)
