// The series that describe a service itself: its build, its start and its GPU.
#pragma once

#include "common/base/metrics.hpp"
#include "common/gpu/backend.hpp"

namespace depthwall {

std::string_view version();

// `role` is node, aggregator or wall.
void add_process_meters(Metrics& metrics, const std::string& role, const Backend& backend);

}  // namespace depthwall
