set(plugins ${CMAKE_SOURCE_DIR}/plugins)
add_library(report_texts STATIC ${plugins}/report-triage/mentions.c ${plugins}/syzbot/crashes.c
  ${CMAKE_SOURCE_DIR}/core/plugin/worker/values.c)
target_link_libraries(report_texts PUBLIC kf_base kf_crash)

kf_fuzzers(report_texts)
