kf_plugin(kf_arch kf_c kf_kconfig kf_tree)
