kf_need(zlib zlib zlib1g-dev)
kf_library(kf_patch kf_mail kf_git_tree PkgConfig::zlib)
kf_add_folders()
