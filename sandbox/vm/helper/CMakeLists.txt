find_package(Threads REQUIRED)
kf_helper(kflow-vm kf_machine PkgConfig::virt Threads::Threads)
