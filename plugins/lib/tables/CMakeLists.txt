kf_library(kf_tables kflow_plugin_lib m)

set_source_files_properties(html.c PROPERTIES
  OBJECT_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/report.css
  COMPILE_DEFINITIONS EMBED_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}")
