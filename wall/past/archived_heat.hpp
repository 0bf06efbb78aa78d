// How a wall asks files for the heat of a time that it did not watch.
#pragma once

#include <functional>
#include <memory>
#include <stop_token>
#include <string>
#include <vector>

#include "kernels/stage/market/heat_history.hpp"

namespace depthwall {

struct HeatQuestion {
  std::string symbol;
  Nanos interval;                   // Of a column.
  i64 newest;                       // The last of the kHeatColumns that are wanted.
  std::vector<std::string> venues;  // Those of the symbol's pane.

  bool operator==(const HeatQuestion&) const = default;
};

// Called on a thread of its own, for one question at a time. Columns that the files do not cover are left zero, and all
// are suspect if one of the venues has no file. Throws Failure if the files cannot be read.
using ArchivedHeat = std::function<std::unique_ptr<stage::HeatHistory>(const HeatQuestion&, const std::stop_token&)>;

}  // namespace depthwall
