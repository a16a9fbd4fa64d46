kf_plugin(kf_arch kf_c kf_kbuild kf_kconfig kf_search kf_tree)
