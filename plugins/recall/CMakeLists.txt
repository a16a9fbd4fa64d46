kf_plugin(kf_memory kf_taxonomy kf_tree m)

set_source_files_properties(index.c ranker.c PROPERTIES
  OBJECT_DEPENDS "${CMAKE_CURRENT_SOURCE_DIR}/schema.sql;${CMAKE_CURRENT_SOURCE_DIR}/ranker.json"
  COMPILE_DEFINITIONS EMBED_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}")
