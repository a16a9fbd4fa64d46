# The Debian package: `cpack -G DEB` in the build folder.
set(CPACK_GENERATOR DEB)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_STRIP_FILES ON)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/debian-layout.cmake)

set(CPACK_PACKAGE_CONTACT "The kflow project" CACHE STRING "The package's Maintainer field")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "agent flows for Linux kernel work")
set(CPACK_PACKAGE_DESCRIPTION "\
kflow triages and reviews kernel patches, and reproduces and repairs crashes.
Flows are YAML, and every tool is a C plugin in a confined process. Builds run
in sandboxes and kernels in virtual machines. Each step is kept in a trajectory
that can be inspected, resumed and replayed.")

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)

# Sets the control field FIELD to the remaining arguments.
function(kf_relation field)
  list(JOIN ARGN ", " packages)
  set(CPACK_DEBIAN_PACKAGE_${field} ${packages} PARENT_SCOPE)
endfunction()

if(CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
  set(qemu qemu-system-arm)
  set(kernel linux-image-arm64)
  set(other_guests qemu-system-x86 gcc-x86-64-linux-gnu libc6-dev-amd64-cross)
else()
  set(qemu qemu-system-x86)
  set(kernel linux-image-amd64)
  set(other_guests qemu-system-arm gcc-aarch64-linux-gnu libc6-dev-arm64-cross
                   gcc-i686-linux-gnu libc6-dev-i386-cross)
endif()

# What dpkg-shlibdeps cannot see: libcurl is loaded on first need, and bwrap and git are executed.
kf_relation(DEPENDS bubblewrap ca-certificates git "libcurl4 | libcurl4t64")
kf_relation(RECOMMENDS
  # To build plugins.
  gcc libc6-dev libjansson-dev make "pkgconf | pkg-config"
  # To build kernels, and for checkpatch.
  bc bison dwarves flex libelf-dev libssl-dev perl python3
  # To boot them.
  e2fsprogs libvirt-daemon-system ${qemu} qemu-utils)
kf_relation(SUGGESTS bash-completion clang coccinelle lld llvm slurm-client sparse
  ${other_guests} "${kernel} | linux-image-generic")

include(CPack)
