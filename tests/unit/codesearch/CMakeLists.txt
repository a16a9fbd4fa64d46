add_library(definition_table STATIC ${CMAKE_SOURCE_DIR}/plugins/codesearch/table.c)
target_link_libraries(definition_table PUBLIC kf_c PkgConfig::zlib)

kf_unit_tests(definition_table)
