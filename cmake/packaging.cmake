# What `cmake --install --component runtime` installs, and the .deb that CPack makes of it.
include(GNUInstallDirs)
set(deploy ${PROJECT_SOURCE_DIR}/deploy)
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME runtime)

install(TARGETS depthwall)
install(FILES ${deploy}/completion/depthwall.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions
        RENAME depthwall)
install(FILES ${deploy}/completion/_depthwall DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions)
install(DIRECTORY ${deploy}/systemd/ DESTINATION lib/systemd/system)
install(FILES ${deploy}/host/sysusers.conf DESTINATION lib/sysusers.d RENAME depthwall.conf)
install(FILES ${deploy}/host/sysctl.conf DESTINATION lib/sysctl.d RENAME 30-depthwall.conf)
install(DIRECTORY ${deploy}/examples ${deploy}/grafana ${deploy}/prometheus
        DESTINATION ${CMAKE_INSTALL_DATADIR}/depthwall)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs/ DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(FILES ${PROJECT_SOURCE_DIR}/CHANGELOG.md DESTINATION ${CMAKE_INSTALL_DOCDIR})

# Written when installing, so that building the program alone is enough.
install(CODE "set(manual [[${PROJECT_BINARY_DIR}/depthwall.1]])
  execute_process(COMMAND [[${deploy}/manual/write.sh]] [[$<TARGET_FILE:depthwall>]] OUTPUT_FILE \${manual}
                  COMMAND_ERROR_IS_FATAL ANY)
  execute_process(COMMAND gzip -9nf \${manual} COMMAND_ERROR_IS_FATAL ANY)")
install(FILES ${PROJECT_BINARY_DIR}/depthwall.1.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)

# Debian's python3 looks here under /usr, whatever its version. The messages are generated as setup.py does for pip.
set(python_packages lib/python3/dist-packages)
set(python_messages ${PROJECT_BINARY_DIR}/python/depthwall)
file(MAKE_DIRECTORY ${python_messages})
install(DIRECTORY ${PROJECT_SOURCE_DIR}/common/client/python/depthwall DESTINATION ${python_packages}
        PATTERN __pycache__ EXCLUDE PATTERN control_pb2.* EXCLUDE)
install(CODE "execute_process(COMMAND [[$<TARGET_FILE:protobuf::protoc>]] [[-Idepthwall=${PROJECT_SOURCE_DIR}/proto]]
                                      --python_out=. --pyi_out=. depthwall/control.proto
                              WORKING_DIRECTORY [[${PROJECT_BINARY_DIR}/python]] COMMAND_ERROR_IS_FATAL ANY)")
install(FILES ${python_messages}/control_pb2.py ${python_messages}/control_pb2.pyi
        DESTINATION ${python_packages}/depthwall)

set(DEPTHWALL_MAINTAINER "Depthwall <depthwall@maintainer.invalid>" CACHE STRING "The .deb's maintainer")
install(CODE "execute_process(COMMAND [[${deploy}/debian/documents.sh]] ${PROJECT_VERSION} [[${DEPTHWALL_MAINTAINER}]]
                                      [[${PROJECT_BINARY_DIR}/debian]] COMMAND_ERROR_IS_FATAL ANY)"
        COMPONENT debian EXCLUDE_FROM_ALL)
install(DIRECTORY ${PROJECT_BINARY_DIR}/debian/ DESTINATION ${CMAKE_INSTALL_DOCDIR} COMPONENT debian EXCLUDE_FROM_ALL)
install(DIRECTORY DESTINATION /etc/depthwall COMPONENT debian EXCLUDE_FROM_ALL)

set(CPACK_GENERATOR DEB)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_COMPONENTS_ALL runtime debian)
set(CPACK_COMPONENTS_GROUPING ALL_COMPONENTS_IN_ONE)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT ${DEPTHWALL_MAINTAINER})
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "market-data feed handlers and a display wall, on the GPU")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "A node rebuilds every order book of an exchange and sends deltas over UCX to
an aggregator and a wall. The GPU backend needs NVIDIA's driver, version 580 or
later. Without it, the same logic runs on the CPU.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_COMPRESSION_TYPE xz)
set(CPACK_DEBIAN_PACKAGE_SECTION net)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# dpkg-shlibdeps cannot see what is loaded at run time: OpenGL for a headless wall and for a window, and DPDK's drivers.
set(CPACK_DEBIAN_PACKAGE_DEPENDS
    "libegl-mesa0, libgl1, libgl1-mesa-dri, libglx-mesa0, systemd-standalone-sysusers | systemd-sysusers")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "librte-meta-mempool, librte-meta-net, python3, python3-protobuf, python3-zmq")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "dpdk, xauth, xserver-xorg")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${deploy}/debian/postinst ${deploy}/debian/prerm ${deploy}/debian/postrm)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
include(CPack)
