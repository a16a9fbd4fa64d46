kf_plugin(kf_kbuild)
