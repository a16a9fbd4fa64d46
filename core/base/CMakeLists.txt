kf_library(kf_base PkgConfig::glib PkgConfig::jansson m)
target_include_directories(kf_base PUBLIC .. ${CMAKE_SOURCE_DIR})
