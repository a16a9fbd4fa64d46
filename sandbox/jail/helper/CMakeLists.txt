kf_helper(kflow-jail PkgConfig::seccomp)
