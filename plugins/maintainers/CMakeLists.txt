kf_plugin(kf_tree)
