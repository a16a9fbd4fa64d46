kf_library(kf_vm kf_base)
kf_add_folders()
