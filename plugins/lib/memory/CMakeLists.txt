kf_library(kf_memory kflow_plugin_lib PkgConfig::sqlite)
set_source_files_properties(schema.c PROPERTIES
  OBJECT_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/schema.sql
  COMPILE_DEFINITIONS SCHEMA_FILE="${CMAKE_CURRENT_SOURCE_DIR}/schema.sql")
