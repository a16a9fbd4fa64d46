kf_plugin(PkgConfig::glib)
