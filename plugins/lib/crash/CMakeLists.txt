# GMime stays out of a plugin that calls only kf_crash_parse(): the linker drops what is not used.
kf_library(kf_crash kflow_plugin_lib PkgConfig::pcre2 PkgConfig::gmime)
