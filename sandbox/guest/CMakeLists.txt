# The guest program is static and for another machine, so none of the host's flags apply to it.
file(GLOB sources CONFIGURE_DEPENDS *.c)
file(GLOB headers CONFIGURE_DEPENDS *.h)

function(kf_guest arch processor)
  if(CMAKE_SYSTEM_PROCESSOR STREQUAL processor)
    set(compiler ${CMAKE_C_COMPILER})
  else()
    find_program(KFLOW_GUEST_CC_${arch} ${processor}-linux-gnu-gcc)
    set(compiler ${KFLOW_GUEST_CC_${arch}})
  endif()

  # A cross compiler often comes without its C library.
  set(probe ${CMAKE_CURRENT_BINARY_DIR}/probe-${arch})
  file(WRITE ${probe}.c "#include <linux/loop.h>\nint main(void) { return 0; }\n")
  execute_process(COMMAND ${compiler} -static -o ${probe} ${probe}.c
                  RESULT_VARIABLE failed OUTPUT_QUIET ERROR_QUIET)
  if(failed)
    message(STATUS "No ${arch} guests: they need ${processor}-linux-gnu-gcc and its static libc")
    return()
  endif()

  set(program ${KF_HELPER_DIR}/guest-${arch})
  add_custom_command(OUTPUT ${program} DEPENDS ${sources} ${headers}
    COMMAND ${CMAKE_COMMAND} -E make_directory ${KF_HELPER_DIR}
    COMMAND ${compiler} -std=gnu17 -D_GNU_SOURCE -Os -Wall -Wextra -Wshadow
            $<$<BOOL:${KFLOW_WERROR}>:-Werror> -static -s -o ${program} ${sources}
    COMMENT "Building the guest program for ${arch}" COMMAND_EXPAND_LISTS VERBATIM)
  add_custom_target(guest-${arch} ALL DEPENDS ${program})
  install(FILES ${program} DESTINATION libexec/kflow)
endfunction()

kf_guest(amd64 x86_64)
kf_guest(arm64 aarch64)

# Never built. It tells the linters how these files are compiled.
add_library(kf_guest_sources OBJECT EXCLUDE_FROM_ALL ${sources})
