// A node's trading hours and holidays, which follow its config.
#pragma once

#include <map>

#include "common/service/flags.hpp"
#include "node/trading_hours.hpp"

namespace depthwall::cli {

using Schedules = std::map<std::string, TradingHours>;  // By venue.

// `read` makes them from a new text of the config, on any thread.
void export_schedules(const Schedules& first, const Invocation& invocation,
                      const std::function<Schedules(std::string_view text)>& read, Metrics& metrics);

}  // namespace depthwall::cli
