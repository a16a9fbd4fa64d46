kf_library(kf_patch kf_mail kf_git_tree PkgConfig::zlib)
kf_add_folders()
