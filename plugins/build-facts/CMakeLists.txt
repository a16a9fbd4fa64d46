kf_plugin(kf_plugin_build PkgConfig::dw)
