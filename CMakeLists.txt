cmake_minimum_required(VERSION 3.25)
project(depthwall VERSION 0.1.0 LANGUAGES C CXX)

option(DEPTHWALL_TESTS "Build the tests" OFF)
option(DEPTHWALL_CLIENT_ONLY "Build the client library alone, which needs only Protobuf and ZeroMQ" OFF)

include(cmake/compilers.cmake)
include(cmake/sanitizers.cmake)
add_subdirectory(common/client)
if(DEPTHWALL_CLIENT_ONLY)
  return()
endif()

include(cmake/dependencies.cmake)

add_subdirectory(proto)
add_subdirectory(common)
add_subdirectory(feeds)
add_subdirectory(kernels)
add_subdirectory(node)
add_subdirectory(aggregator)
add_subdirectory(wall)
add_subdirectory(tools)
include(cmake/packaging.cmake)

if(DEPTHWALL_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
