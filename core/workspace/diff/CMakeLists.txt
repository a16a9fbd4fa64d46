kf_library(kf_tree_diff kf_git_tree)
