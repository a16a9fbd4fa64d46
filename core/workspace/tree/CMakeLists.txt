kf_library(kf_git_tree kf_base kflow_plugin_api PkgConfig::git2 ${CMAKE_DL_LIBS})
