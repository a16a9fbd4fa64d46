kf_plugin(kf_series kf_memory kf_taxonomy m)
