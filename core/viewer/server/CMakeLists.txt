kf_need(microhttpd libmicrohttpd libmicrohttpd-dev)
kf_helper(kflow-serve kf_viewer PkgConfig::microhttpd)
