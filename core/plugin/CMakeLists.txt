kf_library(kf_plugin kf_base kflow_plugin_api)
add_subdirectory(worker)

# The plugin kit. Only its pkg-config file follows the libdir: lib/kflow is private to kflow.
set(CMAKE_INSTALL_LIBDIR lib CACHE STRING "The folder below the prefix for pkgconfig/kflow.pc")
cmake_path(ABSOLUTE_PATH CMAKE_INSTALL_LIBDIR BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX}
           OUTPUT_VARIABLE libdir)
file(RELATIVE_PATH pkgconfig_dir ${CMAKE_INSTALL_PREFIX} ${libdir}/pkgconfig)
if(pkgconfig_dir MATCHES "^\\.\\./")
  message(SEND_ERROR "CMAKE_INSTALL_LIBDIR must be below the prefix, such as lib or lib64")
  return()
endif()
string(REGEX REPLACE "[^/]+" ".." KF_UP_TO_PREFIX ${pkgconfig_dir})
configure_file(kflow.pc.in ${CMAKE_BINARY_DIR}/${pkgconfig_dir}/kflow.pc @ONLY)
install(FILES ${CMAKE_BINARY_DIR}/${pkgconfig_dir}/kflow.pc DESTINATION ${pkgconfig_dir})
set_source_files_properties(../cli/plugin.c TARGET_DIRECTORY kflow PROPERTIES
  COMPILE_DEFINITIONS KF_PKGCONFIG_DIR="${pkgconfig_dir}")
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/template
     ${CMAKE_BINARY_DIR}/share/kflow/plugin-template SYMBOLIC)
install(DIRECTORY template/ DESTINATION share/kflow/plugin-template)

# Fills the cache of the shipped plugins' descriptions. Where that fails, the first start does it.
file(GLOB folders CONFIGURE_DEPENDS RELATIVE ${CMAKE_SOURCE_DIR}/plugins ${CMAKE_SOURCE_DIR}/plugins/*)
list(TRANSFORM folders REPLACE ".+" "$<TARGET_NAME_IF_EXISTS:plugin-\\0>" OUTPUT_VARIABLE plugins)
add_custom_command(OUTPUT tools.txt DEPENDS kflow ${plugins} COMMENT "Describing the plugins"
  COMMAND env -i KFLOW_HOME=${CMAKE_BINARY_DIR}/lib/kflow $<TARGET_FILE:kflow> tools > tools.txt || true)
add_custom_target(descriptions ALL DEPENDS tools.txt)
