kf_library(kf_base PkgConfig::glib PkgConfig::jansson m)
target_include_directories(kf_base PUBLIC .. ${CMAKE_SOURCE_DIR})
set_source_files_properties(fiber.c PROPERTIES COMPILE_OPTIONS "${KF_NO_SHADOW_STACK}")
