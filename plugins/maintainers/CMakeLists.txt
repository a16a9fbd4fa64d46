kf_plugin(kf_tree kf_series)
