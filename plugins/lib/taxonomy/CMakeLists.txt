kf_library(kf_taxonomy kf_crash PkgConfig::pcre2)

# taxonomy.c includes them whole.
file(GLOB rules CONFIGURE_DEPENDS rules/*.rules)
set_source_files_properties(taxonomy.c PROPERTIES OBJECT_DEPENDS "${rules}"
  COMPILE_DEFINITIONS EMBED_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}")
install(DIRECTORY rules/ DESTINATION share/kflow/taxonomy)
