# The end-to-end tests compile these themselves, as a stranger would. These builds are for the unit
# tests, the compiler's warnings and the linter.
file(GLOB sources CONFIGURE_DEPENDS *.c)
foreach(source ${sources})
  get_filename_component(name ${source} NAME_WE)
  add_library(test-plugin-${name} MODULE ${source})
  target_link_libraries(test-plugin-${name} PRIVATE
    kflow_plugin_api PkgConfig::glib PkgConfig::pcre2 PkgConfig::sqlite PkgConfig::dw)
  target_compile_options(test-plugin-${name} PRIVATE -Wno-unused-parameter)
  set_target_properties(test-plugin-${name} PROPERTIES
    PREFIX "" OUTPUT_NAME ${name} LIBRARY_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/lib/tests)
  add_dependencies(tests test-plugin-${name})
endforeach()
