# Not an archive, from which the linker would drop the services: nothing calls them by name.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(kf_engine OBJECT ${sources})
target_link_libraries(kf_engine PUBLIC
  kf_by_hand kf_flow kf_mcp kf_model kf_plugin kf_sandbox kf_trajectory kf_vm kf_workspace)
