kf_library(kf_batch kf_engine kf_exchange)
