# The installed library. It needs none of the other folders, nor their dependencies.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)
find_package(PkgConfig REQUIRED)
find_package(Protobuf REQUIRED)
pkg_check_modules(depthwall_zmq REQUIRED IMPORTED_TARGET libzmq>=4.3)

# Its own copy of the messages, since protoc names include guards and symbols after the file's path, and a user may have
# a proto/control.proto too. So no program can link both this library and depthwall_proto.
set(headers ${CMAKE_CURRENT_BINARY_DIR}/include)
set(generated ${headers}/depthwall/control.pb)
file(MAKE_DIRECTORY ${headers}/depthwall)
foreach(header client.hpp records.hpp)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${header} ${headers}/depthwall/${header} SYMBOLIC)
endforeach()
add_custom_command(
  OUTPUT ${generated}.cc ${generated}.h
  COMMAND protobuf::protoc --cpp_out=${headers} -Idepthwall=${PROJECT_SOURCE_DIR}/proto depthwall/control.proto
  DEPENDS ${PROJECT_SOURCE_DIR}/proto/control.proto)

add_library(depthwall_client STATIC
  connection.cpp endpoints.cpp mailbox.cpp record_link.cpp record_stream.cpp requests.cpp stream.cpp trade_filter.cpp
  ${generated}.cc)
add_library(depthwall::client ALIAS depthwall_client)
set_target_properties(depthwall_client PROPERTIES EXPORT_NAME client POSITION_INDEPENDENT_CODE ON)
target_compile_features(depthwall_client PUBLIC cxx_std_17 PRIVATE cxx_std_20)
target_compile_options(depthwall_client PRIVATE -Wall -Wextra -Wno-missing-field-initializers)
target_include_directories(depthwall_client PRIVATE ${PROJECT_SOURCE_DIR})
target_include_directories(depthwall_client SYSTEM PUBLIC $<BUILD_INTERFACE:${headers}>)
target_link_libraries(depthwall_client PUBLIC protobuf::libprotobuf-lite PRIVATE PkgConfig::depthwall_zmq)
target_link_options(depthwall_client INTERFACE ${sanitizer_link_options})

# For the linter. The tests build them as an outside project.
foreach(example quotes orders)
  add_executable(depthwall_${example}_example EXCLUDE_FROM_ALL example/${example}.cpp)
  target_link_libraries(depthwall_${example}_example PRIVATE depthwall::client)
endforeach()

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME client)
set(package ${CMAKE_INSTALL_LIBDIR}/cmake/depthwall)
configure_file(${PROJECT_SOURCE_DIR}/cmake/depthwall-config.cmake.in depthwall-config.cmake @ONLY)
write_basic_package_version_file(depthwall-config-version.cmake COMPATIBILITY SameMajorVersion)
install(TARGETS depthwall_client EXPORT depthwall-targets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT depthwall-targets NAMESPACE depthwall:: DESTINATION ${package})
install(FILES client.hpp records.hpp ${generated}.h DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/depthwall)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/depthwall-config.cmake ${CMAKE_CURRENT_BINARY_DIR}/depthwall-config-version.cmake
        DESTINATION ${package})
install(FILES ${PROJECT_SOURCE_DIR}/proto/control.proto DESTINATION ${CMAKE_INSTALL_DATADIR}/depthwall)
