kf_plugin(kf_crash)
