file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
depthwall_library(depthwall_feeds
  SOURCES ${sources}
  PUBLIC depthwall_service)
