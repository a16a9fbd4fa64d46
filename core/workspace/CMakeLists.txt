kf_add_folders()
