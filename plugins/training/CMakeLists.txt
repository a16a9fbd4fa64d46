kf_plugin(kf_memory kf_taxonomy)
install(PROGRAMS train.py DESTINATION share/kflow)
