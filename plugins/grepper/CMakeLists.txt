kf_plugin(kf_search)
