set(plugins ${CMAKE_SOURCE_DIR}/plugins)
add_library(recall_texts STATIC
  ${plugins}/recall/context.c ${plugins}/recall/evidence.c ${plugins}/recall/terms.c
  ${plugins}/advice/code.c ${plugins}/advice/cut.c)
target_link_libraries(recall_texts PUBLIC kf_crash)

kf_unit_tests(recall_texts)
