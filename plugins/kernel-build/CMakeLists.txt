kf_plugin(kf_plugin_build)

# scripts.c includes them whole.
file(GLOB scripts CONFIGURE_DEPENDS *.sh)
set_source_files_properties(scripts.c PROPERTIES OBJECT_DEPENDS "${scripts}"
  COMPILE_DEFINITIONS SCRIPT_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}")
