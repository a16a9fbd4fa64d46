kf_helper(kflow-mail kf_base PkgConfig::gmime)
