kf_library(kf_mail kf_base)
kf_add_folders()
