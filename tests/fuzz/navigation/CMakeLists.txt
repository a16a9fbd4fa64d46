set(plugins ${CMAKE_SOURCE_DIR}/plugins)
add_library(navigation_parts STATIC ${plugins}/codesearch/query.c ${plugins}/codesearch/table.c
  ${plugins}/history/suspects.c ${plugins}/maintainers/sections.c)
target_link_libraries(navigation_parts PUBLIC kf_c kf_crash PkgConfig::zlib)

kf_fuzzers(navigation_parts)
