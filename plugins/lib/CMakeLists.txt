# Code that several plugins share: one static library per folder, included as "lib/NAME/FILE.h".
add_library(kflow_plugin_lib INTERFACE)
target_include_directories(kflow_plugin_lib INTERFACE ..)
target_link_libraries(kflow_plugin_lib INTERFACE kflow_plugin_api PkgConfig::glib)

kf_add_folders()
