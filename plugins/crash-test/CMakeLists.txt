kf_plugin(kf_arch kf_attempt kf_crash kf_plugin_build)

# plan.c includes the supervisor as text, since a run compiles it for its own guest. Compiling it
# here too only checks it.
set(supervisor ${CMAKE_CURRENT_SOURCE_DIR}/guest/supervisor.c)
set_source_files_properties(plan.c PROPERTIES OBJECT_DEPENDS ${supervisor}
  COMPILE_DEFINITIONS SUPERVISOR_FILE="${supervisor}")
add_library(supervisor-check OBJECT ${supervisor})
