kf_plugin()
