kf_plugin(kf_compose)
