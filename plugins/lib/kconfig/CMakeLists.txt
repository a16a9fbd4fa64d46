kf_library(kf_kconfig kf_arch kf_plugin_build)
