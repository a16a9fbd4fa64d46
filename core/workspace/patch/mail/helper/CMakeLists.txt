kf_helper(kflow-mail kf_base kf_mbox)
