depthwall_library(depthwall_aggregator
  SOURCES aggregator.cpp aggregator_service.cpp consolidate.cpp crossings.cpp relay.cpp session_match.cpp
  PUBLIC depthwall_kernels depthwall_link depthwall_service)
