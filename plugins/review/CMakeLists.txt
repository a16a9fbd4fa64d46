kf_plugin(kf_series kf_c kf_tree)
