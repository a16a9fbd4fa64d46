# A plugin of all C files in the current folder, named after it. It sees plugin.h and plugins/lib,
# and nothing else of kflow. Arguments are what it links.
function(kf_plugin)
  get_filename_component(name ${CMAKE_CURRENT_SOURCE_DIR} NAME)
  file(GLOB sources CONFIGURE_DEPENDS *.c)
  add_library(plugin-${name} MODULE ${sources})
  target_link_libraries(plugin-${name} PRIVATE kflow_plugin_api ${ARGN})
  set_target_properties(plugin-${name} PROPERTIES
    PREFIX "" OUTPUT_NAME ${name} LIBRARY_OUTPUT_DIRECTORY ${KF_PLUGIN_DIR})
  install(TARGETS plugin-${name} DESTINATION lib/kflow/plugins)
endfunction()

kf_add_folders()

# A plugin that is gone from the source would otherwise go on offering its tools from an old build.
file(GLOB built_plugins ${KF_PLUGIN_DIR}/*.so)
foreach(plugin ${built_plugins})
  get_filename_component(name ${plugin} NAME_WE)
  if(NOT TARGET plugin-${name})
    file(REMOVE ${plugin})
  endif()
endforeach()
