# The parts of the helper that need no libvirt.
kf_library(kf_machine kf_vm PkgConfig::archive)
