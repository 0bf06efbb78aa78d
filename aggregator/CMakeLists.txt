depthwall_library(depthwall_aggregator
  SOURCES aggregator.cpp consolidate.cpp
  PUBLIC depthwall_kernels depthwall_link depthwall_service)
