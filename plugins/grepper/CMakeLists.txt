kf_plugin(kf_ere kf_tree)
