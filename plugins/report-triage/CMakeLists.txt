kf_plugin(kf_crash kf_kconfig kf_locate)
