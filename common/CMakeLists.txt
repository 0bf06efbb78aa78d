file(GLOB sources CONFIGURE_DEPENDS base/*.cpp market/*.cpp)
depthwall_library(depthwall_core
  SOURCES ${sources} gpu/backend.cpp gpu/block_pool.cpp gpu/buffer.cpp gpu/gpu_monitor.cpp
  GPU gpu/gpu_devices.cpp gpu/gpu_lane.cpp gpu/gpu_memory.cpp gpu/resident_kernel.cpp
  NO_GPU gpu/gpu_absent.cpp
  PUBLIC fmt::fmt Threads::Threads
  PRIVATE PkgConfig::hwloc ${CMAKE_DL_LIBS})

file(GLOB sources CONFIGURE_DEPENDS link/*.cpp control/*.cpp)
depthwall_library(depthwall_link
  SOURCES ${sources}
  PUBLIC depthwall_core depthwall_proto
  PRIVATE PkgConfig::crypto PkgConfig::ucx PkgConfig::zmq)

file(GLOB sources CONFIGURE_DEPENDS service/*.cpp)
depthwall_library(depthwall_service
  SOURCES ${sources}
  PUBLIC depthwall_core
  PRIVATE CLI11::CLI11 spdlog::spdlog tomlplusplus::tomlplusplus nlohmann_json::nlohmann_json
          PkgConfig::prometheus PkgConfig::systemd ${CIVETWEB_LIBRARY})
set_source_files_properties(service/process_meters.cpp PROPERTIES COMPILE_DEFINITIONS DEPTHWALL_VERSION="${PROJECT_VERSION}")
