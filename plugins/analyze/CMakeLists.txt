kf_plugin(kf_memory kf_taxonomy m)

file(GLOB analyzers CONFIGURE_DEPENDS analyzers/*.c)
target_sources(plugin-analyze PRIVATE ${analyzers})
set_source_files_properties(html.c PROPERTIES
  OBJECT_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/report.css
  COMPILE_DEFINITIONS EMBED_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}")
