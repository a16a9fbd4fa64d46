kf_library(kf_plugin kf_base kflow_plugin_api)
add_subdirectory(worker)

configure_file(no-workspace.in no-workspace.c COPYONLY)
target_sources(kf_plugin PRIVATE
  $<$<NOT:$<TARGET_EXISTS:kf_workspace>>:${CMAKE_CURRENT_BINARY_DIR}/no-workspace.c>)
target_compile_definitions(kf_plugin PRIVATE NO_TREE)
