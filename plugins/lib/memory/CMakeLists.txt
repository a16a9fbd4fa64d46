kf_library(kf_memory kflow_plugin_lib PkgConfig::sqlite)
set_source_files_properties(memory.c PROPERTIES
  OBJECT_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/schema.sql
  COMPILE_DEFINITIONS EMBED_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}")
