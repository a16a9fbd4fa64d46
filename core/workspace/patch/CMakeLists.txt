kf_library(kf_patch kf_mail kf_git_tree kf_model PkgConfig::zlib)
kf_add_folders()
