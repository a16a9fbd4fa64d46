kf_library(kf_mcp kf_base)
