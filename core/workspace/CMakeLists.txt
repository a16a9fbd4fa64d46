kf_add_folders()
kf_library(kf_workspace kf_git_tree kf_tree_diff $<TARGET_NAME_IF_EXISTS:kf_patch>)
target_compile_definitions(kf_workspace PRIVATE $<$<TARGET_EXISTS:kf_patch>:KF_HAS_PATCH>)
