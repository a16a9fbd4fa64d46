set(plugins ${CMAKE_SOURCE_DIR}/plugins)
add_library(navigation_parts STATIC ${plugins}/codesearch/query.c ${plugins}/codesearch/table.c
  ${plugins}/history/suspects.c ${plugins}/maintainers/sections.c)
target_link_libraries(navigation_parts PUBLIC kf_c kf_crash PkgConfig::zlib)
if(KFLOW_FUZZ)
  # A fuzzer that sees the comparisons would copy the right checksum, which no damage can do.
  set_source_files_properties(${plugins}/codesearch/table.c PROPERTIES
    COMPILE_OPTIONS -fno-sanitize-coverage=trace-cmp)
endif()

kf_fuzzers(navigation_parts)
