kf_plugin(kf_arch kf_attempt kf_crash kf_kbuild kf_locate kf_plugin_build)
