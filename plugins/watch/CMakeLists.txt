kf_plugin(kf_series kf_memory kf_history)

# site.c includes them whole.
file(GLOB parts site.css site.js)
set_source_files_properties(site.c PROPERTIES OBJECT_DEPENDS "${parts}"
  COMPILE_DEFINITIONS EMBED_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}")
