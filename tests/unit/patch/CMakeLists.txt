add_library(patch-checks STATIC checks.c)
target_link_libraries(patch-checks PUBLIC kf_patch)
add_dependencies(patch-checks kflow-mail)
kf_unit_tests(patch-checks)

# For the tests on real mail, whose patches fit no tree that we have.
add_executable(patch-probe probe.c)
target_link_libraries(patch-probe PRIVATE kf_patch)
set_target_properties(patch-probe PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/libexec/tests)
add_dependencies(patch-probe kflow-mail)
add_dependencies(tests patch-probe)
