# Not an archive, from which the linker would drop the services: nothing calls them by name.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(kf_engine OBJECT ${sources})
target_link_libraries(kf_engine PUBLIC kf_base kflow_plugin_api)
foreach(part flow model plugin trajectory workspace sandbox vm)
  target_link_libraries(kf_engine PUBLIC $<TARGET_NAME_IF_EXISTS:kf_${part}>)
endforeach()
