kf_plugin(kf_memory)
