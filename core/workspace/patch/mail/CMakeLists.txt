kf_library(kf_mail kf_base kf_mbox)
kf_add_folders()
