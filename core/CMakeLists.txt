add_library(kflow_plugin_api INTERFACE)
target_include_directories(kflow_plugin_api INTERFACE include)
target_link_libraries(kflow_plugin_api INTERFACE PkgConfig::jansson)

kf_add_folders()
