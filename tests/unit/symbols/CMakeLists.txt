# For tests/e2e/test_symbols.py, which compiles the files to try it on.
add_executable(symbols-driver driver.c)
target_link_libraries(symbols-driver PRIVATE kf_symbols)
set_target_properties(symbols-driver PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/libexec/tests)
add_dependencies(tests symbols-driver)
