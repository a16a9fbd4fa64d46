# What an installed kflow has besides the program's own parts, and the package of it all.

# Puts SOURCE at PATH below the prefix, and at the same place in the build tree.
function(kf_install_as kind source path)
  get_filename_component(folder ${path} DIRECTORY)
  get_filename_component(name ${path} NAME)
  configure_file(${source} ${CMAKE_BINARY_DIR}/${path} COPYONLY)
  install(${kind} ${source} DESTINATION ${folder} RENAME ${name})
endfunction()

kf_install_as(PROGRAMS completion/complete.sh libexec/kflow/complete)
kf_install_as(FILES completion/bash.sh share/bash-completion/completions/kflow)
kf_install_as(FILES completion/zsh.zsh share/zsh/site-functions/_kflow)

# The page comes from the program's help, so the program must be able to run here.
if(NOT CMAKE_CROSSCOMPILING)
  set(page ${CMAKE_BINARY_DIR}/share/man/man1/kflow.1)
  file(MAKE_DIRECTORY ${CMAKE_BINARY_DIR}/share/man/man1)
  configure_file(manual/kflow.1.in kflow.1.in @ONLY)
  add_custom_command(OUTPUT ${page} COMMENT "Writing the man page" VERBATIM
    DEPENDS kflow manual/write.sh manual/command.awk ${CMAKE_CURRENT_BINARY_DIR}/kflow.1.in
    COMMAND ${CMAKE_COMMAND} -E env ASAN_OPTIONS=detect_leaks=0
            ${CMAKE_CURRENT_SOURCE_DIR}/manual/write.sh $<TARGET_FILE:kflow> kflow.1.in ${page})
  add_custom_target(man-page ALL DEPENDS ${page})
  install(FILES ${page} DESTINATION share/man/man1)
endif()

# In the shape of the repository, which keeps the links between the pages.
file(GLOB pages CONFIGURE_DEPENDS RELATIVE ${CMAKE_SOURCE_DIR} ${CMAKE_SOURCE_DIR}/README.md
     ${CMAKE_SOURCE_DIR}/docs/*.* ${CMAKE_SOURCE_DIR}/plugins/*/README.md)
foreach(page ${pages})
  get_filename_component(folder share/doc/kflow/${page} DIRECTORY)
  install(FILES ${CMAKE_SOURCE_DIR}/${page} DESTINATION ${folder})
endforeach()

include(package.cmake)
