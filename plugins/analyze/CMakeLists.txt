kf_plugin(kf_memory kf_tables kf_taxonomy m)

file(GLOB analyzers CONFIGURE_DEPENDS analyzers/*.c)
target_sources(plugin-analyze PRIVATE ${analyzers})
