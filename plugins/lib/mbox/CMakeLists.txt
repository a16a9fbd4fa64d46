# The formats of mail, which kflow's --patch reads with this same code. It knows nothing of plugins.
# GMime stays out of what does not call decode.h: the linker drops what is not used.
kf_library(kf_mbox PkgConfig::glib PkgConfig::gmime)
target_include_directories(kf_mbox PUBLIC ../..)
