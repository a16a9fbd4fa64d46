kf_unit_tests(kf_plugin kf_workspace kf_flow kf_vm)

# The host without the slow services, since the test has its own in the place of "vm".
target_sources(host-test-host PRIVATE
  "$<FILTER:$<TARGET_OBJECTS:kf_engine>,INCLUDE,/(host[^/]*|commons|config|services/report)\\.c\\.o$>")
