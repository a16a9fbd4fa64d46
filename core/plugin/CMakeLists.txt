kf_library(kf_plugin kf_base kflow_plugin_api)
add_subdirectory(worker)

# The plugin kit.
configure_file(kflow.pc.in ${CMAKE_BINARY_DIR}/lib/pkgconfig/kflow.pc @ONLY)
install(FILES ${CMAKE_BINARY_DIR}/lib/pkgconfig/kflow.pc DESTINATION lib/pkgconfig)
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/template
     ${CMAKE_BINARY_DIR}/share/kflow/plugin-template SYMBOLIC)
install(DIRECTORY template/ DESTINATION share/kflow/plugin-template)

# Fills the cache of the shipped plugins' descriptions. Where that fails, the first start does it.
file(GLOB folders CONFIGURE_DEPENDS RELATIVE ${CMAKE_SOURCE_DIR}/plugins ${CMAKE_SOURCE_DIR}/plugins/*)
list(TRANSFORM folders REPLACE ".+" "$<TARGET_NAME_IF_EXISTS:plugin-\\0>" OUTPUT_VARIABLE plugins)
add_custom_command(OUTPUT tools.txt DEPENDS kflow ${plugins} COMMENT "Describing the plugins"
  COMMAND env -i KFLOW_HOME=${CMAKE_BINARY_DIR}/lib/kflow $<TARGET_FILE:kflow> tools > tools.txt || true)
add_custom_target(descriptions ALL DEPENDS tools.txt)
