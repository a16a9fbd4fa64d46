kf_plugin(kf_crash kf_web)
