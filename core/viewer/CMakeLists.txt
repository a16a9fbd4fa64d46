kf_library(kf_viewer kf_trajectory)
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/web ${CMAKE_BINARY_DIR}/share/kflow/viewer SYMBOLIC)
install(DIRECTORY web/ DESTINATION share/kflow/viewer)
kf_add_folders()
