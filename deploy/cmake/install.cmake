# What `cmake --install` and CPack ship beside the libraries themselves.

include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/ambit)
write_basic_package_version_file(ambit-config-version.cmake COMPATIBILITY SameMinorVersion)
install(EXPORT ambit-shared NAMESPACE ambit:: DESTINATION ${package_folder})
install(EXPORT ambit-static NAMESPACE ambit:: DESTINATION ${package_folder})
install(FILES deploy/cmake/ambit-config.cmake deploy/cmake/ambit-generate.cmake
              ${PROJECT_BINARY_DIR}/ambit-config-version.cmake DESTINATION ${package_folder})

install(DIRECTORY proto DESTINATION ${CMAKE_INSTALL_DATADIR}/ambit FILES_MATCHING PATTERN *.proto
        PATTERN include EXCLUDE PATTERN netcode EXCLUDE PATTERN schema EXCLUDE)
install(DIRECTORY docs/ TYPE DOC)
install(FILES LICENSE TYPE DOC RENAME copyright)

if(AMBIT_PROGRAMS)
    install(TARGETS ambit ambit-gateway)
    install(PROGRAMS deploy/demo.sh TYPE BIN RENAME ambit-demo)
    install(FILES deploy/systemd/ambit-gateway.service DESTINATION lib/systemd/system)
    install(FILES deploy/gateway.ini deploy/monitoring/alerts.yml deploy/monitoring/dashboard.json
            DESTINATION ${CMAKE_INSTALL_DATADIR}/ambit)
endif()

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The Ambit project")
set(CPACK_PACKAGE_DESCRIPTION "The gateway, the ambit command, and the libraries for workers and clients.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION net)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libprotobuf-c-dev, libsodium-dev, libxxhash-dev")
include(CPack)
