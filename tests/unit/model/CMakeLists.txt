kf_unit_tests(kf_model)

# For the tests in Python that need finer control of a chat than a flow gives.
add_executable(model-driver driver.c)
target_link_libraries(model-driver PRIVATE kf_model)
set_target_properties(model-driver PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/libexec/tests)
add_dependencies(tests model-driver)
