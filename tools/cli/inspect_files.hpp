// Reads every venue of some files as a node would, under a journal.
#pragma once

#include "tools/cli/flags/shared_flags.hpp"
#include "tools/inspect/report.hpp"

namespace depthwall::cli {

struct InspectFileSettings {
  std::vector<std::string> files;
  std::vector<std::string> venues;
  std::string feed;
  CaptureFlags capture;
  BackendFlags backend;
  EngineConfig engine{.depth = 0, .keeps_levels = false};
};

struct Findings {
  std::vector<inspect::SessionReport> sessions;
  std::vector<std::string> suspicions;
};

// Sessions come by venue, and then by time.
Findings inspect_files(const InspectFileSettings& settings);

}  // namespace depthwall::cli
