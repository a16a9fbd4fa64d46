kf_helper(worker kf_plugin PkgConfig::seccomp ${CMAKE_DL_LIBS})
target_link_options(worker PRIVATE LINKER:--dynamic-list=${CMAKE_CURRENT_SOURCE_DIR}/exports.list)
set_target_properties(worker PROPERTIES LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.list)
add_dependencies(kflow worker)

kf_add_folders()
