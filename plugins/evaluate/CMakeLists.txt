kf_plugin(kf_memory kf_tables kf_taxonomy m)
