kf_plugin(kf_series kf_compose PkgConfig::git2)
