kf_plugin(kf_email kf_history kf_memory kf_web)
file(GLOB sources CONFIGURE_DEPENDS life/*.c sources/*.c)
target_sources(plugin-ingest PRIVATE ${sources})
