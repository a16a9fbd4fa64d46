kf_plugin(kf_c kf_tree)
