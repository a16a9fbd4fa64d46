cmake_minimum_required(VERSION 3.22)
project(kflow VERSION 0.1.0 LANGUAGES C)

option(KFLOW_WERROR "Treat warnings as errors" OFF)
option(KFLOW_SANITIZE "Build with ASan and UBSan" OFF)
option(KFLOW_FUZZ "Build the libFuzzer targets (needs clang)" OFF)
set(KFLOW_PYTHON python3 CACHE STRING "The Python that has pytest")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "" FORCE)
endif()
set(CMAKE_C_STANDARD 17)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_compile_definitions(_GNU_SOURCE KFLOW_VERSION="${PROJECT_VERSION}")
add_compile_options(-Wall -Wextra -Wshadow -Wmissing-prototypes $<$<BOOL:${KFLOW_WERROR}>:-Werror>)
# Assertions name their file, and an installed program must not name the checkout.
add_compile_options(-fmacro-prefix-map=${CMAKE_SOURCE_DIR}/=)
add_link_options(LINKER:--as-needed)
include(core/install/hardening.cmake)
if(KFLOW_SANITIZE OR KFLOW_FUZZ)
  add_compile_definitions(KF_SANITIZED)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -O1
                      -fno-omit-frame-pointer $<$<BOOL:${KFLOW_FUZZ}>:-fsanitize=fuzzer-no-link>)
  add_link_options(-fsanitize=address,undefined)
endif()

find_package(PkgConfig REQUIRED)

# Finds a library as the target PkgConfig::NAME, or names the package to install.
function(kf_need name module package)
  pkg_check_modules(${name} QUIET IMPORTED_TARGET GLOBAL ${module})
  if(NOT ${name}_FOUND)
    message(SEND_ERROR "${module} is missing: install ${package}, or your distribution's like")
  endif()
endfunction()

kf_need(archive libarchive libarchive-dev)
kf_need(curl libcurl libcurl4-openssl-dev)
kf_need(dw libdw libdw-dev)
kf_need(git2 libgit2 libgit2-dev)
kf_need(glib glib-2.0>=2.72 libglib2.0-dev)
kf_need(gmime gmime-3.0 libgmime-3.0-dev)
kf_need(jansson jansson libjansson-dev)
kf_need(pcre2 libpcre2-8 libpcre2-dev)
kf_need(seccomp libseccomp libseccomp-dev)
kf_need(sqlite sqlite3 libsqlite3-dev)
kf_need(virt libvirt libvirt-dev)
kf_need(xxhash libxxhash>=0.8 libxxhash-dev)
kf_need(yaml yaml-0.1 libyaml-dev)
kf_need(zlib zlib zlib1g-dev)

# Whatever the umask of whoever installs.
set(CMAKE_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

# The build tree has the shape of an installed prefix, so kflow finds its parts in one way.
set(KF_BIN_DIR ${CMAKE_BINARY_DIR}/bin)
set(KF_HELPER_DIR ${CMAKE_BINARY_DIR}/libexec/kflow)
set(KF_PLUGIN_DIR ${CMAKE_BINARY_DIR}/lib/kflow/plugins)
file(MAKE_DIRECTORY ${CMAKE_BINARY_DIR}/share/kflow)
file(CREATE_LINK ${CMAKE_SOURCE_DIR}/core/include ${CMAKE_BINARY_DIR}/include SYMBOLIC)
foreach(folder flows prompts)
  file(CREATE_LINK ${CMAKE_SOURCE_DIR}/${folder} ${CMAKE_BINARY_DIR}/share/kflow/${folder} SYMBOLIC)
  install(DIRECTORY ${folder} DESTINATION share/kflow)
endforeach()
install(DIRECTORY core/include/kflow DESTINATION include)

# A static library of all C files in the current folder. Further arguments are what it links.
function(kf_library name)
  file(GLOB sources CONFIGURE_DEPENDS *.c)
  add_library(${name} STATIC ${sources})
  target_link_libraries(${name} PUBLIC ${ARGN})
endfunction()

# A program that kflow starts, of all C files in the current folder.
function(kf_helper name)
  file(GLOB sources CONFIGURE_DEPENDS *.c)
  add_executable(${name} ${sources})
  target_link_libraries(${name} PRIVATE ${ARGN})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${KF_HELPER_DIR})
  install(TARGETS ${name} DESTINATION libexec/kflow)
endfunction()

# Adds every folder below the current one that has a CMakeLists.txt.
function(kf_add_folders)
  file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
  foreach(list ${lists})
    get_filename_component(folder ${list} DIRECTORY)
    add_subdirectory(${folder})
  endforeach()
endfunction()

enable_testing()
add_subdirectory(core)
add_subdirectory(sandbox)
add_subdirectory(plugins)
add_subdirectory(tests EXCLUDE_FROM_ALL)
