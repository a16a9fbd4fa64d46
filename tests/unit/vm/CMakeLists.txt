kf_unit_tests(kf_machine)

# For the tests in Python that run VMs side by side, or ask what works.
add_executable(vm-driver driver.c)
target_link_libraries(vm-driver PRIVATE kf_vm)
set_target_properties(vm-driver PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/libexec/tests)
add_dependencies(tests vm-driver)

# Never built. The tests compile it for their guests; this tells the linters how.
add_library(vm-actor OBJECT EXCLUDE_FROM_ALL actor.c)
