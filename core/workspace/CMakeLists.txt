kf_add_folders()
kf_library(kf_workspace kf_git_tree kf_tree_diff kf_patch)
