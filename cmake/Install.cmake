# `cmake --install`, and a .deb from `cpack`.
include(GNUInstallDirs)
install(TARGETS flashlock)
install(DIRECTORY docs examples DESTINATION ${CMAKE_INSTALL_DOCDIR}
        PATTERN __pycache__ EXCLUDE PATTERN "shop.db*" EXCLUDE)
# The docs link to these: locks and scripts that readers copy, and the reference reports.
install(DIRECTORY src/lock DESTINATION ${CMAKE_INSTALL_DOCDIR}/src)
install(DIRECTORY src/store DESTINATION ${CMAKE_INSTALL_DOCDIR}/src FILES_MATCHING PATTERN *.lua)
install(DIRECTORY results/reference DESTINATION ${CMAKE_INSTALL_DOCDIR}/results
        PATTERN *.sh EXCLUDE)
install(FILES README.md README.zh-CN.md CHANGELOG.md DESTINATION ${CMAKE_INSTALL_DOCDIR} OPTIONAL)

# The program prints these from its own tables, so they cannot drift from it.
if(NOT CMAKE_CROSSCOMPILING)
  set(printed ${PROJECT_BINARY_DIR}/printed)
  file(MAKE_DIRECTORY ${printed})
  add_custom_command(
    OUTPUT ${printed}/flashlock.1.gz ${printed}/scenario.schema.json ${printed}/flashlock.bash
           ${printed}/_flashlock
    COMMAND flashlock schema > scenario.schema.json
    COMMAND flashlock completion bash > flashlock.bash
    COMMAND flashlock completion zsh > _flashlock
    COMMAND flashlock manual > flashlock.1
    COMMAND gzip -9nf flashlock.1
    DEPENDS flashlock
    WORKING_DIRECTORY ${printed}
    VERBATIM)
  add_custom_target(printed_files ALL DEPENDS ${printed}/flashlock.1.gz)

  set(share ${CMAKE_INSTALL_DATADIR})
  install(FILES ${printed}/flashlock.1.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
  install(FILES ${printed}/scenario.schema.json DESTINATION ${share}/flashlock)
  install(FILES ${printed}/flashlock.bash DESTINATION ${share}/bash-completion/completions
          RENAME flashlock)
  # Debian's zsh reads site-functions under /usr/local only, and vendor-completions under /usr.
  install(CODE "
    set(zsh_folder site-functions)
    if(CMAKE_INSTALL_PREFIX MATCHES \"(^|/DEB/[^/]+)/usr$\" AND EXISTS /etc/debian_version)
      set(zsh_folder vendor-completions)
    endif()")
  install(FILES ${printed}/_flashlock DESTINATION "${share}/zsh/\${zsh_folder}")
endif()

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The flashlock project")
set(CPACK_PACKAGE_DESCRIPTION
    "flashlock runs a flash sale under a distributed lock, on real servers or in
virtual time, and says whether anything was oversold, and why.")
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "redis-server | valkey-server")
include(CPack)
