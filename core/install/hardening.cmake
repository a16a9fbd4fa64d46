# The compiler's and linker's defences, for every program and plugin on the host.
include(CheckCCompilerFlag)
include(CheckCSourceCompiles)
include(CheckPIESupported)

check_pie_supported()
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
add_compile_options(-fstack-protector-strong -Wformat -Werror=format-security)
add_link_options(LINKER:-z,relro LINKER:-z,now LINKER:-z,noexecstack)

# Adds FLAG, and sets the variable FOUND, if this compiler has it for this processor.
function(kf_harden flag found)
  set(CMAKE_REQUIRED_FLAGS -Werror)
  check_c_compiler_flag(${flag} ${found})
  if(${found})
    add_compile_options(${flag})
  endif()
endfunction()

kf_harden(-fstack-clash-protection KF_HAS_STACK_CLASH)
kf_harden(-fcf-protection=full KF_HAS_CET)
kf_harden(-mbranch-protection=standard KF_HAS_BTI)

# For code that switches stacks. The linker marks a program as fit for a shadow stack only if all
# its objects are, and the C library never frees the one that makecontext() allocates.
set(KF_NO_SHADOW_STACK $<$<BOOL:${KF_HAS_CET}>:-fcf-protection=branch>
                       $<$<BOOL:${KF_HAS_BTI}>:-mbranch-protection=pac-ret+bti>)

# The checked functions need the optimiser, and would hide their calls from the sanitizers.
function(kf_fortify)
  set(CMAKE_REQUIRED_FLAGS "-O2 -Werror -U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=3")
  check_c_source_compiles("#include <string.h>\nint main(void) { return 0; }" KF_HAS_FORTIFY_3)
  add_compile_options("$<$<CONFIG:Release,RelWithDebInfo,MinSizeRel>:\
-U_FORTIFY_SOURCE;-D_FORTIFY_SOURCE=$<IF:$<BOOL:${KF_HAS_FORTIFY_3}>,3,2>>")
endfunction()

if(NOT KFLOW_SANITIZE AND NOT KFLOW_FUZZ)
  kf_fortify()
endif()
