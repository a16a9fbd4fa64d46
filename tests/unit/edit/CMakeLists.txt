set(plugin ${CMAKE_SOURCE_DIR}/plugins/edit)
add_library(edit_lines STATIC ${plugin}/lines.c ${plugin}/replace.c)
target_include_directories(edit_lines PUBLIC ${plugin})
target_link_libraries(edit_lines PUBLIC kflow_plugin_lib)

kf_unit_tests(edit_lines)
