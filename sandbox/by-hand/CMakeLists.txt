kf_library(kf_by_hand kf_vm)
