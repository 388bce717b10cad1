# What `cmake --install` puts in place, and the Debian package that CPack makes of it.
install(TARGETS wirelag)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/themes/ DESTINATION ${CMAKE_INSTALL_DATADIR}/wirelag/themes)
install(DIRECTORY profile/builtin/ DESTINATION ${CMAKE_INSTALL_DATADIR}/wirelag/profiles)
install(FILES ${PROJECT_SOURCE_DIR}/include/wirelag_stages.h TYPE INCLUDE)
install(FILES ${PROJECT_SOURCE_DIR}/tests/firmware/atmega328p/editor.c
        DESTINATION ${CMAKE_INSTALL_DOCDIR}/examples)
install(FILES ${PROJECT_SOURCE_DIR}/README.md DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs DESTINATION ${CMAKE_INSTALL_DOCDIR})

# The binary writes these from its option tables, so it has to run here, and without a sanitizer's
# demands on the machine.
if(NOT CMAKE_CROSSCOMPILING AND NOT WIRELAG_SANITIZE)
  set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated)
  file(MAKE_DIRECTORY ${generated})
  add_custom_command(TARGET wirelag POST_BUILD WORKING_DIRECTORY ${generated} VERBATIM
                     COMMAND wirelag generate man > wirelag.1
                     COMMAND wirelag generate bash > wirelag.bash
                     COMMAND wirelag generate zsh > _wirelag)
  install(FILES ${generated}/wirelag.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
  install(FILES ${generated}/wirelag.bash RENAME wirelag
          DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
  # Under /usr, Debian's zsh looks in a folder of its own. The prefix is known only on installing.
  install(CODE "
    set(folder site-functions)
    if(CMAKE_INSTALL_PREFIX STREQUAL /usr AND EXISTS /etc/debian_version)
      set(folder vendor-completions)
    endif()
    get_filename_component(data \"${CMAKE_INSTALL_DATADIR}\" ABSOLUTE
                           BASE_DIR \"\${CMAKE_INSTALL_PREFIX}\")
    file(INSTALL \"${generated}/_wirelag\" DESTINATION \"\${data}/zsh/\${folder}\")")
endif()

set(CPACK_GENERATOR DEB)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The wirelag project")
set(CPACK_PACKAGE_DESCRIPTION
    "wirelag types into an editor over a serial line, and draws live histograms of
round-trip and settle time beside the results of the SPARK radio profiler. It
saves, replays and compares sessions, and has a simulated board built in.")
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ
                                                GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION electronics)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_SOURCE_GENERATOR TGZ)
set(CPACK_SOURCE_IGNORE_FILES "/\\.git/" "^${PROJECT_SOURCE_DIR}/build/")
include(CPack)
