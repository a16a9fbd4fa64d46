kf_plugin(kf_crash PkgConfig::gmime)
