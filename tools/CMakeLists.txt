depthwall_dpdk_library(depthwall_ring_wire
  SOURCES bench/receive/ring_wire.cpp
  ABSENT bench/receive/ring_wire_absent.cpp
  PUBLIC depthwall_dpdk)

# The client library again, on this program's own copy of the messages, so that benchmarks and tests can use it.
set(headers ${CMAKE_CURRENT_BINARY_DIR}/include)
file(CONFIGURE OUTPUT ${headers}/depthwall/control.pb.h CONTENT "#include \"proto/control.pb.h\"\n")
foreach(header client.hpp records.hpp)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/common/client/${header} ${headers}/depthwall/${header} SYMBOLIC)
endforeach()
set(sources connection.cpp endpoints.cpp mailbox.cpp record_link.cpp record_stream.cpp)
list(TRANSFORM sources PREPEND ${PROJECT_SOURCE_DIR}/common/client/)
depthwall_library(depthwall_own_client SOURCES ${sources} PUBLIC depthwall_proto PRIVATE PkgConfig::zmq)
target_include_directories(depthwall_own_client SYSTEM PUBLIC ${headers})

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/tools/(cli/.*|bench/receive/ring_wire)[^/]*$")
depthwall_library(depthwall_tools
  SOURCES ${sources}
  PUBLIC depthwall_node depthwall_own_client depthwall_ring_wire depthwall_wall nlohmann_json::nlohmann_json
  PRIVATE PkgConfig::cairo PkgConfig::glib PkgConfig::websockets PkgConfig::zstd tomlplusplus::tomlplusplus
  PRECOMPILE nlohmann/json.hpp)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS cli/*.cpp)
add_executable(depthwall ${sources})
target_link_libraries(depthwall PRIVATE depthwall_tools)
precompile_under_sanitizers(depthwall nlohmann/json.hpp)
