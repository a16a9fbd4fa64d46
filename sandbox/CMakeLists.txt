file(GLOB sources CONFIGURE_DEPENDS jail/*.c layer/*.c run/*.c)
add_library(kf_sandbox STATIC ${sources})
target_link_libraries(kf_sandbox PUBLIC kf_base kf_workspace kflow_plugin_api)

kf_add_folders()
