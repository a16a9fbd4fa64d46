# CPack runs this on the staged files, to put them as Debian and Ubuntu expect.
if(NOT CPACK_GENERATOR STREQUAL DEB)
  return()
endif()
set(share ${CPACK_TEMPORARY_DIRECTORY}${CPACK_PACKAGING_INSTALL_PREFIX}/share)

if(EXISTS ${share}/man/man1/kflow.1)
  execute_process(COMMAND gzip -9n ${share}/man/man1/kflow.1 COMMAND_ERROR_IS_FATAL ANY)
endif()
# Their zsh reads site-functions only below /usr/local.
file(RENAME ${share}/zsh/site-functions ${share}/zsh/vendor-completions)
# The folders were made under the packager's umask.
execute_process(COMMAND chmod -R go=rX ${CPACK_TEMPORARY_DIRECTORY} COMMAND_ERROR_IS_FATAL ANY)
