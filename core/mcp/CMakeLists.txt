kf_library(kf_mcp kf_base)
target_link_libraries(kf_engine PUBLIC kf_mcp)
