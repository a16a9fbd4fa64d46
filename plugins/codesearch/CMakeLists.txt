kf_plugin(kf_arch kf_c kf_crash kf_search PkgConfig::zlib)
