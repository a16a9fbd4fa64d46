kf_library(kf_git_tree kf_base kflow_plugin_api PkgConfig::git2 ${CMAKE_DL_LIBS})
# The worker asks for kf_tree, which is the name of plugins/lib/tree for now.
target_link_libraries(worker-trees PRIVATE kf_git_tree)
