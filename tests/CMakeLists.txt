add_custom_target(tests)

# Each C file in the current folder is a quick GLib test. Arguments are what they link.
function(kf_unit_tests)
  get_filename_component(area ${CMAKE_CURRENT_SOURCE_DIR} NAME)
  file(GLOB sources CONFIGURE_DEPENDS test-*.c)
  foreach(source ${sources})
    get_filename_component(name ${source} NAME_WE)
    add_executable(${area}-${name} ${source})
    target_link_libraries(${area}-${name} PRIVATE ${ARGN})
    # Two levels deep, like the helpers, so that the code under test finds them.
    set_target_properties(${area}-${name} PROPERTIES
      RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/libexec/tests)
    add_dependencies(tests ${area}-${name})
    add_test(NAME unit/${area}/${name} COMMAND ${area}-${name})
    set_tests_properties(unit/${area}/${name} PROPERTIES
      LABELS quick TIMEOUT 120 ENVIRONMENT G_SLICE=always-malloc)
  endforeach()
endfunction()

# Each fuzz-*.c in the current folder is a libFuzzer target. Without KFLOW_FUZZ they are only
# compiled, which keeps them from rotting.
function(kf_fuzzers)
  file(GLOB sources CONFIGURE_DEPENDS fuzz-*.c)
  foreach(source ${sources})
    get_filename_component(name ${source} NAME_WE)
    if(KFLOW_FUZZ)
      add_executable(${name} ${source})
      target_link_options(${name} PRIVATE -fsanitize=fuzzer)
      set_target_properties(${name} PROPERTIES
        RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/libexec/fuzz)
    else()
      add_library(${name} OBJECT ${source})
    endif()
    target_include_directories(${name} PRIVATE ${CMAKE_SOURCE_DIR}/tests/fuzz)
    target_link_libraries(${name} PRIVATE ${ARGN})
    add_dependencies(tests ${name})
  endforeach()
endfunction()

# Each test_*.py in FOLDER is one test with the given label.
function(kf_pytests folder label timeout)
  file(GLOB files CONFIGURE_DEPENDS RELATIVE ${CMAKE_SOURCE_DIR}/tests
       ${CMAKE_SOURCE_DIR}/tests/${folder}/test_*.py)
  foreach(file ${files})
    string(REGEX REPLACE "\\.py$" "" name ${file})
    add_test(NAME ${name} COMMAND ${KFLOW_PYTHON} -m pytest -q --capture=no --tb=short ${file}
             WORKING_DIRECTORY ${CMAKE_SOURCE_DIR}/tests)
    set_tests_properties(${name} PROPERTIES LABELS ${label} TIMEOUT ${timeout}
      ENVIRONMENT KFLOW_BUILD_DIR=${CMAKE_BINARY_DIR}
      SKIP_REGULAR_EXPRESSION "\n[0-9]+ skipped in " ${ARGN})
  endforeach()
endfunction()

kf_pytests(e2e quick 300)
kf_pytests(e2e/long long 900)
kf_pytests(e2e/corpus corpus 900)
kf_pytests(e2e/linux linux 900)
# These take longest, so they start first, and the others fill the gaps.
kf_pytests(e2e/kernel kernel 2400 RESOURCE_LOCK kernel COST 1000)
kf_pytests(e2e/install install 1800 COST 500)
kf_pytests(e2e/slow slow 14400 RUN_SERIAL ON)
kf_pytests(e2e/models models 3600 RUN_SERIAL ON)
kf_pytests(bench bench 3600 RUN_SERIAL ON)

kf_add_folders()
